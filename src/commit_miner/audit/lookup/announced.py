"""A package's advisories, from OSV's API or from a folder of records."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from commit_miner.advisories.folder import read_folder
from commit_miner.advisories.formats import osv
from commit_miner.advisories.formats.fields import text, values
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.audit.lookup.web import LookupFailed, Web
from commit_miner.audit.packages import ECOSYSTEMS, Package, Upstream, plain_name

_MOST_PAGES = 100
_TEXT_KEPT = 1000
# OSV's own words SEMVER and CVSS_V3 are passed over, or `semver` and `yaml.v3` would match all.
_NAME_END = re.compile(r"\"type\": ?\"\w+\"|([a-z0-9]++)(?=(?:\.git)?/?[\"'\s,]|$)|[a-z0-9]++")


class Announced(NamedTuple):
    advisory: Advisory
    """Cut down to this package."""
    affects: bool | None
    """Whether it applies to the pinned version; None if the record cannot tell."""

    @property
    def fixed_versions(self) -> list[str]:
        return [span.fixed for own in self.advisory.affected for span in own.ranges if span.fixed]


def osv_api() -> str:
    return os.environ.get("JEV_OSV_URL", "https://api.osv.dev").rstrip("/")


def ask_osv(web: Web, package: Package) -> list[Announced]:
    """All of the package's advisories, since any of them may announce a fix."""
    about = {"purl": package.without_version}
    if package.type in ECOSYSTEMS:
        about = {"name": package.name, "ecosystem": ECOSYSTEMS[package.type]}
    advisories = [one for one in _query(web, {"package": about}) if not one.withdrawn]
    if not advisories:
        return []
    # The host knows each ecosystem's order of versions best.
    version = (package.version or "").removeprefix("v" * (package.type == "golang"))
    affecting = {one.ids[:1] for one in _query(web, {"package": about, "version": version})}
    return [
        Announced(_about(one, package) or replace(one, affected=()), one.ids[:1] in affecting)
        for one in advisories
    ]


def read_announced(folder: str, packages: Sequence[Package]) -> list[list[Announced]]:
    """The advisories of each package, in one pass over the folder."""
    by_name = defaultdict[str, list[int]](list)
    for place, package in enumerate(packages):
        urls = [package.upstream.url] if package.upstream else []
        for name in set(map(_key, (package.name, *urls))) - {""}:
            by_name[name].append(place)
    found: list[list[Announced]] = [[] for _ in packages]
    for advisory in read_folder(
        folder, lambda raw: not by_name.keys().isdisjoint(_NAME_END.findall(raw))
    ):
        names = (name for one in advisory.affected for name in (one.name, one.repository, one.purl))
        for place in {at for name in filter(None, names) for at in by_name.get(_key(name), ())}:
            if own := _about(advisory, packages[place]):
                answers = {one.includes(packages[place].version or "") for one in own.affected}
                affects = True if True in answers else None if None in answers else False
                found[place].append(Announced(own, affects))
    return found


def _query(web: Web, query: dict[str, object]) -> Iterator[Advisory]:
    token = ""
    for _ in range(_MOST_PAGES):
        page = web.json(f"{osv_api()}/v1/query", query | ({"page_token": token} if token else {}))
        if not isinstance(page, dict):
            break
        yield from map(osv.read, values(page, "vulns"))
        if not (token := text(page, "next_page_token")):
            return
    raise LookupFailed(f"{osv_api()} does not answer as OSV's API does", "Check JEV_OSV_URL.")


def _about(advisory: Advisory, package: Package) -> Advisory | None:
    own = tuple(one for one in advisory.affected if _is_about(one, package))
    return replace(advisory, affected=own, text=advisory.text[:_TEXT_KEPT]) if own else None


def _is_about(affected: Affected, package: Package) -> bool:
    if affected.purl.partition("?")[0] == package.without_version:
        return True
    if affected.name and affected.ecosystem.upper() not in ("GIT", "OSS-FUZZ"):
        wanted = ECOSYSTEMS.get(package.type, "").lower()
        is_kind = not wanted or affected.ecosystem.lower() in ("", wanted, package.type)
        is_distribution = not wanted and affected.ecosystem not in ("", *ECOSYSTEMS.values())
        return is_kind and not is_distribution and package.is_called(affected.name)
    repository = Upstream.untrusted(affected.repository or affected.name)
    return bool(
        repository and package.upstream and repository.url.lower() == package.upstream.url.lower()
    )


def _key(name: str) -> str:
    """The last word of a name or a URL: a quick way to pass over most records."""
    return re.split(r"[^a-z0-9]", plain_name(name.rstrip("/").removesuffix(".git")).strip("-"))[-1]
