"""The heads that tell bug fixes, their kinds and the types of change apart.

Linear models read the message, the paths and the code, apart and together. A small network weighs
their opinions with the size and makeup of the change, and an author's own prefix tilts the result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary, load_arrays
from commit_miner.engines.embedded.card import WEIGHTS
from commit_miner.engines.embedded.features import Field, Floats
from commit_miner.engines.embedded.makeup import makeups
from commit_miner.history import Commit
from commit_miner.review.prefixes import stated_categories
from commit_miner.review.taxonomy import BUG_KINDS, CHANGES

PATH = WEIGHTS / "changes.npz"
PURPOSES = ("bug_fix", *(change.id for change in CHANGES))
"""A commit's main purpose is one of these, so their probabilities add up to one."""
KINDS = tuple(kind.id for kind in BUG_KINDS)
VIEWS = (Field.SUBJECT, Field.PATH, Field.FUNCTION)
"""The first field of each linear model's view."""

_ODDS_OF_STATED = 100
_LINEAR_SHARE = 0.35


@dataclass(frozen=True)
class ChangeHeads:
    arrays: Arrays

    @classmethod
    @cache
    def load(cls) -> "ChangeHeads":
        return cls(load_arrays(PATH))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.arrays["vocabulary"]

    @cached_property
    def cutoffs(self) -> Mapping[str, float]:
        """Has the categories that can be judged usefully, in the order of `predict`'s columns."""
        ids, cutoffs = self.arrays["judged"].tolist(), self.arrays["cutoffs"].tolist()
        return dict(zip(ids, cutoffs, strict=True))

    def predict(self, commits: Sequence[Commit], bag: Bag, shapes: Floats) -> Floats:
        arrays = self.arrays
        parts = np.add.reduceat(bag.by_field(arrays["weights"]), VIEWS, axis=1) * arrays["steps"]
        views, whole, kinds = np.split(parts, [len(PURPOSES), 2 * len(PURPOSES)], axis=2)
        scores = np.hstack([views, whole.sum(axis=1, keepdims=True)]) + arrays["view_biases"]
        purposes = weigh(arrays, scores, measures(bag, shapes, makeups(commits)))
        for row, commit in zip(purposes, commits, strict=True):
            if stated := stated_categories(commit.message):
                row *= _odds(stated)
                row /= row.sum()
        kinds = purposes[:, :1] * softmax(kinds.sum(axis=1) + arrays["kind_bias"])
        columns = [(PURPOSES + KINDS).index(id_) for id_ in self.cutoffs]
        return np.hstack([purposes, kinds])[:, columns]


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    raised /= raised.sum(axis=-1, keepdims=True)
    return raised


def measures(bag: Bag, shapes: Floats, makeup: Floats) -> Floats:
    return np.hstack([shapes, np.log1p(bag.sizes, dtype=np.float32), makeup])


def opinions(scores: Floats, sizes: Floats) -> Floats:
    """The network's input, from scores by commit, linear model and purpose."""
    logs = np.log(softmax(scores) + 0.003)
    return np.hstack([logs.reshape(len(scores), (len(VIEWS) + 1) * len(PURPOSES)), sizes])


def weigh(network: Arrays, scores: Floats, sizes: Floats) -> Floats:
    """The probability of each purpose. `einsum` starts no threads, as `@` would in each worker."""
    hidden = np.einsum("ij,jk->ik", opinions(scores, sizes), network["hidden"])
    hidden = np.maximum(hidden + network["hidden_bias"], 0)
    weighed = np.einsum("ij,jk->ik", hidden, network["output"]) + network["output_bias"]
    # The network alone leans on habits of its training repositories; the blend travels better.
    blend = (1 - _LINEAR_SHARE) * weighed + _LINEAR_SHARE * scores[:, -1]
    return softmax(blend + network["offsets"])


@cache
def _odds(stated: frozenset[str]) -> Floats:
    return np.where([id_ in stated for id_ in PURPOSES], _ODDS_OF_STATED, 1).astype(np.float32)
