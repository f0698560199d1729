"""Each commit as the page needs it: a row for the list, and details for the commit view."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any
from unicodedata import normalize

import orjson

from commit_miner.review import labels
from commit_miner.review.ranking import pick_key
from commit_miner.review.records import Review
from commit_miner.scanning.saved import SavedScan

# The page searches in this one of the ways to encode a letter such as ä.
_composed = partial(normalize, "NFC")


class Index:
    """Makes rows, and numbers the sources and scorers that they refer to."""

    def __init__(self, scan: SavedScan) -> None:
        self.size = 0
        self.sources: dict[str, int] = {}
        self.cutoffs: dict[str, dict[str, float]] = {}
        self._undone = scan.undone_verdicts()
        self._is_fleet = bool(scan.members)
        self._picks: dict[int, int] = {}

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
        paths = "\0".join([file.path for file in review.files])
        row = {
            "sha": review.sha,
            "message": _composed(review.message),
            "author": _composed(review.author),
            "time": review.timestamp,
            "paths": paths,
            "lines": review.coverage.lines_changed
            or sum(f.added + f.removed for f in review.files),
            "risk": -1 if review.security is None else review.security,
            "sources": [self.sources.setdefault(name, len(self.sources)) for name in sources],
            "release": review.released_in,
            "scorer": scorer,
            "status": review.status,
            "coverage": review.coverage.kind,
            "bareType": _bare_type(review),
            "notes": _notes(review, paths, self._undone) or None,
        }
        if self._is_fleet:
            row["pick"] = self._picks.setdefault(hash(pick_key(review)), len(self._picks))
        return row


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


def _notes(review: Review, paths: str, undone: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """What few commits have."""
    other_paths = [file.old_path for file in review.files if file.old_path]
    other_paths += [paths] * (_composed(paths) != paths)
    is_own = review.verdict and review.verdict.sha == review.sha
    notes = {
        "headline": review.headline != review.subject and review.headline,
        "otherPaths": _composed("\0".join(other_paths)),
        "verdict" if is_own else "twinVerdict": review.verdict,
        "undone": undone.get(review.sha),
        "reverts": review.reverts,
        "revertedBy": review.reverted_by,
        "relandedBy": review.relanded_by,
        "warnings": review.warnings,
        "advisories": review.advisories,
        "twinOf": review.twin_of,
        "explanation": review.explanation,
        "isUnconfirmed": review.is_unconfirmed,
    }
    return {name: value for name, value in notes.items() if value}
