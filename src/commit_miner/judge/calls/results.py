"""What a judgment returns, and the thresholds that turn a probability into advice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from commit_miner.judge import Tokens
from commit_miner.judge.errors import invalid

Action = Literal["act", "review", "abstain"]
Verdict = Literal["yes", "no", "uncertain"]


@dataclass(frozen=True)
class Gate:
    """From confidence to action. An answer with a caution is never acted on."""

    act_above: float = 0.8
    review_above: float = 0.5

    def __post_init__(self) -> None:
        _check_order(self, "review_above", "act_above")

    def action(self, confidence: float, caution: str | None) -> Action:
        if confidence >= self.act_above and not caution:
            return "act"
        return "review" if confidence >= self.review_above else "abstain"


@dataclass(frozen=True)
class Bounds:
    """From the probability of yes to a verdict. An answer with a caution is uncertain."""

    yes_at_or_above: float = 0.7
    no_at_or_below: float = 0.3

    def __post_init__(self) -> None:
        _check_order(self, "no_at_or_below", "yes_at_or_above")

    def verdict(self, probability: float, caution: str | None) -> Verdict:
        if caution or self.no_at_or_below < probability < self.yes_at_or_above:
            return "uncertain"
        return "yes" if probability >= self.yes_at_or_above else "no"


@dataclass(frozen=True, kw_only=True)
class Judgment:
    caution: str | None = None
    """Why the local judge is not to be trusted on this input."""
    model: str
    usage: Tokens
    latency_ms: int


@dataclass(frozen=True)
class Classification(Judgment):
    choice: str
    confidence: float
    probabilities: Mapping[str, float]
    none_option: str | None
    no_match: bool
    """The choice is `none_option`, so `act` means "be sure that nothing fits"."""
    action: Action
    thresholds: Gate


@dataclass(frozen=True)
class Rating(Judgment):
    score: float
    """The expected level, counted from 0."""
    confidence: float
    probabilities: Mapping[str, float]
    legend: Mapping[str, Any]
    action: Action
    thresholds: Gate


@dataclass(frozen=True)
class Check(Judgment):
    probability_yes: float
    verdict: Verdict
    thresholds: Bounds


def to_json(result: Judgment | Tokens | Gate | Bounds) -> dict[str, Any]:
    """A result as the tools and commands print it: an unknown cost or no caution is left out."""
    names = sorted(result.__dataclass_fields__, key=Judgment.__dataclass_fields__.__contains__)
    return {
        name: to_json(value) if isinstance(value, Tokens | Gate | Bounds) else value
        for name in names
        if (value := getattr(result, name)) is not None or name == "none_option"
    }


def _check_order(thresholds: Gate | Bounds, lower: str, upper: str) -> None:
    low, high = getattr(thresholds, lower), getattr(thresholds, upper)
    if not 0 <= low <= high <= 1:
        raise invalid(
            f"{lower} is {low} and {upper} is {high}",
            f"Keep 0 <= {lower} <= {upper} <= 1; one left out keeps its default.",
        )
