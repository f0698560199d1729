"""The Jev engine."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from commit_miner.engines.hosted.engine import HostedEngine
from commit_miner.engines.interface import AnswerCache, Forecast, Job
from commit_miner.engines.jev.asking import JevAsker
from commit_miner.engines.jev.dry_run import DryAsker, Planned
from commit_miner.engines.jev.reviewer import CUTOFFS, JevReviewer
from commit_miner.judge import require_key
from commit_miner.judge.background import stream
from commit_miner.judge.jev.judge import JevJudge
from commit_miner.judge.jev.settings import JevSettings

_SECONDS_A_CALL, _SECONDS_A_TOKEN = 0.25, 6e-6


class JevEngine(HostedEngine[JevSettings]):
    """Whatever is not given here comes from the environment. Only `review` needs a key."""

    categories = frozenset(CUTOFFS)
    costs_money = True

    def __init__(
        self,
        *,
        workers: int | None = None,
        cache: AnswerCache | None = None,
        max_cost: float | None = None,
    ) -> None:
        # A scan can wait longer than a person who asks one question.
        settings = JevSettings.from_env(timeout=60, retries=6)
        super().__init__(settings.but(workers=workers, max_cost=max_cost), cache)
        self.description = f"Jev ({settings.model}): code is sent to {settings.root}"

    def check(self) -> None:
        require_key()

    def forecast(self, job: Job) -> Forecast:
        """What `review` would take, if one commit in twenty needs a second look."""
        asker, requests, tokens = DryAsker(self.settings, self._cache), 0.0, 0.0
        for planned in _plan(asker, job):
            requests += planned.chance
            tokens += planned.chance * planned.tokens
        price = self.settings.expected_price(asker.model)
        busy = requests * _SECONDS_A_CALL + tokens * _SECONDS_A_TOKEN
        seconds = self._seconds(requests, tokens, busy)
        usd = price.of(tokens) if price else None
        return Forecast(round(requests), round(tokens), usd, seconds, asker.cache_hits)

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        """The exact bodies that `review` would send, except those that depend on its answers.

        A final review repeats sections given here. A second look adds surrounding lines.
        """
        plan = _plan(DryAsker(self.settings, self._cache), job)
        return (planned.body for planned in plan if planned.body)

    def _reviewer(self, job: Job) -> JevReviewer:
        judge = JevJudge(self.settings, self._budget)
        return JevReviewer(job, JevAsker(judge, self._model_cache()))


def _plan(asker: DryAsker, job: Job) -> Iterator[Planned]:
    batches: Generator[list[Planned], None, None] = stream(partial(asker.plan, job))
    with closing(batches):
        for batch in batches:
            yield from batch
