"""From commits to the sparse matrices that heads are fitted on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Arrays, Bag, Lexicon, Vocabulary
from commit_miner.engines.embedded.features import Field, Floats, distinct, extract, shapes
from commit_miner.engines.embedded.tokens import Hashes
from commit_miner.history import Commit

_BATCH = 1000
_ID = np.uint64(0xFFFFFFFF)


@dataclass(frozen=True)
class Examples:
    """Every feature of some commits, before a vocabulary is chosen."""

    keys: Hashes
    shapes: Floats

    @classmethod
    def of(cls, commits: Iterable[Commit]) -> "Examples":
        keys, rows, waiting = [], [], iter(commits)
        while batch := list(islice(waiting, _BATCH)):
            first = np.uint64(len(rows) * _BATCH << 32)
            keys.append(distinct(np.concatenate(list(extract(batch)))) + first)
            rows.append(shapes(batch))
        return cls(np.concatenate(keys), np.concatenate(rows))

    def vocabulary(self, repos: Sequence[str], least: int) -> Vocabulary:
        """Features found in at least `least` repositories: the rest are one project's jargon."""
        groups = np.unique(repos, return_inverse=True)[1].astype(np.uint64)
        seen = distinct((self.keys & _ID) << np.uint64(32) | groups[self.keys >> np.uint64(32)])
        ids, counts = np.unique((seen >> np.uint64(32)).astype(np.uint32), return_counts=True)
        return ids[counts >= least]

    def bag(self, vocabulary: Vocabulary) -> Bag:
        return next(Lexicon(vocabulary).bags(self.keys, len(self.shapes)))


def matrix(bag: Bag, width: int) -> sparse.csr_matrix:
    """The matrix whose product with some weights is `bag.scores(weights)`."""
    ends = np.cumsum(bag.sizes.reshape(-1, len(Field)).sum(axis=1))
    values = bag.scales.ravel()[bag.cells]
    return sparse.csr_matrix((values, bag.columns, np.r_[0, ends]), shape=(bag.count, width))


def rarity(rows: sparse.csr_matrix) -> Floats:
    """Inverse document frequency, 1 for an average feature."""
    counts = np.bincount(rows.indices, minlength=rows.shape[1])
    idf = np.log((rows.shape[0] + 1) / (counts + 1)) + 1
    return (idf / np.average(idf, weights=counts)).astype(np.float32)


def quantize(weights: Floats) -> tuple[np.ndarray, Floats]:
    """Whole numbers of one byte, and for each column the step that they count."""
    step = np.abs(weights).max(axis=0) / 127 + 1e-12
    return np.round(weights / step).astype(np.int8), step.astype(np.float32)


def save(path: Path, arrays: Arrays) -> None:
    """Scans may be running, so the file is replaced in one step."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft.npz")
    np.savez_compressed(draft, allow_pickle=False, **arrays)
    draft.replace(path)
