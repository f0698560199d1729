"""All of an engine that does not depend on what its host is asked."""

from collections.abc import Generator, Sequence
from functools import partial
from math import inf
from typing import Any, Generic, TypeVar

from commit_miner.engines.hosted.asking import Asker
from commit_miner.engines.hosted.cache import ModelCache
from commit_miner.engines.hosted.run import Reviewer, run
from commit_miner.engines.interface import AnswerCache, Job
from commit_miner.judge.background import stream
from commit_miner.judge.budget import Budget
from commit_miner.judge.settings import Settings
from commit_miner.review.records import Review
from commit_miner.review.usage import ModelUsage, Usage

S = TypeVar("S", bound=Settings)


class HostedEngine(Generic[S]):
    """The cost cap holds over all of its reviews together. Run one review at a time."""

    sends_code = True
    needs_whole_scan = False

    def __init__(self, settings: S, cache: AnswerCache | None) -> None:
        self.settings = settings
        self._cache = cache
        self._budget = Budget(settings)
        self._asker: Asker[Any] | None = None
        self._earlier_hits = 0

    @property
    def usage(self) -> Usage:
        models = (
            ModelUsage(
                model,
                requests,
                bill.input_tokens,
                bill.output_tokens,
                bill.cost,
                price.input if (price := self.settings.price(model)) else None,
            )
            for model, (requests, bill) in self._budget.by_model.items()
        )
        hits = self._asker.cache_hits if self._asker else 0
        return Usage(tuple(models), self._earlier_hits + hits, self._budget.most_spent)

    @property
    def activity(self) -> str:
        if not self._asker:
            return ""
        client = self._asker.client
        states = [f"{client.gate.active} of {client.gate.limit} calls active"]
        if client.retrying:
            states.append(f"{client.retrying} to retry")
        if (pause := client.gate.pause_left) >= 1:
            states.append(f"host asks for {pause:.0f} s of rest")
        return ", ".join(states)

    def check(self) -> None:
        raise NotImplementedError

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        if not job.shas:
            return
        self.check()
        reviewer = self._reviewer(job)
        self._earlier_hits, self._asker = self.usage.cache_hits, reviewer.asker
        self._budget.save = job.save_usage
        yield from stream(partial(run, reviewer))

    def _reviewer(self, job: Job) -> Reviewer:
        raise NotImplementedError

    def _model_cache(self) -> ModelCache | None:
        return None if self._cache is None else ModelCache(self._cache, self.settings)

    def _seconds(self, requests: float, tokens: float, busy: float) -> float:
        """How long calls take that would be `busy` for so many seconds one after another."""
        return max(
            busy / min(self.settings.workers, max(1, requests)),
            requests / (self.settings.requests_per_second or inf),
            tokens / (self.settings.tokens_per_second or inf),
        )
