"""The Jev engine."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from commit_miner.engines.interface import AnswerCache, Forecast, Job
from commit_miner.engines.jev.asking import Asker
from commit_miner.engines.jev.background import in_background
from commit_miner.engines.jev.cache import ModelCache
from commit_miner.engines.jev.dry_run import DryRun, Planned
from commit_miner.engines.jev.reviewer import CUTOFFS, Reviewer
from commit_miner.engines.jev.run import run
from commit_miner.judge import require_key
from commit_miner.judge.budget import Budget
from commit_miner.judge.hosted import HostedJudge
from commit_miner.judge.settings import Settings
from commit_miner.review.records import Review
from commit_miner.review.usage import ModelUsage, Usage


class JevEngine:
    """Whatever is not given here comes from the environment. Only `review` needs a key.

    `max_cost` holds over all of the engine's reviews together. Run one review at a time.
    """

    categories = frozenset(CUTOFFS)
    sends_code = costs_money = True
    needs_whole_scan = False

    def __init__(
        self,
        *,
        workers: int | None = None,
        cache: AnswerCache | None = None,
        max_cost: float | None = None,
    ) -> None:
        # A scan can wait longer than a person who asks one question.
        self.settings = Settings.from_env(timeout=60, retries=6).but(
            workers=workers, max_cost=max_cost
        )
        self.description = f"Jev ({self.settings.model}): code is sent to {self.settings.root}"
        self._cache = cache
        self._budget = Budget(self.settings)
        self._asker: Asker | None = None
        self._earlier_hits = 0

    @property
    def usage(self) -> Usage:
        models = (
            ModelUsage(
                model,
                spend.requests,
                spend.tokens.input_tokens,
                spend.tokens.output_tokens,
                spend.tokens.cost,
                self._budget.price(model),
            )
            for model, spend in self._budget.by_model.items()
        )
        hits = self._asker.cache_hits if self._asker else 0
        return Usage(tuple(models), self._earlier_hits + hits)

    @property
    def activity(self) -> str:
        """What the calls are doing just now, for a progress line."""
        if not self._asker:
            return ""
        judge = self._asker.judge
        states = [f"{judge.gate.active} of {judge.gate.limit} calls active"]
        if judge.retrying:
            states.append(f"{judge.retrying} to retry")
        if (pause := judge.gate.pause_left) >= 1:
            states.append(f"host asks for {pause:.0f} s of rest")
        return ", ".join(states)

    def check(self) -> None:
        require_key()

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        if not job.shas:
            return
        self.check()
        model_cache = None if self._cache is None else ModelCache(self._cache, self.settings)
        self._earlier_hits = self.usage.cache_hits
        self._asker = asker = Asker(HostedJudge(self.settings, self._budget), model_cache)
        yield from in_background(partial(run, job, asker, Reviewer(job, asker)))

    def forecast(self, job: Job) -> Forecast:
        """What `review` would take, if one commit in twenty needs a second look."""
        dry_run, requests, tokens = DryRun(self.settings, self._cache), 0.0, 0.0
        for planned in _plan(dry_run, job):
            requests += planned.chance
            tokens += planned.chance * planned.tokens
        return dry_run.forecast(requests, tokens)

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        """The exact bodies that `review` would send, except those that depend on its answers.

        A final review repeats sections given here. A second look adds surrounding lines.
        """
        plan = _plan(DryRun(self.settings, self._cache), job)
        return (planned.body for planned in plan if planned.body)


def _plan(dry_run: DryRun, job: Job) -> Iterator[Planned]:
    batches: Generator[list[Planned], None, None] = in_background(partial(dry_run.plan, job))
    with closing(batches):
        for batch in batches:
            yield from batch
