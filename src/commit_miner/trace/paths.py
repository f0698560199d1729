"""Source files that describe or ship a project, and seldom hold its flaws."""

import re

_PACKAGE = r"""go\.mod | package\.json | composer\.json | Cargo\.toml | pyproject\.toml
    | setup\.(py|cfg) | pom\.xml | [^/]+\.gemspec | configure\.(ac|in) | CMakeLists\.txt
    | meson\.build"""
_DECLARING = re.compile(rf"(^|/)({_PACKAGE})$", re.X)
_MANIFEST = re.compile(
    rf"""(^|/)( {_PACKAGE} | requirements[^/]* | _*version_*(\.\w+)? | Dockerfile | Makefile[^/]*
    | changelog[^/]* | changes[^/]* )$
    | \.cmake$ | ^\. | ^debian/ | ^docs?/ | changelog\.d/""",
    re.I | re.X,
)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def declares_package(path: str) -> bool:
    """Whether it is a manifest that gives a package's name."""
    return bool(_DECLARING.search(path))
