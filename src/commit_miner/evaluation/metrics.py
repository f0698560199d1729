"""The arithmetic of accuracy. `truth` is boolean, and a higher score means likelier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BIN_EDGES = (0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
_RESAMPLES = 200
_ENOUGH_GROUPS = 8


@dataclass(frozen=True)
class Hits:
    """How a yes-or-no answer fared. A ratio with nothing under it is None."""

    labelled: int
    flagged: int
    correct: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    commits: int
    mean_score: float
    share_true: float


def hits(truth: Array, flagged: Array) -> Hits:
    wanted, given, correct = (int(np.count_nonzero(a)) for a in (truth, flagged, truth & flagged))
    precision, recall = correct / given if given else None, correct / wanted if wanted else None
    f1 = 2 * correct / (wanted + given) if wanted else None
    return Hits(wanted, given, correct, precision, recall, f1)


def class_hits(truth: Array, answers: Array) -> dict[str, Hits]:
    """For each class that `truth` holds. Any other answer is a miss."""
    return {str(name): hits(truth == name, answers == name) for name in np.unique(truth)}


def macro_f1(truth: Array, answers: Array) -> float:
    return float(np.mean([each.f1 or 0 for each in class_hits(truth, answers).values()]))


def average_precision(truth: Array, scores: Array) -> float:
    """Tied scores count as one step, so their order cannot matter."""
    found, sizes = _steps(truth, scores)
    return float((found * found.cumsum() / sizes.cumsum()).sum() / found.sum())


def recall_at(truth: Array, scores: Array, share: float, groups: Array) -> float:
    """The part of `truth` within the top `share` of each group, with ties shared out."""
    caught = 0.0
    for rows in _members(groups):
        found, sizes = _steps(truth[rows], scores[rows])
        caught += np.interp(share * len(rows), [0, *sizes.cumsum()], [0, *found.cumsum()])
    return float(caught / truth.sum())


def best_threshold(truth: Array, scores: Array) -> float:
    """The two-digit threshold with the highest F1; of several, the middle one."""
    thresholds = np.arange(1, 100) / 100
    f1 = np.array([hits(truth, scores >= threshold).f1 for threshold in thresholds])
    best = thresholds[f1 == f1.max()]
    return float(best[len(best) // 2])


def calibration(truth: Array, scores: Array, edges: Sequence[float] = _BIN_EDGES) -> list[Bin]:
    """How often scores of each size came true. Empty bins are left out."""
    place = np.digitize(scores, edges[1:-1])
    return [
        Bin(low, high, int(rows.sum()), float(scores[rows].mean()), float(truth[rows].mean()))
        for index, (low, high) in enumerate(pairwise(edges))
        if (rows := place == index).any()
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    gaps = [abs(each.mean_score - each.share_true) for each in bins]
    return float(np.average(gaps, weights=[each.commits for each in bins]))


def brier_skill(truth: Array, scores: Array) -> float:
    """1 for perfect probabilities, and 0 for always answering with the share of `truth`."""
    return float(1 - np.mean((scores - truth) ** 2) / np.var(truth))


def interval(
    statistic: Callable[[Array], float | None], groups: Array
) -> tuple[float, float] | None:
    """The 95% range of a statistic of row numbers, which is None where it is undefined.

    Commits of one repository are alike, so whole groups are resampled when there are enough.
    """
    chance, members, values = np.random.default_rng(0), _members(groups), []
    for _ in range(_RESAMPLES):
        if len(members) >= _ENOUGH_GROUPS:
            drawn = chance.integers(len(members), size=len(members))
            rows = np.concatenate([members[index] for index in drawn])
        else:
            rows = chance.integers(len(groups), size=len(groups))
        if (value := statistic(rows)) is not None:
            values.append(value)
    if not values:
        return None
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def _steps(truth: Array, scores: Array) -> tuple[Array, Array]:
    """For each distinct score from the top: how many rows are true, and how many there are."""
    _, step, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.bincount(step, weights=truth), sizes


def _members(groups: Array) -> list[Array]:
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.split(np.argsort(group, kind="stable"), sizes.cumsum()[:-1])
