"""Softmax models that learn from labels which allow several classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Arrays
from commit_miner.engines.embedded.changes import softmax
from commit_miner.engines.embedded.features import Floats
from training.matrices import narrowed

_BATCH = 256
_WIDTH = 96


class Linear(NamedTuple):
    weights: Floats
    bias: Floats


class _Batch(NamedTuple):
    """Some rows of one fold, over only the columns that they use."""

    fold: int
    rows: np.ndarray
    columns: np.ndarray
    values: sparse.csr_matrix


def cross_fit(
    words: sparse.csr_matrix,
    allowed: Floats,
    weights: Floats,
    folds: np.ndarray,
    *,
    rate: float,
    epochs: int = 2,
    doubt: float = 0,
) -> tuple[Linear, Floats]:
    """A linear model of all rows, and each row's scores from a model that lacked its fold."""
    batches = _batches(words, np.flatnonzero(weights), folds)

    def fit(chosen: Sequence[_Batch]) -> Linear:
        chance = np.random.default_rng(0)
        order = np.concatenate([chance.permutation(len(chosen)) for _ in range(epochs)])
        table = np.zeros((words.shape[1], allowed.shape[1]), np.float32)
        bias, squares = np.zeros_like(table[0]), np.full(len(table), 2, np.float32)
        for step, index in enumerate(order):
            _, rows, columns, values = chosen[index]
            part, left = table.take(columns, axis=0), 1 - step / len(order)
            errors = _errors(values @ part + bias, allowed[rows], doubt if step > 40 else 0)
            errors *= weights[rows, None]
            slopes = values.T @ errors
            squares[columns] += np.einsum("ij,ij->i", slopes, slopes)  # AdaGrad, by feature.
            table[columns] = part - slopes * (rate * left / np.sqrt(squares[columns]))[:, None]
            bias -= 0.3 * left * errors.mean(axis=0)
        return Linear(table, bias)

    scores = np.zeros_like(allowed)
    for fold in np.unique(folds):
        model = fit([batch for batch in batches if batch.fold != fold])
        scores[folds == fold] = words[folds == fold] @ model.weights + model.bias
    return fit(batches), scores


def fit_network(inputs: Floats, allowed: Floats, weights: Floats) -> Arrays:
    """One hidden layer, by Adam with dropout on the inputs."""
    chance, rows = np.random.default_rng(0), np.flatnonzero(weights)
    mean, spread = inputs[rows].mean(axis=0), inputs[rows].std(axis=0) + 0.1
    inputs = (inputs - mean) / spread
    first = chance.normal(0, inputs.shape[1] ** -0.5, (inputs.shape[1], _WIDTH)).astype(np.float32)
    second = chance.normal(0, 0.02, (_WIDTH, allowed.shape[1])).astype(np.float32)
    parts = [first, np.zeros_like(first[0]), second, np.zeros_like(second[0])]
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parts]
    batches = [batch for _ in range(5) for batch in _shuffled(rows, chance)]
    for step, batch in enumerate(batches, 1):
        seen = inputs[batch] * (chance.random((len(batch), len(first)), np.float32) > 0.15) / 0.85
        hidden = np.maximum(seen @ first + parts[1], 0)
        errors = _errors(hidden @ second + parts[3], allowed[batch], 0) * weights[batch, None]
        behind = errors @ second.T * (hidden > 0)
        slopes = (seen.T @ behind, behind.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))
        rate = 0.004 * (1 - step / len(batches))
        for part, slope, (drift, square) in zip(parts, slopes, moments, strict=True):
            drift += 0.1 * (slope - drift)
            square += 0.01 * (slope * slope - square)
            part -= rate * (drift / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + 0.1 * part)
    return {
        "hidden": first / spread[:, None],
        "hidden_bias": parts[1] - mean / spread @ first,
        "output": second,
        "output_bias": parts[3],
    }


def _errors(scores: Floats, allowed: Floats, doubt: float) -> Floats:
    """The slope of -log(doubt + P(any allowed class)): doubt lets a wrong label go."""
    probabilities = softmax(scores)
    fitting = (probabilities + 1e-9) * allowed
    total = fitting.sum(axis=1, keepdims=True)
    return (probabilities * total - fitting) / (total + doubt)


def _shuffled(rows: np.ndarray, chance: np.random.Generator) -> list[np.ndarray]:
    return np.array_split(chance.permutation(rows), max(len(rows) // _BATCH, 1))


def _batches(words: sparse.csr_matrix, rows: np.ndarray, folds: np.ndarray) -> list[_Batch]:
    chance, batches = np.random.default_rng(0), []
    for fold in np.unique(folds[rows]):
        for batch in _shuffled(rows[folds[rows] == fold], chance):
            batches.append(_Batch(fold, batch, *narrowed(words[batch])))
    return batches
