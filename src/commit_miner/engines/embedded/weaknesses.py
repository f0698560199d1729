"""Which weakness a commit closes, supposing that it is a security fix."""

from collections.abc import Sequence

import numpy as np

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.changes import softmax
from commit_miner.engines.embedded.features import Floats
from commit_miner.engines.embedded.tokens import Indices

YEARS = np.arange(2005, 2027)
_SECONDS_A_YEAR = 31_557_600


def eras(timestamps: Sequence[int | None]) -> Indices:
    """The nearest of `YEARS`, by its index. Which CWE a flaw is filed under changes with time."""
    years = np.array([1970 + (stamp or np.inf) / _SECONDS_A_YEAR for stamp in timestamps])
    return np.searchsorted(YEARS[1:], years)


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

    def predict(self, bag: Bag, cues: Bag, timestamps: Sequence[int | None]) -> Floats:
        """A row for each commit, with a share for each of `cwes`."""
        cued = np.sqrt(cues.reduce(np.add, self._cues).sum(axis=1))
        hidden = np.hstack([bag.scores(self._embedding), cued])
        # A matrix product would round differently with the size of the batch.
        logits = np.einsum("ck,kw->cw", hidden, self._output)
        return softmax(logits + self._biases[eras(timestamps)])
