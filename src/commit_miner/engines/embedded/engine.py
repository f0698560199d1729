"""The embedded engine: the model in the wheel, run over batches of commits on every core."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from commit_miner.engines.embedded.card import judged_categories, model_name
from commit_miner.engines.interface import Forecast, Job
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage
from commit_miner.tuning import cores
from commit_miner.workers import spread

_SMALLEST_TASK, _LARGEST_TASK = 250, 4000
_REVIEWS_PER_BATCH = 500


class EmbeddedEngine:
    usage = Usage()
    activity = ""
    sends_code = costs_money = needs_whole_scan = False

    def __init__(self, processes: int | None = None) -> None:
        self._processes = cores(processes)

    @property
    def description(self) -> str:
        return f"the local engine ({model_name()}): no code leaves this machine"

    @property
    def categories(self) -> frozenset[str]:
        return judged_categories()

    def check(self) -> None:
        pass

    def forecast(self, job: Job) -> Forecast:
        return Forecast()

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        return iter(())

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        processes = min(self._processes, len(job.shas) // _SMALLEST_TASK)
        if processes < 2 or job.in_hand:
            yield from _review(job)
            return
        with closing(spread(_review, _tasks(job, processes), processes)) as batches:
            yield from (batch or () for batch in batches)


def _tasks(job: Job, processes: int) -> Iterator[Job]:
    """Long runs keep Git's caches warm, and short ones at the end let all cores finish together."""
    start = 0
    while (left := len(job.shas) - start) > 0:
        size = min(max(left // (2 * processes), _SMALLEST_TASK), _LARGEST_TASK)
        yield replace(job, shas=job.shas[start : start + size], finished=())
        start += size


def _review(job: Job) -> Iterator[list[Review]]:
    # Only a process that judges pays for NumPy and the weights.
    from commit_miner.engines.embedded.reviewer import review_commits

    with closing(job.read()) as commits:
        reviews = review_commits(commits, job.rules, job.threshold, explain=job.explain)
        yield from iter(lambda: list(islice(reviews, _REVIEWS_PER_BATCH)), [])
