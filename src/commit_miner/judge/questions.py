"""The three kinds of question. One that no judge could answer cannot be built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from commit_miner.judge.errors import invalid

Text = str | Mapping[str, Any] | Sequence[Any]
"""A string, or a JSON object or array."""

MAX_OPTIONS = 255
MAX_LEVELS = 10


@dataclass(frozen=True, slots=True)
class Noul:
    """A yes-or-no question. `yes` and `no` may say what each answer means."""

    instructions: Text
    yes: Text | None = None
    no: Text | None = None

    def wire(self) -> dict[str, Any]:
        question: dict[str, Any] = {"type": "noul", "instructions": self.instructions}
        if self.yes is not None or self.no is not None:
            question["criteria"] = {"true": self.yes, "false": self.no}
        return question


@dataclass(frozen=True, slots=True)
class Choice:
    """Pick one of `options`, which maps each name to its description, if it has one."""

    instructions: Text
    options: Mapping[str, Text | None]

    def __post_init__(self) -> None:
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            raise invalid(
                f"A choice takes 2 to {MAX_OPTIONS} options, not {len(self.options)}",
                "Ask a yes-or-no question about one option; choose among many in two rounds.",
            )

    def wire(self) -> dict[str, Any]:
        return {"type": "choice", "instructions": self.instructions, "criteria": self.options}


@dataclass(frozen=True, slots=True)
class Score:
    """Place the state on a scale. `levels` run from lowest to highest, numbered from 0."""

    instructions: Text
    levels: Sequence[Text]

    def __post_init__(self) -> None:
        if not 2 <= len(self.levels) <= MAX_LEVELS:
            raise invalid(
                f"A score takes 2 to {MAX_LEVELS} levels, not {len(self.levels)}",
                "List the levels from lowest to highest, merging any that are close.",
            )
        if any(level is None for level in self.levels):
            raise invalid("A score level is null", "Describe every level in words.")

    def wire(self) -> dict[str, Any]:
        return {"type": "score", "instructions": self.instructions, "criteria": self.levels}


Question = Noul | Choice | Score
