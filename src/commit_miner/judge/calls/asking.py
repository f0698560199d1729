"""Judgments as coroutines: check the input, ask once, and gate the answer."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from commit_miner.judge import (
    ChoiceAnswer,
    Noul,
    NoulAnswer,
    Question,
    Reply,
    Score,
    ScoreAnswer,
    Text,
)
from commit_miner.judge.calls.inputs import check_text, choice_with_none
from commit_miner.judge.calls.judges import Judges, Progress
from commit_miner.judge.calls.results import Bounds, Check, Classification, Gate, Rating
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
    """Hears how the local judge's first download is going."""

    async def classify(
        self,
        state: Text,
        question: Text,
        options: Mapping[str, Text | None],
        *,
        add_none: bool,
        gate: Gate,
        model: str | None,
    ) -> Classification:
        choice, none = choice_with_none(question, options, add_none=add_none)
        answer, meta = await self._ask_one(state, "classify", choice, model)
        chosen = cast(ChoiceAnswer, answer)
        return Classification(
            chosen.choice,
            chosen.confidence,
            chosen.probabilities,
            none,
            chosen.choice == none,
            gate.action(chosen.confidence, meta["caution"]),
            gate,
            **meta,
        )

    async def score(
        self, state: Text, question: Text, levels: Sequence[Text], *, gate: Gate, model: str | None
    ) -> Rating:
        answer, meta = await self._ask_one(state, "rating", Score(question, levels), model)
        rated = cast(ScoreAnswer, answer)
        action = gate.action(rated.confidence, meta["caution"])
        return Rating(
            rated.score, rated.confidence, rated.probabilities, rated.legend, action, gate, **meta
        )

    async def check(self, state: Text, noul: Noul, *, bounds: Bounds, model: str | None) -> Check:
        answer, meta = await self._ask_one(state, "check", noul, model)
        probability = cast(NoulAnswer, answer).noul
        return Check(probability, bounds.verdict(probability, meta["caution"]), bounds, **meta)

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
        self, state: Text, id_: str, question: Question, model: str | None
    ) -> tuple[object, dict[str, Any]]:
        self.check_question(question)
        reply, latency = await self.ask(state, {id_: question}, model)
        meta = {"model": reply.model, "usage": reply.usage, "latency_ms": latency}
        return reply.answers[id_], {"caution": reply.cautions.get(id_), **meta}
