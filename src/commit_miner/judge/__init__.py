"""Typed questions and validated answers, from one of three back ends: `jev`, `chat`, `offline`."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from commit_miner.judge.answers import (
    Answer,
    ChoiceAnswer,
    Model,
    NoulAnswer,
    Reply,
    ScoreAnswer,
)
from commit_miner.judge.bill import Bill
from commit_miner.judge.errors import JudgeError, Kind
from commit_miner.judge.keys import find_key, key_file, require_key
from commit_miner.judge.questions import (
    MAX_LEVELS,
    MAX_OPTIONS,
    Choice,
    Noul,
    Question,
    Score,
    Text,
)

__all__ = [
    "MAX_LEVELS",
    "MAX_OPTIONS",
    "Answer",
    "Bill",
    "Choice",
    "ChoiceAnswer",
    "Judge",
    "JudgeError",
    "Kind",
    "Model",
    "Noul",
    "NoulAnswer",
    "Question",
    "Reply",
    "Score",
    "ScoreAnswer",
    "Text",
    "find_key",
    "key_file",
    "require_key",
]


class Judge(Protocol):
    """Answers questions about a state. Every expected failure is a `JudgeError`."""

    @property
    def model(self) -> str:
        """The model that is asked unless a call names another. It may be an alias."""

    async def ask(
        self, state: Text, questions: Mapping[str, Question], *, model: str | None = None
    ) -> Reply: ...

    async def models(self) -> Sequence[Model]: ...

    async def aclose(self) -> None: ...
