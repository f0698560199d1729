"""One engine ranks every commit, and a second reviews the likeliest security fixes."""

import heapq
import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from commit_miner.engines.combining import Blend, combine, unconfirmed
from commit_miner.engines.interface import Engine, Forecast, Job
from commit_miner.errors import MinerError
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage


class Share(NamedTuple):
    """Which commits go to the second stage. The likeliest always does."""

    most: float
    ruled_out: float | None = None
    """If given, `most` is an upper bound, and a first score under this keeps a commit back."""

    def places(self, commits: int) -> int:
        exact = round(self.most * commits, 6)
        return math.ceil(exact) if self.ruled_out is None else max(1, math.floor(exact))

    def __str__(self) -> str:
        return f"{'its top' if self.ruled_out is None else 'at most'} {self.most * 100:g}%"


class CascadeEngine:
    needs_whole_scan = True

    def __init__(self, first: Engine, second: Engine, share: Share, blend: Blend) -> None:
        self._first, self._second, self._share, self._blend = first, second, share, blend
        self.sends_code = first.sends_code or second.sends_code
        self.costs_money = first.costs_money or second.costs_money

    @property
    def description(self) -> str:
        return f"the local engine, then for {self._share} {self._second.description}"

    @property
    def categories(self) -> frozenset[str]:
        return self._first.categories | self._second.categories

    @property
    def usage(self) -> Usage:
        return self._second.usage

    @property
    def activity(self) -> str:
        return self._second.activity

    def check(self) -> None:
        self._first.check()
        self._second.check()

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        """A commit that the second stage does not answer keeps its first review, as `partial`."""
        if not job.shas:
            return
        self.check()
        waiting = yield from self._rank(job)
        try:
            with closing(self._second.review(replace(job, shas=list(waiting)))) as batches:
                for batch in batches:
                    yield [combine(waiting.pop(one.sha), one, self._blend) for one in batch]
        except MinerError as error:
            yield [unconfirmed(first, f"{error}.") for first in waiting.values()]
            raise

    def forecast(self, job: Job) -> Forecast:
        return self._second.forecast(self._top(job))

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        return self._second.requests(self._top(job))

    def _rank(self, job: Job) -> Generator[Sequence[Review], None, dict[str, Review]]:
        """Yield each first review once it is out of the share, and return the rest, best first.

        Finished commits are ranked again, so that a resumed scan picks what a clean one does.
        """
        everything, wanted = [*job.shas, *job.finished], set(job.shas)
        places, floor = self._share.places(len(everything)), self._share.ruled_out or 0
        top: list[tuple[float, str, Review]] = []
        with closing(self._first.review(replace(job, shas=everything, save_usage=None))) as batches:
            for batch in batches:
                settled = []
                for review in batch:
                    if review.security is None or review.is_clean_merge:
                        settled.append(review)
                        continue
                    heapq.heappush(top, (review.security, review.sha, review))
                    while len(top) > places or (len(top) > 1 and top[0][0] < floor):
                        settled.append(heapq.heappop(top)[2])
                yield [review for review in settled if review.sha in wanted]
        return {sha: review for _, sha, review in sorted(top, reverse=True) if sha in wanted}

    def _top(self, job: Job) -> Job:
        ranking = self._rank(replace(job, explain=False))
        try:
            while True:
                next(ranking)
        except StopIteration as end:
            return replace(job, shas=list(end.value))
