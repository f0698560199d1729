"""Advisories, with the fixes that were found for them, as draft OSV records."""

import os
import re
from collections.abc import Sequence
from typing import Any

from commit_miner.scanning.saved import DataDir
from commit_miner.store.scans import now
from commit_miner.trace.find.results import Found
from commit_miner.trace.origin.osv import SCHEMA_VERSION, draft_record
from commit_miner.trace.origin.run import Origin, trace_origin
from commit_miner.trace.progress import Progress, silent


def draft_records(
    source: str | os.PathLike[str],
    results: Sequence[Found],
    *,
    data_dir: DataDir = None,
    on_progress: Progress = silent,
) -> list[dict[str, Any]]:
    """A record for each. Only a convincing fix is traced, so the others have no `affected`."""
    fixes = list(dict.fromkeys(one.candidates[0].sha for one in results if one.is_convincing))
    traced = fixes and trace_origin(source, fixes, data_dir=data_dir, on_progress=on_progress)
    origins = {origin.fix.sha: origin for origin in traced or ()}
    return [
        _record(found, origins[found.candidates[0].sha] if found.is_convincing else None)
        for found in results
    ]


def _record(found: Found, origin: Origin | None) -> dict[str, Any]:
    advisory, best = found.advisory, found.candidates[0]
    traced = draft_record([origin]) if origin else {}
    name, *aliases = advisory.ids or [f"x_MINER-{best.sha[:12]}"]
    return {
        "schema_version": SCHEMA_VERSION,
        "id": name,
        "modified": now(),
        **({"withdrawn": _withdrawal(advisory.withdrawn)} if advisory.withdrawn else {}),
        "aliases": aliases,
        "summary": advisory.summary[:120],
        "details": advisory.text,
        "affected": traced.get("affected", []),
        "references": traced.get("references", []),
        "database_specific": {
            "draft": True,
            "convincing": found.is_convincing,
            "stated_versions": list(map(str, found.ranges)),
            "candidates": [{"sha": one.sha, "score": one.score} for one in found.candidates],
        },
    }


def _withdrawal(phrase: str) -> str:
    """OSV needs a time, which a rejected CVE record may not give."""
    day = re.fullmatch(r"withdrawn on (\d{4}-\d\d-\d\d)", phrase)
    return f"{day[1]}T00:00:00Z" if day else now()
