"""The heads that tell bug fixes, their kinds and the types of change apart.

Linear models read the message, the paths and the code, apart and together. A small network weighs
their scores with the change's size and composition, and an author's own prefix tilts the result.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.features import Field, Floats
from commit_miner.history import Commit
from commit_miner.review.prefixes import stated_categories

VIEWS = (Field.SUBJECT, Field.PATH, Field.FUNCTION)
"""The first field of each linear model's view."""

_LOG_ODDS_OF_STATED = 5
_LINEAR_SHARE = 0.35


class ChangeHeads:
    """The weights name their categories, so one that is new to the taxonomy is just not judged."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.vocabulary: Vocabulary = arrays["vocabulary"]
        self._purposes: list[str] = arrays["purposes"].tolist()
        """`bug_fix`, then the change types. A commit has one main purpose."""
        judged, learned = arrays["judged"].tolist(), self._purposes + arrays["kinds"].tolist()
        self.cutoffs: Mapping[str, float] = dict(
            zip(judged, arrays["cutoffs"].tolist(), strict=True)
        )
        """Has the categories that can be judged usefully, in the order of `predict`'s columns."""
        self._columns = [learned.index(id_) for id_ in judged]

    def predict(self, commits: Sequence[Commit], bag: Bag, measures: Floats) -> Floats:
        arrays, count = self._arrays, len(self._purposes)
        parts = np.add.reduceat(bag.by_field(arrays["weights"]), VIEWS, axis=1) * arrays["steps"]
        views, whole, kinds = np.split(parts, [count, 2 * count], axis=2)
        scores = np.hstack([views, whole.sum(axis=1, keepdims=True)]) + arrays["view_biases"]
        logits = weigh(arrays, scores, measures)
        logits = logits * arrays["slope"] + arrays["offsets"]
        for row, commit in zip(logits, commits, strict=True):
            for id_ in stated_categories(commit.message):
                row[self._purposes.index(id_)] += _LOG_ODDS_OF_STATED
        purposes = softmax(logits)
        kinds = purposes[:, :1] * softmax(kinds.sum(axis=1) + arrays["kind_bias"])
        return np.hstack([purposes, kinds])[:, self._columns]


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    raised /= raised.sum(axis=-1, keepdims=True)
    return raised


def network_inputs(scores: Floats, sizes: Floats) -> Floats:
    """The network's input, from scores by commit, linear model and purpose."""
    logs = np.log(softmax(scores) + 0.003)
    return np.hstack([logs.reshape(len(scores), scores.shape[1] * scores.shape[2]), sizes])


def weigh(network: Arrays, scores: Floats, sizes: Floats) -> Floats:
    """The logit of each purpose. `einsum` starts no threads, as `@` would in each worker."""
    hidden = np.einsum("ij,jk->ik", network_inputs(scores, sizes), network["hidden"])
    hidden = np.maximum(hidden + network["hidden_bias"], 0)
    weighed = np.einsum("ij,jk->ik", hidden, network["output"]) + network["output_bias"]
    # The network alone leans on habits of its training repositories; the blend travels better.
    blend: Floats = (1 - _LINEAR_SHARE) * weighed + _LINEAR_SHARE * scores[:, -1]
    return blend
