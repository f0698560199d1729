"""From a package to its repository: by its name, its index's metadata, or deps.dev."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from urllib.parse import quote

from commit_miner.advisories.formats.fields import text, texts, values
from commit_miner.audit.lookup.indexes import Indexes
from commit_miner.audit.lookup.web import LookupFailed, Web, host_of
from commit_miner.audit.packages import FORGES, Package, Upstream, plain_name

_SYSTEMS = {"golang": "go", "gem": "rubygems"} | {
    name: name for name in ("pypi", "npm", "cargo", "maven", "nuget")
}
_SOURCE_LABEL = re.compile(r"source|repo|code|git", re.IGNORECASE)
_GO_MIRRORS = (
    (r"golang\.org/x/", "github.com/golang/"),
    (r"gopkg\.in/([\w-]+)\.v\d+", r"github.com/go-\1/\1"),
    (r"gopkg\.in/([\w-]+/[\w.-]+?)\.v\d+", r"github.com/\1"),
)


def deps_dev() -> str:
    return os.environ.get("JEV_DEPS_DEV_URL", "https://api.deps.dev").rstrip("/")


def evident_upstream(package: Package) -> Upstream | None:
    """What can be told without asking anyone."""
    if package.upstream or package.type != "golang":
        return package.upstream
    path = re.sub(r"/v\d+$", "", package.name)
    for pattern, mirror in _GO_MIRRORS:
        path = re.sub(f"^{pattern}", mirror, path)
    host, *parts = path.split("/")
    found = host in FORGES and Upstream.untrusted(f"https://{host}/{'/'.join(parts[:2])}")
    return found._replace(folder="/".join(parts[2:])) if found else None


class Upstreams:
    def __init__(self, web: Web, indexes: Indexes) -> None:
        self._web, self._indexes = web, indexes

    def hosts(self, package: Package) -> list[str]:
        """Those that `find` may ask."""
        is_listed = package.type in _SYSTEMS and self._indexes.is_public(package)
        urls = [*self._indexes.of(package), *[deps_dev()] * is_listed]
        return list(filter(None, map(host_of, urls)))

    def find(self, package: Package) -> Package:
        """With its `upstream`, if anyone knows it. Raises `LookupFailed` if a host failed."""
        failure, upstream = None, None
        for index in (url for url in self._indexes.of(package) if url.startswith("http")):
            is_public = self._indexes.is_public_index(package.type, index)
            try:
                record = self._metadata(package, index)
            except LookupFailed as error:
                if not is_public:
                    raise  # It may be this index's own, so it must not be asked for elsewhere.
                failure = error
                continue
            if record is not None:
                upstream = _in_pypi(record) if package.type == "pypi" else _in_npm(record)
                package = replace(package, is_private=not is_public)
                break
        if not upstream and package.type in _SYSTEMS and self._indexes.is_public(package):
            upstream = self._in_deps_dev(package)
        if not upstream and failure:
            raise failure
        return replace(package, upstream=upstream)

    def _metadata(self, package: Package, index: str) -> object:
        name, version = quote(package.name, safe="@"), package.version or ""
        if package.type == "pypi":
            # The newest release knows best where the project lives now.
            root = index.rstrip("/").removesuffix("/simple")
            for release in ("", f"/{quote(version, safe='')}"):
                if record := self._web.json(f"{root}/pypi/{plain_name(name)}{release}/json"):
                    return record
            # A plain index has no metadata, but still shows whose package it is.
            return {} if self._web.has(f"{index.rstrip('/')}/{plain_name(name)}/") else None
        url, headers = f"{index.rstrip('/')}/{name}", self._indexes.headers(index)
        if record := self._web.json(f"{url}/{quote(version, safe='')}", headers=headers):
            return record
        every = self._web.json(url, headers=headers)
        versions = next(values(every, "versions"), None)
        return versions.get(version, every) if isinstance(versions, Mapping) else every

    def _in_deps_dev(self, package: Package) -> Upstream | None:
        name, version = quote(package.name, safe=""), quote(package.version or "", safe="")
        system = _SYSTEMS[package.type]
        record = self._web.json(
            f"{deps_dev()}/v3/systems/{system}/packages/{name}/versions/{version}"
        )
        links = [link for link in values(record, "links") if text(link, "label") == "SOURCE_REPO"]
        related = values(record, "relatedProjects")
        projects = [one for one in related if text(one, "relationType") == "SOURCE_REPO"]
        ids = (f"https://{id_}" for id_ in texts(projects, "projectKey.id"))
        return _first(_read([*texts(links, "url"), *ids], texts(record, "links.url")))


def _in_pypi(record: object) -> Upstream | None:
    urls = next(values(record, "info.project_urls"), None)
    labelled = (
        {k: v for k, v in urls.items() if isinstance(v, str)} if isinstance(urls, dict) else {}
    )
    sources = [url for label, url in labelled.items() if _SOURCE_LABEL.search(label)]
    pages = [*sources, *texts(record, "info.home_page"), *labelled.values()]
    found = _first(_read((), [*pages, *texts(record, "info.download_url")])) or _first(
        _read(sources, ())
    )
    return found._replace(revision="") if found else None


def _in_npm(record: object) -> Upstream | None:
    repositories = texts(record, "repository.url", "repository")
    found = _first(_read(repositories, texts(record, "homepage", "bugs.url", "bugs")))
    folder = text(record, "repository.directory").strip("./")
    return Upstream(found.url, folder or found.folder) if found else None


def _read(repositories: Iterable[str], pages: Iterable[str]) -> Iterator[Upstream | None]:
    yield from map(Upstream.untrusted, repositories)
    yield from (Upstream.untrusted(page.partition("#")[0], is_repository=False) for page in pages)


def _first(found: Iterable[Upstream | None]) -> Upstream | None:
    return next(filter(None, found), None)
