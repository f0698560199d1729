"""Which weakness a commit closes, supposing that it is a security fix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.changes import softmax
from commit_miner.engines.embedded.features import Floats

_MODERN = 1_672_531_200  # 2023-01-01


def are_old(timestamps: Sequence[int | None]) -> NDArray[np.bool]:
    """Older advisories file the same flaws under wider CWEs, such as 20, 119 and 264."""
    return np.array([0 < (stamp or 0) < _MODERN for stamp in timestamps], np.bool)


class WeaknessHead:
    """A softmax over CWEs. It reads a short embedding of the commit, and the cues it holds."""

    def __init__(self, arrays: Arrays) -> None:
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self.cue_vocabulary: Vocabulary = arrays["cue_vocabulary"]
        self.cwes = [f"CWE-{number}" for number in arrays["cwes"]]
        self.reported_as = [f"CWE-{number}" for number in arrays["reported_as"]]
        """For each of `cwes`, itself or the wider one that the taxonomy lists."""
        self._embedding, self._cues = arrays["embedding"], arrays["cue_weights"].astype(np.float32)
        self._output, self._biases = arrays["output"], arrays["biases"]
        self._filed_as = arrays["filed_as"]

    def predict(self, bag: Bag, cues: Bag, timestamps: Sequence[int | None]) -> Floats:
        """A row for each commit, with a share for each of `cwes`."""
        cued = np.sqrt(cues.reduce(np.add, self._cues).sum(axis=1))
        hidden = np.hstack([bag.scores(self._embedding), cued])
        # A matrix product would round differently with the size of the batch.
        shares = softmax(np.einsum("ck,kw->cw", hidden, self._output) + self._biases)
        old = are_old(timestamps)
        shares[old] = np.einsum("ck,kw->cw", shares[old], self._filed_as)
        return shares
