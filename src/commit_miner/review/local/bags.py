"""Commits as sparse rows over the features that a head knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from commit_miner.history import Commit
from commit_miner.review.local.features import (
    HASH_BITS,
    Field,
    Floats,
    distinct,
    extract,
    starts_run,
)
from commit_miner.review.local.tokens import Hashes, Indices

Vocabulary = NDArray[np.uint32]
"""Feature ids in rising order. A feature's column is its place here."""
Arrays = dict[str, NDArray[Any]]

WEIGHTS = Path(__file__).with_name("weights")


def load_arrays(path: Path) -> Arrays:
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def look_up(vocabulary: Vocabulary, keys: Hashes) -> tuple[Indices, NDArray[np.bool]]:
    """Each key's column, and whether it has one."""
    ids = keys.astype(np.uint32)
    columns = np.searchsorted(vocabulary[:-1], ids)
    return columns, vocabulary[columns] == ids


@dataclass(frozen=True)
class Bag:
    """The known features of `count` commits, ordered by cell: one field of one commit."""

    count: int
    cells: Indices
    columns: Indices

    @classmethod
    def of(cls, keys: Hashes, vocabularies: Sequence[Vocabulary], count: int) -> list["Bag"]:
        """One bag for each vocabulary. `keys` are distinct and sorted."""
        tops = (keys >> np.uint64(HASH_BITS)).astype(np.intp)
        cells = (tops >> 4) * len(Field) + (tops & 15)
        ids, places = _distinct_ids(keys)
        bags = []
        for vocabulary in vocabularies:
            columns, is_known = look_up(vocabulary, ids)
            kept = np.flatnonzero(is_known[places])
            bags.append(cls(count, cells[kept], columns[places[kept]]))
        return bags

    @cached_property
    def sizes(self) -> Indices:
        """How many features each commit has in each field."""
        return np.bincount(self.cells, minlength=self.count * len(Field)).reshape(-1, len(Field))

    @cached_property
    def scales(self) -> Floats:
        """The value of a cell's features: a long text must not outweigh a short one."""
        return ((self.sizes + 8) ** -0.5).astype(np.float32)

    def reduce(self, operation: np.ufunc, weights: NDArray[Any]) -> Floats:
        """Combine the weights in each cell: one value, or row, for each commit and field."""
        firsts = np.flatnonzero(starts_run(self.cells))
        found = weights.take(self.columns, axis=0).astype(np.float32, copy=False)
        result = np.zeros((self.sizes.size, *weights.shape[1:]), np.float32)
        result[self.cells[firsts]] = operation.reduceat(found, firsts)
        return result.reshape(*self.sizes.shape, *weights.shape[1:])

    def by_field(self, weights: NDArray[Any]) -> Floats:
        """Each field's share of a linear model's scores; `weights` has a column for each output."""
        return self.reduce(np.add, weights) * self.scales[:, :, None]

    def scores(self, weights: NDArray[Any]) -> Floats:
        scores: Floats = self.by_field(weights).sum(axis=1)
        return scores


def bags_of(commits: Sequence[Commit], vocabularies: Sequence[Vocabulary]) -> list[Bag]:
    """Read the commits once, for several heads."""
    keys = np.empty(0, np.uint64)
    parts = [keys]
    for part in extract(commits):
        parts.append(part)
        # Unknown words are dropped as they pile up, so a huge patch takes bounded memory.
        if sum(map(len, parts[1:])) > 1 << 20:
            keys = distinct(np.concatenate(parts))
            parts = [keys[np.any([look_up(known, keys)[1] for known in vocabularies], axis=0)]]
    return Bag.of(distinct(np.concatenate(parts)), vocabularies, len(commits))


def _distinct_ids(keys: Hashes) -> tuple[Hashes, Indices]:
    """The ids in rising order, which is far faster to look up, and each key's place among them."""
    tagged = np.sort(keys << np.uint64(32) | np.arange(len(keys), dtype=np.uint64))
    ids = tagged >> np.uint64(32)
    is_first = starts_run(ids)
    places = np.empty(len(keys), np.intp)
    places[tagged.astype(np.uint32)] = np.cumsum(is_first) - 1
    return ids[is_first], places
