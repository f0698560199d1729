"""Commits as sparse rows over the features that a head knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from commit_miner.engines.embedded.features import (
    HASH_BITS,
    Field,
    Floats,
    distinct,
    extract,
    starts_run,
)
from commit_miner.engines.embedded.tokens import Hashes, Indices
from commit_miner.history import Commit

Vocabulary = NDArray[np.uint32]
"""Feature ids in rising order. A feature's column is its place here."""
Arrays = dict[str, NDArray[Any]]

_BUCKET_BITS = 13
_ROWS_PER_LANE = 256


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

    @cached_property
    def sizes(self) -> Indices:
        """How many features each commit has in each field."""
        return np.bincount(self.cells, minlength=self.count * len(Field)).reshape(-1, len(Field))

    @cached_property
    def scales(self) -> Floats:
        """The value of a cell's features: a long text must not outweigh a short one."""
        return ((self.sizes + 8) ** -0.5).astype(np.float32)

    def reduce(
        self, operation: np.ufunc, weights: NDArray[Any], width: int | None = None
    ) -> Floats:
        """Combine the first `width` weights of each cell's features, by commit and field."""
        found = weights.take(self.columns, axis=0)[:, :width]
        result = np.zeros((self.sizes.size, found.shape[1]), np.float32)
        if operation is np.add and found.dtype == np.int8 and found.shape[1] % 4 == 0:
            combined = _add_bytes(found, self._firsts)
        else:
            combined = operation.reduceat(found.astype(np.float32, copy=False), self._firsts)
        result[self.cells[self._firsts]] = combined
        return result.reshape(*self.sizes.shape, found.shape[1])

    def by_field(self, weights: NDArray[Any]) -> Floats:
        """Each field's share of a linear model's scores; `weights` has a column for each output."""
        return self.reduce(np.add, weights) * self.scales[:, :, None]

    def scores(self, weights: NDArray[Any]) -> Floats:
        scores: Floats = self.by_field(weights).sum(axis=1)
        return scores

    @cached_property
    def _firsts(self) -> Indices:
        return np.flatnonzero(starts_run(self.cells))


class Lexicon:
    """Several heads' vocabularies as one, so that each feature is looked up once."""

    def __init__(self, *vocabularies: Vocabulary) -> None:
        # No id is as large as the last, so every search ends.
        self._ids = distinct(np.concatenate([*vocabularies, np.array([2**32 - 1], np.uint32)]))
        sizes = np.bincount(self._ids >> _BUCKET_BITS)
        self._buckets = (np.cumsum(sizes) - sizes).astype(np.int32)
        self._columns = np.full((len(self._ids), len(vocabularies)), -1, np.int32)
        for columns, vocabulary in zip(self._columns.T, vocabularies, strict=True):
            columns[self._find(vocabulary)[0]] = np.arange(len(vocabulary))

    def read(self, commits: Sequence[Commit]) -> Iterator[Bag]:
        """The commits as a bag for each vocabulary."""
        parts = [np.empty(0, np.uint64)]
        for part in extract(commits):
            parts.append(part)
            # Unknown words are dropped as they pile up, so a huge patch takes bounded memory.
            if sum(map(len, parts[1:])) > 1 << 20:
                keys = distinct(np.concatenate(parts))
                parts = [keys[self._find(keys)[1]]]
        return self.bags(distinct(np.concatenate(parts)), len(commits))

    def bags(self, keys: Hashes, count: int) -> Iterator[Bag]:
        """`keys` are distinct and sorted."""
        places, is_known = self._find(keys)
        known = np.flatnonzero(is_known)
        places, tops = places.take(known), (keys.take(known) >> np.uint64(HASH_BITS)).view(np.intp)
        cells = (tops >> 4) * len(Field) + (tops & 15)
        for found in self._columns.take(places, axis=0).T:
            kept = np.flatnonzero(found >= 0)
            yield Bag(count, cells.take(kept), found[kept].astype(np.intp))

    def _find(self, keys: Hashes | Vocabulary) -> tuple[Indices, NDArray[np.bool]]:
        """Like `look_up`. Ids are hashes, so each is within a few steps of its bucket's start."""
        ids = keys.astype(np.uint32)
        places = self._buckets.take(ids >> _BUCKET_BITS).astype(np.intp)
        behind = np.flatnonzero(self._ids.take(places) < ids)
        while len(behind):
            places[behind] = moved = places.take(behind) + 1
            behind = behind.compress(self._ids.take(moved) < ids.take(behind))
        return places, self._ids.take(places) == ids


def _add_bytes(rows: NDArray[np.int8], firsts: Indices) -> NDArray[np.int64]:
    """`np.add.reduceat`, four columns at a time: each has 16 bits of a 64-bit word."""
    is_cut = np.zeros(len(rows), np.bool)
    is_cut[firsts] = is_cut[::_ROWS_PER_LANE] = True
    cuts = np.flatnonzero(is_cut)
    unsigned = (rows.view(np.uint8) ^ 128).astype(np.uint16)
    sums = np.add.reduceat(unsigned.view(np.uint64), cuts).view(np.uint16)
    signed = sums - 128 * np.diff(cuts, append=len(rows))[:, None]
    totals: NDArray[np.int64] = np.add.reduceat(signed, np.searchsorted(cuts, firsts))
    return totals
