"""Scores in 16 bits each, losing nothing that labels or Type depend on. `rule.js` reads them.

A score is rounded down to the page's grid of thresholds, so it reaches exactly the thresholds that
it reached before. Flags keep what rounding would blur: whether it reaches its own scorer's cutoff,
and which change type comes first.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import groupby, repeat
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from commit_miner.review import labels
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import BUG_IDS, CATEGORIES, CHANGES, CWES, SECURITY_IDS

STEPS = 1000
IDS = tuple(id_ for id_ in CATEGORIES if id_ != "behavior_change")

_GRID = np.arange(STEPS + 1) / STEPS
_REACHES_CUTOFF, _BEST_CHANGE, _BEST_CHANGE_AT_CUTOFF = 1 << 10, 1 << 11, 1 << 12
# `argmax` keeps the first of equals, and a tie goes to the later category.
_CHANGES = np.array([IDS.index(change.id) for change in reversed(CHANGES)])
_WEAKNESSES = np.array([id_ in labels.WEAKNESS_IDS for id_ in IDS])
_NEEDS: dict[str, list[Set[str]]] = {
    labels.SECURITY_FIX: [{"security_fix"}, {cwe.id for cwe in CWES}],
    labels.SECURITY_REVIEW: [SECURITY_IDS],
    labels.BUG_FIX: [BUG_IDS],
}


def rule() -> dict[str, Any]:
    """The Type rule as data: the first Type with a label in each of its sets, else a change's."""
    return {
        "steps": STEPS,
        "flags": {
            "reachesCutoff": _REACHES_CUTOFF,
            "bestChange": _BEST_CHANGE,
            "bestChangeAtCutoff": _BEST_CHANGE_AT_CUTOFF,
        },
        "ladder": [
            {"type": type_, "needs": [sorted(map(IDS.index, ids)) for ids in needs]}
            for type_, needs in _NEEDS.items()
        ],
    }


def pack(reviews: Sequence[Review]) -> bytes:
    """A row of cells for each review: 0 if not judged, else the thresholds reached, plus flags."""
    scores = np.array([_in_order(review.probabilities) for review in reviews])
    runs = [(scorer, len(list(run))) for scorer, run in groupby(r.scorer for r in reviews)]
    cutoffs = np.repeat(
        [_in_order(scorer.cutoffs if scorer else {}) for scorer, _ in runs],
        [length for _, length in runs],
        axis=0,
    )
    is_judged, reaches = ~np.isnan(scores), scores >= cutoffs
    sure = [review.scorer.sure if review.scorer else 0 for review in reviews]
    reaches[np.ix_(scores[:, IDS.index("security_fix")] < sure, _WEAKNESSES)] = False
    cells = np.searchsorted(_GRID, scores, side="right") * is_judged | reaches * _REACHES_CUTOFF
    _flag_best_change(cells, scores, is_judged, _BEST_CHANGE)
    _flag_best_change(cells, scores, reaches, _BEST_CHANGE_AT_CUTOFF)
    return bytes(cells.astype("<u2"))


def _in_order(values: Mapping[str, float]) -> list[float]:
    return list(map(values.get, IDS, repeat(nan)))


def _flag_best_change(
    cells: NDArray[np.int64], scores: NDArray[np.float64], among: NDArray[np.bool_], flag: int
) -> None:
    best = np.where(among[:, _CHANGES], scores[:, _CHANGES], -1).argmax(axis=1)
    cells[np.arange(len(cells)), _CHANGES[best]] |= flag
