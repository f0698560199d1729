"""The words and hunks that raised a commit's security score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from commit_miner.engines.embedded.bags import Lexicon, look_up
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats, prose_features
from commit_miner.engines.embedded.security import DIFF, MESSAGE, SecurityHead
from commit_miner.engines.embedded.tokens import PROSE, Hashes, Tokenized
from commit_miner.history import Commit, FileChange, Role

_WORDS = 6
_MESSAGE_BYTES = 20_000
_HUNKS_AT_ONCE = 500
_NOT_SOURCE = 3
# These earn weight as halves of phrases, and explain nothing alone.
_FILLERS = {"and", "are", "can", "could", "for", "from", "may", "not", "than", "that", "the", "via"}


@dataclass(frozen=True)
class Explanation:
    words: tuple[str, ...]
    """From the message, strongest first."""
    hunks: Sequence[Sequence[float]]
    """For each file and each of its hunks, support from 0 to 1: the strongest hunk has 1."""


def explain(head: SecurityHead, lexicon: Lexicon, commits: Sequence[Commit]) -> list[Explanation]:
    """The lexicon's first vocabulary is the head's."""
    scores = _hunk_scores(head, lexicon, commits)
    explanations = []
    for commit in commits:
        rows = [[next(scores) for _ in file.hunks()] for file in commit.files]
        best = max(chain.from_iterable(rows), default=0)
        support = [[math.exp(score - best) for score in row] for row in rows]
        explanations.append(Explanation(_words(head, commit), support))
    return explanations


def _words(head: SecurityHead, commit: Commit) -> tuple[str, ...]:
    text = commit.message.encode(errors="replace")[:_MESSAGE_BYTES]
    tokens = Tokenized.of(text, PROSE)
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
        if len(word) > 2 and word.isalpha() and word.lower() not in _FILLERS:
            found.setdefault(word.lower(), word)
    return tuple(found.values())


def _weights(head: SecurityHead, ids: Hashes) -> Floats:
    columns, is_known = look_up(head.vocabulary, ids)
    weights: Floats = head.weights[columns, MESSAGE] * head.steps[MESSAGE] * is_known
    return weights


def _hunk_scores(
    head: SecurityHead, lexicon: Lexicon, commits: Sequence[Commit]
) -> Iterator[float]:
    """Score each hunk as if it were a whole commit."""
    alone = (
        FileChange(file.path, file.role, patch=f"{hunk.header}\n".encode() + hunk.body)
        for commit in commits
        for file in commit.files
        for hunk in file.hunks()
    )
    while batch := list(islice(alone, _HUNKS_AT_ONCE)):
        bag = next(lexicon.read([Commit("", files=(file,)) for file in batch]))
        found = bag.by_field(head.weights)[:, Field.FUNCTION :, DIFF].sum(axis=1) * head.steps[DIFF]
        for file, score in zip(batch, found.tolist(), strict=True):
            # The flaw was in source, however loudly a test or a changelog tells of it.
            yield score - _NOT_SOURCE * (file.role is not Role.SOURCE)
