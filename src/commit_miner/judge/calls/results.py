"""What a judgment returns, and the thresholds that turn a probability into advice."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from commit_miner.judge import Answer, Bill, ChoiceAnswer, NoulAnswer, ScoreAnswer
from commit_miner.judge.errors import invalid

Action = Literal["act", "review", "abstain"]
YesNo = Literal["yes", "no", "uncertain"]


@dataclass(frozen=True)
class ActionThresholds:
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
class YesNoThresholds:
    """From the probability of yes to a verdict. An answer with a caution is uncertain."""

    yes_at_or_above: float = 0.7
    no_at_or_below: float = 0.3

    def __post_init__(self) -> None:
        _check_order(self, "no_at_or_below", "yes_at_or_above")

    def verdict(self, probability: float, caution: str | None) -> YesNo:
        if caution or self.no_at_or_below < probability < self.yes_at_or_above:
            return "uncertain"
        return "yes" if probability >= self.yes_at_or_above else "no"


@dataclass(frozen=True, kw_only=True)
class Judgment:
    caution: str | None = None
    """Why the offline judge is not to be trusted on this input."""
    uncalibrated: str | None = None
    """Set when a language model answered: its confidence may be far too high."""
    model: str
    usage: Bill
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
    thresholds: ActionThresholds


@dataclass(frozen=True)
class Rating(Judgment):
    score: float
    """The expected level, counted from 0."""
    confidence: float
    probabilities: Mapping[str, float]
    legend: Mapping[str, Any]
    action: Action
    thresholds: ActionThresholds


@dataclass(frozen=True)
class Check(Judgment):
    probability_yes: float
    verdict: YesNo
    thresholds: YesNoThresholds


def advice(
    answer: Answer,
    caution: str | None,
    thresholds: ActionThresholds | YesNoThresholds,
    none_option: str | None = None,
) -> dict[str, Any]:
    """The fields that tell a caller what to make of an answer."""
    match answer, thresholds:
        case NoulAnswer() as noul, YesNoThresholds() as yes_no:
            return {"verdict": yes_no.verdict(noul.noul, caution)}
        case ChoiceAnswer() as chosen, ActionThresholds() as acting:
            action = acting.action(chosen.confidence, caution)
            return {"action": action, "no_match": chosen.choice == none_option}
        case ScoreAnswer() as rated, ActionThresholds() as acting:
            return {"action": acting.action(rated.confidence, caution)}
    raise TypeError(f"{thresholds} do not apply to {answer}")


def to_json(result: Judgment | Bill | ActionThresholds | YesNoThresholds) -> dict[str, Any]:
    """A result as the tools and commands print it: an unknown cost or no caution is left out."""
    names = sorted(result.__dataclass_fields__, key=Judgment.__dataclass_fields__.__contains__)
    return {
        name: to_json(value)
        if isinstance(value, Bill | ActionThresholds | YesNoThresholds)
        else value
        for name in names
        if (value := getattr(result, name)) is not None or name == "none_option"
    }


def _check_order(thresholds: ActionThresholds | YesNoThresholds, lower: str, upper: str) -> None:
    low, high = getattr(thresholds, lower), getattr(thresholds, upper)
    if not 0 <= low <= high <= 1:
        raise invalid(
            f"{lower} is {low} and {upper} is {high}",
            f"Keep 0 <= {lower} <= {upper} <= 1; one left out keeps its default.",
        )
