"""Each commit as the page needs it: a row for the list, and details for the commit view."""

from collections.abc import Sequence
from typing import Any

import orjson

from commit_miner.review import labels
from commit_miner.review.records import Review


class Index:
    """Makes rows, and numbers the sources and scorers that they refer to."""

    def __init__(self) -> None:
        self.size = 0
        self.sources: dict[str, int] = {}
        self.cutoffs: dict[str, dict[str, float]] = {}

    def rows(self, reviews: Sequence[Review]) -> bytes:
        self.size += len(reviews)
        return orjson.dumps([self._row(review) for review in reviews])

    def _row(self, review: Review) -> dict[str, Any]:
        scorer = ""
        if review.scorer:
            scorer = f"{review.scorer.engine} ({review.scorer.model})"
            if scorer not in self.cutoffs:
                self.cutoffs[scorer] = dict(review.scorer.cutoffs)
        sources = (review.source, *review.also_in)
        return {
            "sha": review.sha,
            "message": review.message,
            "author": review.author,
            "time": review.timestamp,
            "paths": "\0".join([file.path for file in review.files]),
            "lines": review.coverage.lines_changed,
            "risk": review.probabilities.get("security_fix", -1),
            "sources": [self.sources.setdefault(name, len(self.sources)) for name in sources],
            "scorer": scorer,
            "status": review.status,
            "coverage": review.coverage.kind,
            "bareType": _bare_type(review),
            "notes": _notes(review),
        }


def details(reviews: Sequence[Review]) -> bytes:
    """Files are in the order of the row's `paths`."""
    return orjson.dumps(
        [
            (r.coverage[1:], r.cwe_ranking, r.reasons, [file[1:] for file in r.files])
            for r in reviews
        ]
    )


def _bare_type(review: Review) -> str:
    """The Type where no score reaches the threshold."""
    if review.type in labels.UNLABELLED_TYPES:
        return review.type
    return labels.type_of((), {}, has_code=review.coverage.lines_read > 0)


def _notes(review: Review) -> dict[str, Any] | None:
    """What few commits have."""
    if not (review.verdict or review.reverts or review.reverted_by or review.warnings):
        return None
    return {
        "verdict": review.verdict,
        "reverts": review.reverts,
        "revertedBy": review.reverted_by,
        "relandedBy": review.relanded_by,
        "warnings": review.warnings,
    }
