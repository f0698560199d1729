"""What the page knows besides commits: the scan, the taxonomy and the Type rule."""

import json
from collections.abc import Mapping
from typing import Any

from commit_miner import __version__
from commit_miner.report.html import scores
from commit_miner.report.html.rows import Index
from commit_miner.report.sources import short_names
from commit_miner.report.text import UNSAFE, cost
from commit_miner.review import labels
from commit_miner.review.filters import Filters
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.scanning.saved import SavedScan

_TONES = {
    labels.SECURITY_FIX: "security",
    labels.SECURITY_REVIEW: "review",
    labels.BUG_FIX: "bug",
    labels.FAILED: "unfinished",
    labels.NOT_ANALYZED: "unfinished",
}


def about(scan: SavedScan, filters: Filters, index: Index) -> bytes:
    names = short_names(scan)
    data = {
        "version": __version__,
        "scan": _scan(scan, filters) | {"source": _source(scan, scan.info.source, names)},
        "sources": [_source(scan, name, names) for name in index.sources],
        "cutoffs": index.cutoffs,
        "categories": [
            {**CATEGORIES[id_]._asdict(), "cwe": CATEGORIES[id_].cwe} for id_ in scores.IDS
        ],
        "types": [
            {
                "name": type_,
                "tone": _TONES.get(type_, "other"),
                "decidedBy": labels.DECIDING_IDS.get(type_),
                "takesLabels": type_ not in labels.UNLABELLED_TYPES,
            }
            for type_ in labels.TYPES
        ],
        "rule": scores.rule(),
        "unsafe": UNSAFE.pattern,
    }
    # Unlike orjson, this takes paths that are not UTF-8.
    return json.dumps(data).encode()


def _scan(scan: SavedScan, filters: Filters) -> dict[str, Any]:
    info, usage = scan.info, scan.info.usage
    first_unfinished = next(scan.unfinished(), None)
    spent = {
        "Calls": f"{usage.requests:,}",
        "Cached": f"{usage.cache_hits:,}",
        "Tokens": f"{usage.input_tokens:,}",
        "Cost": cost(usage.usd),
    }
    return {
        "id": info.id,
        "range": str(scan.options),
        "started": info.started,
        "status": info.status,
        "error": info.error,
        "engine": scan.options.engine,
        "llm": scan.options.llm,
        "knowsAdvisories": "advisories" in info.options,
        "hasAdvisoryRecords": bool(scan.options.advisories),
        "judged": sorted(info.categories),
        "total": info.total,
        "classified": info.classified,
        "statuses": info.statuses,
        "firstProblem": first_unfinished.warnings[:1] if first_unfinished else [],
        "usage": spent if usage else {},
        "filters": str(filters),
        "totals": scan.totals(filters.min_probability),
    }


def _source(scan: SavedScan, name: str, names: Mapping[str, str]) -> dict[str, str | None]:
    return {
        "name": name,
        "title": names[name],
        "url": scan.web_url(name),
        "commitUrl": scan.link(Review("", source=name)),
    }
