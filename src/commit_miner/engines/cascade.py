"""The embedded engine ranks every commit, and Jev reviews the likeliest security fixes."""

import heapq
import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from commit_miner.engines.interface import Engine, Job
from commit_miner.engines.jev.engine import Forecast, JevEngine
from commit_miner.judge import require_key
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage


class CascadeEngine:
    def __init__(self, local: Engine, jev: JevEngine, share: float) -> None:
        self._local, self._jev, self._share = local, jev, share

    @property
    def description(self) -> str:
        return f"the local engine, then for its top {self._share * 100:g}% {self._jev.description}"

    @property
    def categories(self) -> frozenset[str]:
        return self._local.categories | self._jev.categories

    @property
    def usage(self) -> Usage:
        return self._jev.usage

    @property
    def activity(self) -> str:
        return self._jev.activity

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        if job.shas:
            require_key()
            top = yield from self._rank(job)
            yield from self._jev.review(top)

    def forecast(self, job: Job) -> Forecast:
        return self._jev.forecast(self._top(job))

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        return self._jev.requests(self._top(job))

    def _rank(self, job: Job) -> Generator[Sequence[Review], None, Job]:
        """Yield each local review once it is out of the top share, and return that share.

        Finished commits are ranked again, so that a resumed scan picks what a clean one does.
        """
        everything, wanted = [*job.shas, *job.finished], set(job.shas)
        places = math.ceil(round(self._share * len(everything), 6))
        top: list[tuple[float, str, Review]] = []
        with closing(self._local.review(replace(job, shas=everything))) as batches:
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
