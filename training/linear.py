"""Linear models of one target, fitted for all folds at once: column N never sees fold N."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from commit_miner.engines.embedded.features import Floats
from training.corpus import FOLDS
from training.matrices import narrowed

_BATCH = 256


def by_fold(weights: np.ndarray, folds: np.ndarray) -> Floats:
    """Each row's weight in each fold's model."""
    return (weights[:, None] * (folds[:, None] != np.arange(FOLDS))).astype(np.float32)


def logistic(rows: sparse.csr_matrix, target: Floats, weights: Floats, epochs: int = 3) -> Floats:
    """By AdaGrad, stopped early. Features that tell much by themselves learn faster."""
    scales = 0.3 + 1.2 * np.abs(_log_ratios(rows, target, weights))
    chance = np.random.default_rng(0)
    used = chance.permutation(np.flatnonzero(weights.any(axis=1)))
    batches = [(b, *narrowed(rows[b])) for b in np.array_split(used, len(used) // _BATCH + 1)]
    order = np.concatenate([chance.permutation(len(batches)) for _ in range(epochs)])
    table, bias = np.zeros((rows.shape[1], FOLDS), np.float32), np.full(FOLDS, -2, np.float32)
    squares = np.ones_like(table)
    for step, index in enumerate(order):
        batch, columns, values = batches[index]
        part, left = table.take(columns, axis=0), 1 - step / len(order)
        errors = (expit(values @ part + bias) - target[batch, None]) * weights[batch]
        scale = scales.take(columns, axis=0)
        slopes = values.T @ errors * scale
        squares[columns] = total = squares.take(columns, axis=0) + slopes * slopes
        table[columns] = part - 0.5 * left * scale * slopes / np.sqrt(total)
        bias -= left * errors.mean(axis=0)
    return table


def _log_ratios(rows: sparse.csr_matrix, target: Floats, weights: Floats) -> Floats:
    """How far each feature alone moves the log odds, as in Wang and Manning's NBSVM."""
    present, mean = rows.sign().T, (target @ weights + 1) / (weights.sum(axis=0) + 2)
    shares = (present @ (target[:, None] * weights) + 8 * mean) / (present @ weights + 8)
    return logit(shares) - logit(mean)


def ridge(rows: sparse.csr_matrix, target: Floats, weights: Floats, penalty: float = 3) -> Floats:
    """By a few steps of preconditioned conjugate gradients."""
    residual = rows.T @ (weights * (target[:, None] - target @ weights / weights.sum(axis=0)))
    diagonal = rows.power(2).T @ weights + penalty
    table, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in range(14):
        image = rows.T @ (weights * (rows @ direction)) + penalty * direction
        length = size / ((direction * image).sum(axis=0) + 1e-12)
        table += length * direction
        residual -= length * image
        before, size = size, (residual**2 / diagonal).sum(axis=0)
        direction = residual / diagonal + size / (before + 1e-12) * direction
    return table
