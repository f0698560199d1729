"""Origins as a draft OSV record."""

from collections.abc import Sequence
from typing import Any

from commit_miner.redact import mask
from commit_miner.store.scans import now
from commit_miner.trace.advisories.records import IDS, normal_id
from commit_miner.trace.origin.run import Origin

_SCHEMA_VERSION = "1.9.2"


def draft_record(origins: Sequence[Origin]) -> dict[str, Any]:
    """One record, with an `affected` entry for each fix. Its `x_` id marks it as local."""
    first = origins[0].fix
    ids = (normal_id(id_) for origin in origins for id_ in IDS.findall(origin.fix.message))
    return {
        "schema_version": _SCHEMA_VERSION,
        "id": f"x_MINER-{first.sha[:12]}",
        "modified": now(),
        # A message may name other advisories too, so these are not claimed as aliases.
        "related": sorted({id_[:5] + id_[5:].lower() if id_[:4] == "GHSA" else id_ for id_ in ids}),
        "summary": mask(first.subject)[:120],
        "details": "\n\n".join(mask(origin.fix.message) for origin in origins),
        "affected": list(map(_affected, origins)),
        "references": [
            {"type": kind, "url": f"{origin.url}/commit/{sha}"}
            for origin in origins
            if origin.url.startswith("https://")
            for kind, shas in (("FIX", origin.fixed_in), ("INTRODUCED", origin.introduced_in))
            for sha in shas
        ],
        "database_specific": {"draft": True},
    }


def _affected(origin: Origin) -> dict[str, Any]:
    # "0" means from the start, which is the cautious reading of an unknown origin.
    events = [{"introduced": sha} for sha in origin.introduced_in or ["0"]]
    events += [{"fixed": sha} for sha in origin.fixed_in]
    return {
        "ranges": [{"type": "GIT", "repo": origin.url, "events": events}],
        "versions": list(origin.affected),
        "database_specific": {"basis": origin.suspects[0].basis if origin.suspects else "unknown"},
    }
