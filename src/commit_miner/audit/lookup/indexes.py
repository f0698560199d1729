"""Which index a package comes from: that of its lockfile, else that of pip's or npm's settings."""

import configparser
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from commit_miner.audit.lookup.web import host_of
from commit_miner.audit.packages import ECOSYSTEMS, Package


class Indexes:
    """`mirrors` are indexes that only copy a public one. `project` may hold an `.npmrc`."""

    def __init__(self, mirrors: Collection[str], project: Path) -> None:
        self._mirrors = {host_of(url if "//" in url else f"//{url}") for url in mirrors}
        self._project = project

    def of(self, package: Package) -> list[str]:
        """The indexes to ask for its metadata, in order."""
        if package.is_private or package.type not in ("pypi", "npm"):
            return []
        configured = self._pip if package.type == "pypi" else self._npm_for(package.name)
        named = [*package.extra_indexes, *([package.index] if package.index else configured)]
        urls = (url if "://" in url else f"https://{url}" for url in named)
        # The settings may hold a password that the manifest leaves out.
        return [
            next((own for own in configured if _place(own) == _place(url)), url) for url in urls
        ]

    def is_public(self, package: Package) -> bool:
        """Whether its name may be shown to a public service."""
        if package.is_private or package.type not in (*ECOSYSTEMS, "deb", "apk", "rpm"):
            return False
        if package.type == "golang":
            return not _is_private_module(package.name)
        index = [package.index, *self.of(package)][-1]
        return not index or self.is_public_index(package.type, index)

    def is_public_index(self, type_: str, index: str) -> bool:
        return host_of(index) in {host_of(_default(type_)), *self._mirrors} - {""}

    def headers(self, index: str) -> dict[str, str]:
        """npm's token for this index, from the user's own settings alone."""
        for key, token in self._user_npm.items():
            place, _, name = key.rpartition(":")
            if name == "_authtoken" and f"//{_place(index)}/".startswith(f"{place.rstrip('/')}/"):
                return {"Authorization": f"Bearer {token}"} if index.startswith("https:") else {}
        return {}

    @cached_property
    def _pip(self) -> list[str]:
        """Extra indexes come first: that is where a team's own packages are."""
        parser = configparser.RawConfigParser(strict=False)
        for path in _pip_files():
            with suppress(configparser.Error, UnicodeError):
                parser.read(path)
        settings = {
            name.replace("_", "-"): value
            for section in ("global", "install")
            if parser.has_section(section)
            for name, value in parser.items(section)
        }
        main = _variable("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
        extra = _variable("PIP_EXTRA_INDEX_URL") or settings.get("extra-index-url", "")
        extras = [url for url in extra.split() if url.startswith("http")]
        return [*extras, main or settings.get("index-url") or _default("pypi")]

    def _npm_for(self, name: str) -> list[str]:
        settings = self._user_npm | self._project_npm
        scoped = settings.get(f"{name.partition('/')[0].lower()}:registry")
        given = _variable("npm_config_registry", "NPM_CONFIG_REGISTRY")
        return [scoped or given or settings.get("registry") or _default("npm")]

    @cached_property
    def _user_npm(self) -> dict[str, str]:
        path = _variable("npm_config_userconfig", "NPM_CONFIG_USERCONFIG") or Path.home() / ".npmrc"
        return {key: os.path.expandvars(value) for key, value in _npmrc(Path(path)).items()}

    @cached_property
    def _project_npm(self) -> dict[str, str]:
        """Variables are not expanded here, or a checkout could have them sent to its own host."""
        return _npmrc(self._project / ".npmrc")


@cache
def _default(type_: str) -> str:
    """The public index that a package URL of this type implies."""
    from packageurl.contrib import purl2url

    purl = f"pkg:{type_}/x/x@1"
    host = host_of(purl2url.get_download_url(purl) or purl2url.get_repo_url(purl) or "")
    return f"https://{host}{'/simple' if type_ == 'pypi' else ''}" if host else ""


def _place(url: str) -> str:
    return host_of(url) + re.sub(r"^\w+://[^/]*", "", url).rstrip("/").lower()


def _variable(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _pip_files() -> Iterator[Path]:
    """In pip's order: a later one wins."""
    from platformdirs import PlatformDirs

    if (named := os.environ.get("PIP_CONFIG_FILE")) == os.devnull:
        return
    name = "pip.ini" if sys.platform == "win32" else "pip.conf"
    standard, home = PlatformDirs("pip", appauthor=False, roaming=True), Path.home()
    folders = [standard.site_config_path, Path("/etc"), home / ".pip", home / ".config/pip"]
    folders += [standard.user_config_path, *map(Path, filter(None, [_variable("VIRTUAL_ENV")]))]
    yield from (folder / name for folder in folders)
    yield from [Path(named)] if named else []


def _npmrc(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    lines = (line.partition("=") for line in path.read_text(errors="replace").splitlines())
    return {key.strip().lower(): value.strip().strip("\"'") for key, _, value in lines if value}


def _is_private_module(path: str) -> bool:
    patterns = ",".join(map(_variable, ("GOPRIVATE", "GONOPROXY", "GONOSUMDB"))).split(",")
    return any(
        fnmatchcase("/".join(path.split("/")[: pattern.count("/") + 1]), pattern)
        for pattern in filter(None, (pattern.strip(" /") for pattern in patterns))
    )
