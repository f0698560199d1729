"""Which weakness a commit closes, supposing that it is a security fix."""

import numpy as np

from commit_miner.review.local.bags import Arrays, Bag, Vocabulary
from commit_miner.review.local.features import Floats


class WeaknessHead:
    """A softmax over CWEs, whose weights are stored as the product of two thin matrices."""

    def __init__(self, arrays: Arrays) -> None:
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self.cwes = tuple(f"CWE-{number}" for number in arrays["cwes"])
        self._embedding, self._output = arrays["embedding"], arrays["output"]
        self._bias = arrays["bias"]

    def predict(self, bag: Bag) -> Floats:
        """A row for each commit, with a share for each of `cwes`."""
        # A matrix product would round differently with the size of the batch.
        logits = np.einsum("ck,kw->cw", bag.scores(self._embedding), self._output) + self._bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares: Floats = odds / odds.sum(axis=1, keepdims=True)
        return shares
