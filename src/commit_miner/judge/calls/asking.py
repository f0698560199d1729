"""Judgments as coroutines: check the input, ask once, and say what to make of the answer."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from commit_miner.judge import (
    Noul,
    Question,
    Reply,
    Score,
    Text,
)
from commit_miner.judge.calls.inputs import check_text, choice_with_none
from commit_miner.judge.calls.judges import Judges, Progress
from commit_miner.judge.calls.results import (
    ActionThresholds,
    Check,
    Classification,
    Rating,
    YesNoThresholds,
    advice,
)
from commit_miner.judge.errors import invalid
from commit_miner.judge.settings import number_from_env


def limit(name: str, default: int) -> int:
    return int(number_from_env(name, 1) or default)


def milliseconds_since(start: float) -> int:
    return round((time.perf_counter() - start) * 1000)


async def _unreported(done: float, total: float | None, message: str) -> None:
    pass


@dataclass(frozen=True)
class Judgments:
    judges: Judges = field(default_factory=Judges)
    max_chars: int = field(default_factory=lambda: limit("JEV_MAX_STATE_CHARS", 200_000))
    progress: Progress = _unreported
    """Hears how the offline judge's first download is going."""

    async def classify(
        self,
        state: Text,
        question: Text,
        options: Mapping[str, Text | None],
        *,
        add_none: bool,
        thresholds: ActionThresholds,
        model: str | None,
    ) -> Classification:
        choice, none = choice_with_none(question, options, add_none=add_none)
        fields = await self._ask_one(state, "classify", choice, thresholds, model, none)
        return Classification(none_option=none, **fields)

    async def score(
        self,
        state: Text,
        question: Text,
        levels: Sequence[Text],
        *,
        thresholds: ActionThresholds,
        model: str | None,
    ) -> Rating:
        scale = Score(question, levels)
        return Rating(**await self._ask_one(state, "rating", scale, thresholds, model))

    async def check(
        self, state: Text, noul: Noul, *, thresholds: YesNoThresholds, model: str | None
    ) -> Check:
        fields = await self._ask_one(state, "check", noul, thresholds, model)
        return Check(fields.pop("noul"), **fields)

    async def ask(
        self, state: Text, questions: Mapping[str, Question], model: str | None
    ) -> tuple[Reply, int]:
        """The reply, and the milliseconds it took. The questions must have been checked."""
        check_text(state, "state", self.max_chars)
        judge = await self.judges.ready(model, self.progress)
        start = time.perf_counter()
        return await self.judges.ask(judge, state, questions, model), milliseconds_since(start)

    def check_question(self, question: Question) -> None:
        check_text(question.instructions, "question", self.max_chars)
        if not question.instructions or str(question.instructions).isspace():
            raise invalid("The question is empty", "State it in full.")
        criteria = question.wire().get("criteria", ())
        check_text(criteria, "The list of options, levels or meanings", self.max_chars)

    async def _ask_one(
        self,
        state: Text,
        id_: str,
        question: Question,
        thresholds: ActionThresholds | YesNoThresholds,
        model: str | None,
        none_option: str | None = None,
    ) -> dict[str, Any]:
        """The fields of its result."""
        self.check_question(question)
        reply, latency = await self.ask(state, {id_: question}, model)
        answer, caution = reply.answers[id_], reply.cautions.get(id_)
        return {
            **{name: value for name, value in answer.wire().items() if name != "type"},
            **advice(answer, caution, thresholds, none_option),
            "thresholds": thresholds,
            "caution": caution,
            "uncalibrated": reply.uncalibrated,
            "model": reply.model,
            "usage": reply.usage,
            "latency_ms": latency,
        }
