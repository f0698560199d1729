"""A run that sends nothing: the real planner, with every unknown answer taken to be no."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from commit_miner.engines.hosted.asking import Answered
from commit_miner.engines.hosted.cache import ModelCache
from commit_miner.engines.hosted.payload import Payload
from commit_miner.engines.hosted.run import run
from commit_miner.engines.interface import AnswerCache, Job
from commit_miner.engines.jev.asking import JevAsker
from commit_miner.engines.jev.questions import NOTE, SECOND_LOOK
from commit_miner.engines.jev.reading import second_look_growth
from commit_miner.engines.jev.reviewer import JevReviewer, Look
from commit_miner.judge import Noul
from commit_miner.judge.background import Emit
from commit_miner.judge.gate import Priority
from commit_miner.judge.jev.judge import JevJudge
from commit_miner.judge.jev.request import Request
from commit_miner.judge.jev.settings import JevSettings

_SECOND_LOOK_SHARE = 1 / 20
_GUESS = -1.0
"""No real score, so that a guess is known for one wherever it turns up."""


class Planned(NamedTuple):
    tokens: int
    body: Mapping[str, Any] | None
    """None where it depends on answers that Jev has yet to give."""
    chance: float = 1.0


class DryAsker(JevAsker):
    def __init__(self, settings: JevSettings, cache: AnswerCache | None) -> None:
        model_cache = None if cache is None else ModelCache(_Scratch(cache), settings)
        super().__init__(JevJudge(settings), model_cache)
        self.model = (model_cache.last_model if model_cache else None) or settings.model

    async def plan(self, job: Job, emit: Emit[Planned]) -> None:
        self.emit = emit
        await run(_Guesser(job, self), lambda _: emit([]))

    async def send(
        self, state: Mapping[str, Any], questions: Mapping[str, Noul], priority: Priority
    ) -> Answered:
        settings = self.client.settings
        parts = Request.of(settings.model, state, questions).partition(settings)
        is_final = "coverage" in state.get("commit", ())
        await self.emit([Planned(part.tokens, None if is_final else part.body) for part in parts])
        return Answered(self.model, dict.fromkeys(questions, _GUESS))


class _Guesser(JevReviewer):
    """Counts a share of a second look for each commit whose first is unknown."""

    def __init__(self, job: Job, asker: DryAsker) -> None:
        super().__init__(job, asker)
        self._emit = asker.emit

    async def conclude(self, payload: Payload, first: Look) -> Look:
        if first.answered.answers["security_fix"] != _GUESS:
            return await super().conclude(payload, first)
        if not payload.is_clean_merge:
            context = " " * second_look_growth(payload, self.capacity)
            request = Request.of("", [NOTE, first.subject, context], SECOND_LOOK.about("commit"))
            await self._emit([Planned(request.tokens, None, _SECOND_LOOK_SHARE)])
        return first


class _Scratch:
    """Reads the real cache and never writes to it."""

    def __init__(self, cache: AnswerCache) -> None:
        self._cache = cache
        self._written: dict[bytes, Mapping[str, float]] = {}

    def get(self, key: bytes) -> Mapping[str, float] | None:
        return self._written.get(key) or self._cache.get(key)

    def put(self, key: bytes, answers: Mapping[str, float]) -> None:
        self._written[key] = _guesses(tuple(answers)) if _GUESS in answers.values() else answers


@lru_cache
def _guesses(ids: tuple[str, ...]) -> Mapping[str, float]:
    """Shared, so that a dry run of a long history takes little memory."""
    return dict.fromkeys(ids, _GUESS)
