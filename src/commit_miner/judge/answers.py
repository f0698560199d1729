"""Answers, and the checks that one from outside must pass. `wire` gives the API's own form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from commit_miner.judge.bill import Bill
from commit_miner.judge.questions import Choice, Noul, Question, Score, Text

# The API rounds to two decimals, so sums and maxima hold only so far.
_ROUNDING = 0.005
_SLACK = 1e-6


@dataclass(frozen=True, slots=True)
class NoulAnswer:
    noul: float
    """The probability of yes."""

    def wire(self) -> dict[str, Any]:
        return {"type": "noul", "noul": self.noul}


@dataclass(frozen=True, slots=True)
class ChoiceAnswer:
    choice: str
    confidence: float
    probabilities: Mapping[str, float]

    @classmethod
    def of(cls, probabilities: Mapping[str, float]) -> "ChoiceAnswer":
        """The likeliest option. Confidence is 0 when all are equally likely."""
        choice, even = max(probabilities, key=probabilities.__getitem__), 1 / len(probabilities)
        return cls(choice, max(0.0, (probabilities[choice] - even) / (1 - even)), probabilities)

    def wire(self) -> dict[str, Any]:
        return {
            "type": "choice",
            "choice": self.choice,
            "confidence": self.confidence,
            "probabilities": self.probabilities,
        }


@dataclass(frozen=True, slots=True)
class ScoreAnswer:
    """`probabilities` and `legend` are keyed by level: `"0"`, `"1"` and so on."""

    score: float
    confidence: float
    probabilities: Mapping[str, float]
    legend: Mapping[str, Text]

    @classmethod
    def of(cls, probabilities: Sequence[float], levels: Sequence[Text]) -> "ScoreAnswer":
        """The expected level. Confidence falls as probability lies further from the mode."""
        steps = range(len(levels))
        mode = max(steps, key=probabilities.__getitem__)
        spread = sum(probabilities[i] * abs(i - mode) for i in steps)
        even_spread = sum(abs(i - steps[-1] / 2) for i in steps) / len(steps)
        return cls(
            sum(i * probabilities[i] for i in steps),
            max(0.0, 1 - spread / even_spread),
            {str(i): probabilities[i] for i in steps},
            {str(i): levels[i] for i in steps},
        )

    def wire(self) -> dict[str, Any]:
        return {
            "type": "score",
            "score": self.score,
            "confidence": self.confidence,
            "probabilities": self.probabilities,
            "legend": self.legend,
        }


Answer = NoulAnswer | ChoiceAnswer | ScoreAnswer


@dataclass(frozen=True, slots=True)
class Reply:
    """One answer for each question, of its kind, from the model that `model` names exactly."""

    model: str
    answers: Mapping[str, Answer]
    usage: Bill = field(default_factory=Bill)
    cautions: Mapping[str, str] = field(default_factory=dict)
    """By question id, why an answer must not be acted on. Only the offline judge gives any."""
    uncalibrated: str | None = None
    """Where the probabilities come from, if they were never checked against outcomes."""


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    description: str = ""
    release_date: str = ""


def parse_answer(question: Question, raw: object) -> Answer:
    """Check an answer against its question. `ValueError` says what is wrong with it."""
    match question, raw:
        case Noul(), {"type": "noul", "noul": noul}:
            return NoulAnswer(_number(noul, "noul"))
        case Choice(), {"type": "choice", "choice": str(choice), "confidence": confidence, **rest}:
            spread = _distribution(rest.get("probabilities"), question.options)
            if choice not in spread:
                raise ValueError("chooses an option that was not offered")
            if spread[choice] < max(spread.values()) - 2 * _ROUNDING - _SLACK:
                raise ValueError("chooses an option that is not the likeliest")
            return ChoiceAnswer(choice, _number(confidence, "confidence"), spread)
        case Score(), {"type": "score", "score": score, "confidence": confidence, **rest}:
            legend = {str(i): level for i, level in enumerate(question.levels)}
            spread = _distribution(rest.get("probabilities"), legend)
            score = _number(score, "score", len(legend) - 1)
            expected = sum(i * p for i, p in enumerate(spread.values()))
            if abs(score - expected) > 0.02 + _ROUNDING * (1 + sum(range(len(legend)))):
                raise ValueError("has a score that its probabilities do not give")
            return ScoreAnswer(score, _number(confidence, "confidence"), spread, legend)
    kind = type(question).__name__.lower()
    raise ValueError("is missing" if raw is None else f"is not a whole {kind} answer")


def _number(value: Any, name: str, highest: int = 1) -> float:
    if type(value) not in (float, int) or not 0 <= value <= highest:
        raise ValueError(f"has a {name} that is not a number from 0 to {highest}")
    return float(value)


def _distribution(raw: object, names: Iterable[str]) -> dict[str, float]:
    if not isinstance(raw, dict) or raw.keys() != set(names):
        raise ValueError("has probabilities for other outcomes than were offered")
    spread = {name: _number(raw[name], "probability") for name in names}
    if abs(sum(spread.values()) - 1) > max(0.02, _ROUNDING * len(spread)) + _SLACK:
        raise ValueError("has probabilities that do not add up to 1")
    return spread
