"""Origins as a draft OSV record."""

from collections.abc import Sequence
from typing import Any

from commit_miner.advisories.ids import find_ids
from commit_miner.history.sources import commit_url
from commit_miner.redact import mask
from commit_miner.store.scans import now
from commit_miner.trace.origin.ranges import BEGINNING, RangeBuilder
from commit_miner.trace.origin.run import Origin

SCHEMA_VERSION = "1.9.2"
UNKNOWN_REPOSITORY = "https://repository.invalid/"
"""OSV requires a URL, and a local path is not for publishing."""


def draft_record(origins: Sequence[Origin]) -> dict[str, Any]:
    """One record for one flaw, with an `affected` entry for each of its fixes.

    Fixes on separate branches are alternatives, so a release needs only one of them. Fixes that
    end up in one history are parts, and a release needs them all. The `x_` id marks it as local.
    """
    first = origins[0].fix
    return {
        "schema_version": SCHEMA_VERSION,
        "id": f"x_MINER-{first.sha[:12]}",
        "modified": now(),
        # A message may name other advisories too, so these are not claimed as aliases.
        "related": sorted({id_ for origin in origins for id_ in find_ids(origin.fix.message)}),
        "summary": mask(first.subject)[:120],
        "details": "\n\n".join(mask(origin.fix.message) for origin in origins),
        "affected": [_affected(origin, origins) for origin in origins],
        "references": [
            {"type": kind, "url": commit_url(origin.url, sha)}
            for origin in origins
            if origin.url
            for kind, shas in (("FIX", origin.fixed_in), ("INTRODUCED", origin.introduced_by))
            for sha in shas
        ],
        "database_specific": {"draft": True},
    }


def _affected(origin: Origin, origins: Sequence[Origin]) -> dict[str, Any]:
    reach, fix = origin.reach, origin.fix.sha
    others = [o for o in origins if o is not origin and not reach.graph.are_joined(fix, o.fix.sha)]
    affected = reach.affected.difference(*(other.reach.fixed for other in others))
    shas = {release.sha for release in affected}
    builder = RangeBuilder(
        reach.graph,
        shas,
        {release.sha for release in reach.releases} - shas,
        (e.sha for one in (origin, *others) for e in one.reach.events if e.kind != "reopened"),
    )
    ranges = builder.build(reach.starts or [BEGINNING], origin.reopened_by)
    return {
        "ranges": [
            {
                "type": "GIT",
                "repo": origin.url or UNKNOWN_REPOSITORY,
                "events": [{"introduced": one.introduced}, *({"fixed": sha} for sha in one.fixed)],
            }
            for one in ranges
        ],
        "versions": [release.name for release in reach.releases if release.sha in shas],
        "database_specific": {"basis": origin.suspects[0].basis if origin.suspects else "unknown"},
    }
