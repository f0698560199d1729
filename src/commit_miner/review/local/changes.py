"""The heads that tell bug fixes, their kinds and the types of change apart.

Linear models read the message, the paths and the code. A small network weighs their opinions with
the size of the change, and an author's own prefix then tilts the result.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from commit_miner.history import Commit
from commit_miner.review.local.bags import WEIGHTS, Arrays, Bag, Vocabulary, load_arrays
from commit_miner.review.local.features import Field, Floats
from commit_miner.review.prefixes import stated_categories
from commit_miner.review.taxonomy import BUG_KINDS, CHANGES

PATH = WEIGHTS / "changes.npz"
PURPOSES = ("bug_fix", *(change.id for change in CHANGES))
"""A commit's main purpose is one of these, so their probabilities add up to one."""
KINDS = tuple(kind.id for kind in BUG_KINDS)
VIEWS = (Field.SUBJECT, Field.PATH, Field.FUNCTION)
"""The first field of each linear model's view."""

_ODDS_OF_STATED = 100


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
        arrays, width = self.arrays, len(PURPOSES)
        views = np.add.reduceat(bag.by_field(arrays["weights"]), VIEWS, axis=1)
        views = views * arrays["steps"] + arrays["biases"]
        purposes = weigh(arrays, opinions(views[:, :, :width], shapes))
        for row, commit in zip(purposes, commits, strict=True):
            if stated := stated_categories(commit.message):
                row *= _odds(stated)
                row /= row.sum()
        kinds = purposes[:, :1] * softmax(views[:, :, width:].sum(axis=1))
        columns = [(PURPOSES + KINDS).index(id_) for id_ in self.cutoffs]
        return np.hstack([purposes, kinds])[:, columns]


def softmax(scores: Floats) -> Floats:
    raised: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    raised /= raised.sum(axis=-1, keepdims=True)
    return raised


def opinions(views: Floats, shapes: Floats) -> Floats:
    """The network's input, from scores by commit, view and purpose."""
    logs = np.log(softmax(views) + 0.003).reshape(-1, len(VIEWS) * len(PURPOSES))
    return np.hstack([logs, shapes])


def weigh(network: Arrays, inputs: Floats) -> Floats:
    """The probability of each purpose. `einsum` starts no threads, as `@` would in each worker."""
    hidden = np.einsum("ij,jk->ik", inputs, network["hidden"]) + network["hidden_bias"]
    scores = np.einsum("ij,jk->ik", np.maximum(hidden, 0), network["output"])
    return softmax(scores + network["output_bias"])


@cache
def _odds(stated: frozenset[str]) -> Floats:
    return np.where([id_ in stated for id_ in PURPOSES], _ODDS_OF_STATED, 1).astype(np.float32)
