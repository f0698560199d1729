"""The words and hunks that raised a commit's security score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from commit_miner.history import Commit, Role
from commit_miner.review.local.bags import bags_of, look_up
from commit_miner.review.local.features import HASH_BITS, Field, Floats, prose_features
from commit_miner.review.local.security import SecurityHead
from commit_miner.review.local.tokens import PROSE, Tokens

_WORDS = 6
_MESSAGE_BYTES = 20_000
_HUNKS = 400
_MESSAGE_READER, _DIFF_READER = 1, 2


@dataclass(frozen=True)
class Explanation:
    words: tuple[str, ...]
    """From the message, strongest first."""
    hunks: Sequence[Sequence[float]]
    """For each file and each of its hunks, support from 0 to 1: the strongest hunk has 1."""


def explain(head: SecurityHead, commit: Commit) -> Explanation:
    return Explanation(_words(head, commit), _hunks(head, commit))


def _words(head: SecurityHead, commit: Commit) -> tuple[str, ...]:
    text = commit.message.encode(errors="replace")[:_MESSAGE_BYTES]
    tokens = Tokens.of(text, PROSE)
    if not len(tokens.starts):
        return ()
    in_subject = tokens.starts < len(text.partition(b"\n")[0])
    weights = np.zeros(len(tokens.starts))
    for field, is_read in ((Field.MESSAGE, True), (Field.SUBJECT, in_subject)):
        words, stems, pairs = (
            _weights(head, np.uint64(field << HASH_BITS) | hashes)
            for hashes in prose_features(tokens)
        )
        weights += (words + stems + (np.r_[pairs, 0] + np.r_[0, pairs]) / 2) * is_read
    found: dict[str, str] = {}
    for index in np.argsort(-weights, kind="stable"):
        if weights[index] <= max(weights.max() / 3, 0) or len(found) == _WORDS:
            break
        word = text[tokens.starts[index] : tokens.ends[index]].decode(errors="ignore")
        if len(word) > 2 and word.isalpha():
            found.setdefault(word.lower(), word)
    return tuple(found.values())


def _weights(head: SecurityHead, ids: np.ndarray) -> Floats:
    columns, is_known = look_up(head.vocabulary, ids)
    weights: Floats = head.weights[columns, _MESSAGE_READER] * is_known
    return weights


def _hunks(head: SecurityHead, commit: Commit) -> list[list[float]]:
    """Score each hunk as if it were the whole commit."""
    support = [[0.0] * (file.patch.count(b"\n@@") + bool(file.patch)) for file in commit.files]
    by_role = sorted(enumerate(commit.files), key=lambda pair: pair[1].role is not Role.SOURCE)
    every = ((at, n, file, hunk) for at, file in by_role for n, hunk in enumerate(file.hunks()))
    chosen = list(islice(every, _HUNKS))
    alone = [
        Commit("", files=(replace(file, patch=f"{hunk.header}\n".encode() + hunk.body),))
        for _, _, file, hunk in chosen
    ]
    if alone:
        (bag,) = bags_of(alone, [head.vocabulary])
        scores = bag.by_field(head.weights)[:, Field.FUNCTION :, _DIFF_READER].sum(axis=1)
        # The flaw was in source, however loudly a test or a changelog tells of it.
        scores -= [3 * (file.role is not Role.SOURCE) for _, _, file, _ in chosen]
        for (at, n, _, _), value in zip(chosen, np.exp(scores - scores.max()), strict=True):
            support[at][n] = float(value)
    return support
