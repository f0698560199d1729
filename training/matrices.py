"""From commits to the sparse matrices that heads are fitted on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Arrays, Bag, Lexicon, Vocabulary
from commit_miner.engines.embedded.composition import compositions, measures
from commit_miner.engines.embedded.features import Field, Floats, distinct, extract, shapes
from commit_miner.engines.embedded.messages import normalized
from commit_miner.history import Commit
from training import cues


@dataclass(frozen=True)
class Features:
    """Commits as the model reads them."""

    vocabulary: Vocabulary
    bag: Bag
    measures: Floats
    timestamps: list[int | None]

    @classmethod
    def of(cls, commits: Iterable[Commit], repos: Sequence[str], least: int) -> "Features":
        """Keeps cues, and features of `least` repositories: the rest are one project's jargon."""
        keys, rows, timestamps, seen = [], [], [], []
        for _, group in groupby(zip(repos, commits, strict=True), lambda pair: pair[0]):
            batch = [normalized(commit) for _, commit in group]
            found = distinct(np.concatenate(list(extract(batch))))
            keys.append(found + np.uint64(len(timestamps) << 32))
            seen.append(distinct(found.astype(np.uint32)))
            rows.append(np.hstack([shapes(batch), compositions(batch)]))
            timestamps += [commit.timestamp for commit in batch]
        ids, counts = np.unique(np.concatenate(seen), return_counts=True)
        vocabulary = np.union1d(ids[counts >= least], cues.everywhere())
        bag = next(Lexicon(vocabulary).bags(np.concatenate(keys), len(timestamps)))
        return cls(vocabulary, bag, measures(bag, np.vstack(rows)), timestamps)

    @cached_property
    def rows(self) -> sparse.csr_matrix:
        return matrix(self.bag, len(self.vocabulary))


def matrix(bag: Bag, width: int) -> sparse.csr_matrix:
    """The matrix whose product with some weights is `bag.scores(weights)`."""
    ends = np.cumsum(bag.sizes.reshape(-1, len(Field)).sum(axis=1))
    values = bag.scales.ravel()[bag.cells]
    return sparse.csr_matrix((values, bag.columns, np.r_[0, ends]), shape=(bag.count, width))


def scaled(rows: sparse.csr_matrix, scales: np.ndarray) -> sparse.csr_matrix:
    """Each column times its scale."""
    result = rows.copy()
    result.data *= scales.astype(np.float32)[result.indices]
    result.eliminate_zeros()
    return result


def narrowed(rows: sparse.csr_matrix) -> tuple[np.ndarray, sparse.csr_matrix]:
    """The columns that some rows use, and the rows over those alone."""
    is_used = np.zeros(rows.shape[1], bool)
    is_used[rows.indices] = True
    columns, places = np.flatnonzero(is_used), is_used.cumsum(dtype=np.int32) - 1
    packed = (rows.data, places[rows.indices], rows.indptr)
    return columns, sparse.csr_matrix(packed, shape=(rows.shape[0], len(columns)))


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
