"""One engine ranks every commit, and a second reviews the likeliest security fixes."""

import heapq
import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from commit_miner.engines.interface import Engine, Forecast, Job
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage


class CascadeEngine:
    needs_whole_scan = True

    def __init__(self, first: Engine, second: Engine, share: float) -> None:
        self._first, self._second, self._share = first, second, share
        self.sends_code = first.sends_code or second.sends_code
        self.costs_money = first.costs_money or second.costs_money

    @property
    def description(self) -> str:
        second = self._second.description
        return f"the local engine, then for its top {self._share * 100:g}% {second}"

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
        if job.shas:
            self.check()
            top = yield from self._rank(job)
            yield from self._second.review(top)

    def forecast(self, job: Job) -> Forecast:
        return self._second.forecast(self._top(job))

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        return self._second.requests(self._top(job))

    def _rank(self, job: Job) -> Generator[Sequence[Review], None, Job]:
        """Yield each first review once it is out of the top share, and return that share.

        Finished commits are ranked again, so that a resumed scan picks what a clean one does.
        """
        everything, wanted = [*job.shas, *job.finished], set(job.shas)
        places = math.ceil(round(self._share * len(everything), 6))
        top: list[tuple[float, str, Review]] = []
        with closing(self._first.review(replace(job, shas=everything))) as batches:
            for batch in batches:
                settled = []
                for review in batch:
                    if not review.is_reviewed or review.is_clean_merge:
                        settled.append(review)
                        continue
                    heapq.heappush(top, (review.probabilities["security_fix"], review.sha, review))
                    if len(top) > places:
                        settled.append(heapq.heappop(top)[2])
                yield [review for review in settled if review.sha in wanted]
        best_first = (sha for _, sha, _ in sorted(top, reverse=True))
        return replace(job, shas=[sha for sha in best_first if sha in wanted])

    def _top(self, job: Job) -> Job:
        ranking = self._rank(job)
        try:
            while True:
                next(ranking)
        except StopIteration as end:
            top: Job = end.value
            return top
