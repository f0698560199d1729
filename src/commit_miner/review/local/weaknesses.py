"""Which weakness a commit closes, supposing that it is a security fix."""

import numpy as np

from commit_miner.review.local.bags import Arrays, Bag, Vocabulary
from commit_miner.review.local.changes import softmax
from commit_miner.review.local.features import Floats


class WeaknessHead:
    """A softmax over CWEs. It reads a short embedding of the commit, and the cues it holds."""

    def __init__(self, arrays: Arrays) -> None:
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self.cue_vocabulary: Vocabulary = arrays["cue_vocabulary"]
        self.cwes = [f"CWE-{number}" for number in arrays["cwes"]]
        self.reported_as = [f"CWE-{number}" for number in arrays["reported_as"]]
        """For each of `cwes`, itself or the wider one that the taxonomy lists."""
        self._embedding, self._cues = arrays["embedding"], arrays["cue_weights"].astype(np.float32)
        self._output, self._bias = arrays["output"], arrays["bias"]

    def predict(self, bag: Bag, cues: Bag) -> Floats:
        """A row for each commit, with a share for each of `cwes`."""
        cued = np.sqrt(cues.reduce(np.add, self._cues).sum(axis=1))
        hidden = np.hstack([bag.scores(self._embedding), cued])
        # A matrix product would round differently with the size of the batch.
        return softmax(np.einsum("ck,kw->cw", hidden, self._output) + self._bias)
