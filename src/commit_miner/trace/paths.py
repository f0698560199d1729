"""Source files that describe or ship a project, and seldom hold its flaws."""

import re

_MANIFEST = re.compile(
    r"""(^|/)( go\.mod | package\.json | requirements[^/]* | setup\.(py|cfg) | pyproject\.toml
    | Cargo\.toml | pom\.xml | _*version_*(\.\w+)? | Dockerfile | Makefile[^/]* | CMakeLists\.txt
    | configure\.(ac|in) | meson\.build | changelog[^/]* | changes[^/]* )$
    | \.cmake$ | ^\. | ^debian/ | ^docs?/ | changelog\.d/""",
    re.I | re.X,
)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))
