"""Having an engine judge commits while other work goes on."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import Event

from commit_miner.review.engine import Engine, Job
from commit_miner.review.records import Review

Progress = Callable[[int, int, str], None]
"""Called with the number of commits done, their total, and a remark."""


def silent(*_: object) -> None:
    pass


class Reviewing:
    def __init__(self, engine: Engine, job: Job, pool: ThreadPoolExecutor) -> None:
        self.done: dict[str, Review] = {}
        self.stop = Event()
        self._total = len(job.shas)
        self._work: Future[None] = pool.submit(self._run, engine, job)

    def finish(self, progress: Progress) -> dict[str, Review]:
        while not wait([self._work], timeout=0.2).done:
            progress(len(self.done), self._total, "judging")
        self._work.result()
        return self.done

    def _run(self, engine: Engine, job: Job) -> None:
        with closing(engine.review(job)) as batches:
            for batch in batches:
                self.done.update({r.sha: replace(r, evidence=(), files=()) for r in batch})
                if self.stop.is_set():
                    return


@contextmanager
def reviewing(engine: Engine, job: Job) -> Iterator[Reviewing]:
    """The engine works in the background, and stops when the block ends."""
    with ThreadPoolExecutor(1) as pool:
        work = Reviewing(engine, job, pool)
        try:
            yield work
        finally:
            work.stop.set()
