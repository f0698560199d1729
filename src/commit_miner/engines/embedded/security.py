"""How likely a commit is a security fix: linear readers, then trees over what they found."""

from enum import IntEnum

import numpy as np

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.features import Floats
from commit_miner.engines.embedded.forest import Forest


class Reader(IntEnum):
    """The columns of the weights. The first three are learned, and the others count words."""

    EVERYTHING = 0
    MESSAGE = 1
    DIFF = 2
    CUES = 3
    ADVISORIES = 4


def evidence(bag: Bag, weights: Floats, shapes: Floats) -> Floats:
    """What the trees read: each reader's score, in all and by field, and the commit's shape."""
    by_field = bag.by_field(weights)
    strongest = bag.reduce(np.maximum, weights)
    parts = (by_field.sum(axis=1), by_field, strongest, bag.sizes, shapes)
    return np.hstack(
        [part.reshape(bag.count, np.prod(part.shape[1:])) for part in parts], dtype=np.float32
    )


class SecurityHead:
    def __init__(self, arrays: Arrays) -> None:
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self.weights: Floats = arrays["weights"] * arrays["steps"]
        self.review_cutoff, self.fix_cutoff = map(float, arrays["cutoffs"])
        self._forest = Forest(arrays, "forest")
        self._slope, self._intercept = arrays["calibration"]

    def predict(self, bag: Bag, shapes: Floats) -> Floats:
        """The chance that an advisory names each commit, were it drawn from a whole history."""
        odds = self._forest.predict(evidence(bag, self.weights, shapes))
        chances: Floats = 1 / (1 + np.exp(-(self._slope * odds + self._intercept)))
        return chances
