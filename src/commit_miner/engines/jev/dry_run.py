"""A run that sends nothing: the real planner, with every unknown answer taken to be no."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from commit_miner.engines.interface import AnswerCache, Forecast, Job
from commit_miner.engines.jev.asking import Answered, Asker
from commit_miner.engines.jev.cache import ModelCache
from commit_miner.engines.jev.payload import Payload
from commit_miner.engines.jev.questions import NOTE, SECOND_LOOK
from commit_miner.engines.jev.reading import second_look_growth
from commit_miner.engines.jev.reviewer import Look, Reviewer
from commit_miner.engines.jev.run import run
from commit_miner.judge import Noul
from commit_miner.judge.gate import Priority
from commit_miner.judge.hosted import HostedJudge
from commit_miner.judge.request import Request
from commit_miner.judge.settings import Settings

_SECOND_LOOK_SHARE = 1 / 20
_SECONDS_A_CALL, _SECONDS_A_TOKEN = 0.25, 6e-6
_GUESS = -1.0
"""No real score, so that a guess is known for one wherever it turns up."""


class Planned(NamedTuple):
    tokens: int
    body: Mapping[str, Any] | None
    """None where it depends on answers that Jev has yet to give."""
    chance: float = 1.0


class DryRun(Asker):
    def __init__(self, settings: Settings, cache: AnswerCache | None) -> None:
        model_cache = None if cache is None else ModelCache(_Scratch(cache), settings)
        super().__init__(HostedJudge(settings), model_cache)
        self._resolved = model_cache and model_cache.last_model

    async def plan(self, job: Job, emit: Callable[[Sequence[Planned]], Awaitable[None]]) -> None:
        self.emit = emit
        await run(job, self, _Guesser(job, self), lambda _: emit([]))

    async def send(
        self, state: Mapping[str, Any], questions: Mapping[str, Noul], priority: Priority
    ) -> Answered:
        settings = self.judge.settings
        parts = Request.of(settings.model, state, questions).partition(settings)
        is_final = "coverage" in state.get("commit", ())
        await self.emit([Planned(part.tokens, None if is_final else part.body) for part in parts])
        return Answered(self._resolved or settings.model, dict.fromkeys(questions, _GUESS))

    def forecast(self, requests: float, tokens: float) -> Forecast:
        settings, budget = self.judge.settings, self.judge.budget
        price = (
            budget.price(self._resolved) if self._resolved else budget.likely_price(settings.model)
        )
        busy = requests * _SECONDS_A_CALL + tokens * _SECONDS_A_TOKEN
        seconds = max(
            busy / min(settings.workers, max(1, requests)),
            requests / (settings.requests_per_second or inf),
            tokens / (settings.tokens_per_second or inf),
        )
        usd = None if price is None else tokens * price / 1e6
        return Forecast(round(requests), round(tokens), usd, seconds, self.cache_hits)


class _Guesser(Reviewer):
    """Counts a share of a second look for each commit whose first is unknown."""

    def __init__(self, job: Job, dry_run: DryRun) -> None:
        super().__init__(job, dry_run)
        self._dry_run = dry_run

    async def conclude(self, payload: Payload, first: Look) -> Look:
        if first.answered.scores["security_fix"] != _GUESS:
            return await super().conclude(payload, first)
        if not payload.is_clean_merge:
            context = " " * second_look_growth(payload, self.capacity)
            request = Request.of("", [NOTE, first.subject, context], SECOND_LOOK.about("commit"))
            await self._dry_run.emit([Planned(request.tokens, None, _SECOND_LOOK_SHARE)])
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
