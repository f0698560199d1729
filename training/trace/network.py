"""Fitting the network of `find`, so that an advisory's fix wins its own list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from commit_miner.trace.find.scoring import Network

_BATCH = 16
_WITHOUT_FIX = 0.08
"""The weight of each list with its fix taken out, which teaches when nothing is convincing."""


class Example(NamedTuple):
    table: np.ndarray
    """A row for each commit."""
    linked: np.ndarray
    """Which of them the advisory links."""
    same: np.ndarray
    """Which make the same change as one that it links. Any of them may win."""


class Settings(NamedTuple):
    members: int = 4
    width: int = 16
    epochs: int = 12
    rate: float = 0.005
    decay: float = 0.4
    dropout: float = 0.2


def fit(examples: Sequence[Example], names: list[str], settings: Settings) -> Network:
    """The mean of a few networks, which is itself one wider network."""
    rows = np.vstack([example.table for example in examples])
    mean, spread = rows.mean(0), rows.std(0) + 0.15
    scaled = [e._replace(table=((e.table - mean) / spread).astype(np.float32)) for e in examples]
    members = [_fit_one(scaled, settings, seed) for seed in range(settings.members)]
    linears, hiddens, biases, outputs, nones = zip(*members, strict=True)
    linear, hidden = np.mean(linears, 0) / spread, np.hstack(hiddens) / spread[:, None]
    return Network(
        names,
        linear,
        hidden,
        np.hstack(biases) - mean @ hidden,
        np.hstack(outputs) / settings.members,
        float(np.mean(nones) + mean @ linear),
    )


def _fit_one(examples: Sequence[Example], settings: Settings, seed: int) -> list[np.ndarray]:
    """By AdamW, with a rate that falls to zero."""
    dice, size = np.random.default_rng(seed), examples[0].table.shape[1]
    start = (
        np.zeros(size),
        dice.normal(0, 0.5 / np.sqrt(size), (size, settings.width)),
        np.zeros(settings.width),
        dice.normal(0, 0.1, settings.width),
        np.full(1, 4.0),
    )
    weights = [array.astype(np.float32) for array in start]
    moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]
    order = np.concatenate([dice.permutation(len(examples)) for _ in range(settings.epochs)])
    batches = np.array_split(order, len(order) // _BATCH)
    for step, batch in enumerate(batches, 1):
        slopes = _slopes([examples[at] for at in batch], weights, settings.dropout, dice)
        rate = settings.rate * (1 - step / len(batches))
        for array, slope, (first, second) in zip(weights, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            move = first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6)
            array -= rate * (10 * move if array.size == 1 else move + settings.decay * array)
    return weights


def _slopes(
    batch: Sequence[Example], weights: list[np.ndarray], dropout: float, dice: np.random.Generator
) -> list[np.ndarray]:
    linear, hidden, bias, output, none = weights
    sizes = [len(example.table) for example in batch]
    table = np.vstack([example.table for example in batch])
    # Whole lists lose a kind of evidence, as a terse advisory or a silent fix would.
    kept = (dice.random((len(batch), len(linear))) >= dropout) / (1 - dropout)
    table = table * np.repeat(kept.astype(np.float32), sizes, 0)
    active = np.maximum(table @ hidden + bias, 0)
    strengths = np.split(table @ linear + active @ output, np.cumsum(sizes)[:-1])
    each = [_slope(np.append(s, none), e) for s, e in zip(strengths, batch, strict=True)]
    slope = np.concatenate([one[:-1] for one in each]).astype(np.float32)
    inner = slope[:, None] * output * (active > 0)
    for_none = np.array([sum(one[-1] for one in each)])
    return [slope @ table, table.T @ inner, inner.sum(0), slope @ active, for_none]


def _slope(strengths: np.ndarray, example: Example) -> np.ndarray:
    """Of the log loss by each strength. The last one is that of "none of these"."""
    odds = np.exp(strengths.astype(float) - strengths.max()) + 1e-300
    same = np.append(example.same, not example.same.any())
    linked = np.append(example.linked, False) if example.linked.any() else same
    none = np.arange(len(odds)) == len(odds) - 1

    def share(among: np.ndarray) -> np.ndarray:
        return odds * among / (odds @ among)

    slope = odds / odds.sum() - (share(same) + share(linked)) / 2
    return slope + _WITHOUT_FIX * (share(~same | none) - none)
