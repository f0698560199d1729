"""A dependency, and what is known of where it comes from."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from urllib.parse import parse_qs, unquote

from packageurl import PackageURL

from commit_miner.errors import MinerError
from commit_miner.history.sources import without_credentials

ECOSYSTEMS = {
    "pypi": "PyPI",
    "npm": "npm",
    "cargo": "crates.io",
    "golang": "Go",
    "maven": "Maven",
    "gem": "RubyGems",
    "nuget": "NuGet",
    "composer": "Packagist",
    "hex": "Hex",
    "pub": "Pub",
}
"""OSV's name for each type of package URL."""

FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")

_SHORTHAND = re.compile(r"(?:(github|gitlab|bitbucket):)?([\w-]+/[\w.-]+(?:#.*)?)")
_HOST = re.compile(r"\w+://[^/]*|[^/:]*:")
_SCP = re.compile(r"(?:ssh://)?[\w.-]+@(\w[\w.-]*):(?!\d+/)/?(.+)")
_ADDRESS = re.compile(r"[a-z0-9][a-z0-9.-]*(:\d+)?(/[\w~%+][\w.~%+-]*|/\.\w[\w.-]*)+", re.ASCII)
_PAGE = re.compile(r"/(?:-/)?(?:tree|blob|src)/[^/]+/?(.*)")
_NOT_A_PROJECT = re.compile(r"/(sponsors|orgs|users|apps|marketplace)/")


class Upstream(NamedTuple):
    """A package's repository."""

    url: str
    folder: str = ""
    revision: str = ""
    """The commit or tag that the package was made from, if that is stated."""

    @classmethod
    def parse(cls, text: str) -> "Upstream":
        """`URL@REVISION#FOLDER`, or any of the spellings of pip, npm, Cargo and SPDX."""
        text, _, fragment = re.sub(r"^(scm:)?git[+:](?!//)", "", text.strip()).partition("#")
        url, _, query = text.partition("?")
        settings = {name: values[0] for name, values in parse_qs(f"{query}&{fragment}").items()}
        host = _HOST.match(url)  # An `@` before its end belongs to a user's name.
        path, _, revision = url[host.end() if host else 0 :].partition("@")
        url = (host[0] if host else "") + path
        folder = settings.get("subdirectory", "")
        if re.fullmatch(r"[0-9a-f]{40,64}", fragment):
            revision = fragment
        elif "=" not in fragment and fragment != "readme":
            folder = folder or fragment
        revision = revision or settings.get("rev") or settings.get("tag", "")
        return cls(url, folder.strip("./"), unquote(revision))

    @classmethod
    def untrusted(cls, text: str, *, is_repository: bool = True) -> "Upstream | None":
        """As an https URL without credentials, or None if it cannot be one.

        Unless it is said to be a repository, it must be a page of a project on a known forge.
        """
        if is_repository and (short := _SHORTHAND.fullmatch(text)):
            host = next(forge for forge in FORGES if forge.startswith(short[1] or "github"))
            text = f"https://{host}/{short[2]}"
        found = cls.parse(text)
        url = f"https://{scp[1]}/{scp[2]}" if (scp := _SCP.fullmatch(found.url)) else found.url
        scheme, _, rest = url.partition("://")
        host, _, path = rest.partition("/")
        host, path = host.rpartition("@")[2].lower().removeprefix("www."), f"/{path}".rstrip("/")
        if scheme.lower() not in ("https", "http", "git", "ssh"):
            return None
        folder = page[1] if host in FORGES and (page := _PAGE.search(path)) else ""
        if host == "gitlab.com":
            path = re.split(r"/-/|/(?:tree|blob|issues)\b", path)[0]
        elif host in FORGES:
            path = "/".join(path.split("/")[:3])
        is_page = host in FORGES and path.count("/") > 1 and not _NOT_A_PROJECT.match(path)
        if not (is_page or (is_repository and host not in FORGES)):
            return None
        address = host + path.removesuffix(".git")
        if not _ADDRESS.fullmatch(address):
            return None
        return cls(f"https://{address}", found.folder or folder, found.revision)


@dataclass(frozen=True)
class Package:
    type: str
    """As in a package URL: `pypi`, `npm`, `cargo`, `golang` and so on."""
    name: str
    """As its registry spells it, with any scope, group or module path."""
    version: str | None = None
    index: str | None = None
    """The index that it was taken from, if the manifest names one."""
    extra_indexes: tuple[str, ...] = ()
    """Others that it may have been taken from."""
    is_private: bool = False
    """It is known to come from no public registry."""
    upstream: Upstream | None = None
    problem: str | None = None
    """Why it cannot be audited."""

    @classmethod
    def from_purl(cls, text: str, *, is_trusted: bool = False) -> Self:
        try:
            purl = PackageURL.from_string(text)
        except ValueError:
            raise MinerError(
                f"{text[:100]!r} is not a package URL", "Write it like pkg:pypi/werkzeug@3.0.0."
            ) from None
        qualifiers = purl.qualifiers if isinstance(purl.qualifiers, dict) else {}
        name = (":" if purl.type == "maven" else "/").join(
            filter(None, (purl.namespace, purl.name))
        )
        address = qualifiers.get("vcs_url", "")
        upstream = (
            Upstream.parse(address) if is_trusted and address else Upstream.untrusted(address)
        )
        if purl.type in ("github", "bitbucket"):
            upstream = upstream or Upstream.untrusted(f"{purl.type}:{name}")
        if upstream and purl.subpath:
            upstream = upstream._replace(folder=purl.subpath)
        return cls(
            purl.type, name, purl.version, qualifiers.get("repository_url"), upstream=upstream
        )

    @property
    def purl(self) -> str:
        namespace, _, name = self.name.rpartition(":" if self.type == "maven" else "/")
        return str(PackageURL(self.type, namespace or None, name or "-", self.version).to_string())

    @property
    def without_version(self) -> str:
        return replace(self, version=None).purl

    def without_credentials(self) -> Self:
        upstream = self.upstream
        if upstream and upstream.url.startswith("http"):
            upstream = upstream._replace(url=without_credentials(upstream.url))
        return replace(
            self,
            index=self.index and without_credentials(self.index),
            extra_indexes=tuple(map(without_credentials, self.extra_indexes)),
            upstream=upstream,
        )

    def is_called(self, name: str) -> bool:
        return plain_name(name) == plain_name(self.name)


def plain_name(name: str) -> str:
    """The same for every spelling that a registry takes for one package."""
    return re.sub(r"[-_.]+", "-", name.lower())
