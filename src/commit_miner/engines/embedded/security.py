"""How likely a commit fixes a vulnerability: linear models of its words, then trees over those."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.features import Field, Floats
from commit_miner.engines.embedded.forest import Forest

MESSAGE, DIFF = 0, 1
"""The columns of the weights that read only the message, and only the change."""
DETAILED = 4
"""So many first columns also count field by field, and by their strongest word."""


def evidence(bag: Bag, weights: NDArray[Any], steps: Floats, measures: Floats) -> Floats:
    """What the second stage reads: the linear models' scores, and the commit's `measures`.

    Each column of `weights` counts in its own `steps`.
    """
    by_field = bag.by_field(weights) * steps
    strongest = bag.reduce(np.maximum, weights, DETAILED) * steps[:DETAILED]
    totals = by_field.sum(axis=1)
    # The same words mean less in a commit that changes no source.
    has_source = bag.sizes[:, Field.ADDED : Field.CONTEXT].any(axis=1, keepdims=True)
    parts = (totals, totals * has_source, measures, strongest, by_field[:, :, :DETAILED])
    return np.hstack(
        [part.reshape(bag.count, np.prod(part.shape[1:])) for part in parts], dtype=np.float32
    )


class SecurityHead:
    def __init__(self, arrays: Arrays) -> None:
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self.weights, self.steps = arrays["weights"], arrays["steps"]
        self.cutoff, self.sure, self.cwe_cutoff = map(float, arrays["cutoffs"])
        self._forest, self._linear = Forest(arrays, "forest"), arrays["linear"]
        self._slope, self._intercept = arrays["calibration"]

    def predict(self, bag: Bag, measures: Floats) -> Floats:
        """The chance that each commit is a security fix, were it drawn from a recent history."""
        seen = evidence(bag, self.weights, self.steps, measures)
        odds = self._forest.predict(seen) + (seen * self._linear).sum(axis=1)
        chances: Floats = 0.5 + np.tanh((self._slope * odds + self._intercept) / 2) / 2
        return chances
