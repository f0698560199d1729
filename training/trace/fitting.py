"""Weights under which the right candidate wins its own list."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from commit_miner.trace.ranking import Evidence


class Choice(NamedTuple):
    candidates: Sequence[Evidence]
    right: Collection[int]
    """Any of these may win. When there are none, "none of them" should."""
    weight: float = 1.0


def fit(choices: Sequence[Choice], penalty: float, prior: Mapping[str, float]) -> dict[str, float]:
    """A conditional logit. `penalty` pulls each weight towards its `prior`, or else to zero."""
    lists = [[*choice.candidates, {"none": 1.0}] for choice in choices]
    names = sorted({*prior, *(name for rows in lists for row in rows for name in row)})
    table = np.array(
        [[row.get(name, 0) for name in names] for rows in lists for row in rows], float
    )
    starts = np.cumsum([0, *map(len, lists)])[:-1]
    owner = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    is_right = np.zeros(len(table))
    for start, choice in zip(starts, choices, strict=True):
        is_right[[start + at for at in choice.right or [len(choice.candidates)]]] = 1
    weight = np.array([choice.weight for choice in choices])
    centre = np.array([prior.get(name, 0) for name in names])
    pull = penalty * np.array([name != "none" for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        strength = table @ weights
        odds = np.exp(strength - np.maximum.reduceat(strength, starts)[owner]) + 1e-300
        total, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * is_right, starts)
        slope = (odds / total[owner] - odds * is_right / right[owner]) * weight[owner]
        gap = weights - centre
        return weight @ np.log(total / right) + pull @ gap**2 / 2, table.T @ slope + pull * gap

    best = minimize(loss, centre, jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 3) for name, value in zip(names, best, strict=True)}
