"""Calibrating to the real mix of commits, and choosing cutoffs, on unseen repositories' rows."""

from collections.abc import Iterator

import numpy as np
from scipy import optimize

from commit_miner.engines.embedded.bags import Arrays
from commit_miner.engines.embedded.changes import softmax
from commit_miner.engines.embedded.features import Floats
from commit_miner.evaluation import metrics
from training.changes.dataset import KINDS, PURPOSES, Dataset

_CUTOFFS = {
    **dict.fromkeys(PURPOSES, 0.2),
    **dict.fromkeys(KINDS, 0.5),
    "bug_fix": 0.4,
    "change_performance": 0.3,
}
_USEFUL_PRECISION, _USEFUL_HITS = 0.25, 5


class Decisions:
    """`logits` of purposes and of kinds come from models that never saw the row's repository."""

    def __init__(self, data: Dataset, logits: Floats, kinds: Floats) -> None:
        self._data, self._sources = data, data.column("source")
        # Only the detailed labels tell apart the purposes that share one of the seven types.
        weights = (self._sources == "stretches") + 4 * (self._sources == "detailed")
        self._slope, self._offsets = _calibrate(logits, data.purposes, weights)
        purposes = softmax(logits * self._slope + self._offsets)
        self._kinds = purposes[:, :1] * softmax(kinds)
        reached = purposes * (purposes >= [_CUTOFFS[id_] for id_ in PURPOSES])
        # The place in `PURPOSES` of each row's Type, as `type_of` has it, or -1 for none.
        change = np.where(reached.any(axis=1), reached.argmax(axis=1), -1)
        self._answers = np.where(reached[:, 0] > 0, 0, change)

    def pack(self) -> Arrays:
        """A category is judged only if enough of its answers are right."""
        judged = [
            id_
            for id_, hits in self._hits("detailed").items()
            if id_ == "bug_fix"
            or (hits.correct >= _USEFUL_HITS and hits.precision >= _USEFUL_PRECISION)
        ]
        return {
            "slope": self._slope,
            "offsets": self._offsets,
            "judged": np.array(judged),
            "cutoffs": np.array([_CUTOFFS[id_] for id_ in judged]),
        }

    def report(self) -> Iterator[str]:
        yield "Cross-validated: right/answered on stretches; right/answered/labelled in changes.csv"
        whole = self._hits("stretches")
        for id_, hits in self._hits("detailed").items():
            first = f"{whole[id_].correct}/{whole[id_].flagged}" if id_ in PURPOSES else "-"
            yield f"  {id_}: {first}; {hits.correct}/{hits.flagged}/{hits.labelled}"

    def _hits(self, source: str) -> dict[str, metrics.Hits]:
        rows = self._sources == source
        truth = np.hstack([self._data.purposes, self._data.kinds])[rows] > 0
        types = self._answers[rows, None] == np.arange(len(PURPOSES))
        given = np.hstack([types, self._kinds[rows] >= [_CUTOFFS[id_] for id_ in KINDS]])
        return dict(zip(PURPOSES + KINDS, map(metrics.hits, truth.T, given.T), strict=True))


def _calibrate(logits: Floats, allowed: Floats, weights: np.ndarray) -> tuple[Floats, Floats]:
    """The slope and the offsets that make the labels likeliest."""
    rows = weights > 0
    logits, allowed, weights = logits[rows], allowed[rows], weights[rows]

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        slope, offsets = values[0], values[1:]
        chances = softmax(logits * slope + offsets)
        fitting = (chances * allowed).sum(axis=1, keepdims=True) + 1e-9
        errors = chances * (1 - allowed / fitting) * weights[:, None]
        gradient = np.r_[(errors * logits).sum(), errors.sum(axis=0) + 2 * offsets]
        return offsets @ offsets - weights @ np.log(fitting[:, 0]), gradient

    start = np.r_[1, np.zeros(logits.shape[1])]
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x.astype(np.float32)
    return found[:1], found[1:]
