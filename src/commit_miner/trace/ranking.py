"""From each candidate's evidence to a probability, under fitted weights."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

Evidence = Mapping[str, float]
WEIGHTS = Path(__file__).with_name("weights")


@cache
def weights(name: str) -> Evidence:
    """A table that `training.trace.find` or `training.trace.origin` wrote."""
    loaded: Evidence = json.loads((WEIGHTS / f"{name}.json").read_bytes())
    return loaded


def strength(evidence: Evidence, weighting: Evidence) -> float:
    return sum(weighting[name] * value for name, value in evidence.items())


def shares(candidates: Sequence[Evidence], weighting: Evidence) -> list[float]:
    """Each candidate's probability. What they leave of 1 is the chance that none is right."""
    strengths = [*(strength(evidence, weighting) for evidence in candidates), weighting["none"]]
    best = max(strengths)
    odds = [math.exp(value - best) for value in strengths]
    total = sum(odds)
    return [value / total for value in odds[:-1]]
