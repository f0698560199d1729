"""One pass over a job: commits are read ahead of the gate, and reviews handed on as they end."""

import asyncio
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, Protocol

from commit_miner.engines.hosted.asking import Asker
from commit_miner.engines.hosted.payload import Payload
from commit_miner.judge import JudgeError
from commit_miner.judge.background import Emit
from commit_miner.review.records import Review

_GROUPS_AT_ONCE = 6
_TASKS_PER_WORKER = 6
_MOST_BYTES_HELD = 64 << 20
_GRACE_SECONDS = 2


class Reviewer(Protocol):
    @property
    def asker(self) -> Asker[Any]: ...

    def groups(self) -> Generator[list[Payload], None, None]:
        """The job's commits, as they share requests. One that is missing comes alone."""

    async def review(self, payloads: Sequence[Payload]) -> list[Review]:
        """If the run stops, some of the group get no review."""


async def run(reviewer: Reviewer, emit: Emit[Review]) -> None:
    """Raises whatever stopped the run, once every review that could finish has been emitted."""
    asker, tasks = reviewer.asker, dict[asyncio.Task[None], int]()
    most_tasks = _TASKS_PER_WORKER * asker.client.settings.workers

    async def review(payloads: Sequence[Payload]) -> None:
        await emit(await reviewer.review(payloads))

    async def wait_for_one() -> None:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            del tasks[task]
            task.result()

    reader, groups = ThreadPoolExecutor(1), reviewer.groups()
    try:
        while not asker.stopped_by and (
            ready := await asyncio.wrap_future(reader.submit(_take, groups))
        ):
            for group in ready:
                if group[0].commit.is_missing:
                    await emit([Review.of(group[0].commit)])
                    continue
                tasks[asyncio.create_task(review(group))] = sum(one.code_bytes for one in group)
                while len(tasks) >= most_tasks or sum(tasks.values()) > _MOST_BYTES_HELD:
                    await wait_for_one()
        while tasks:
            await wait_for_one()
    finally:
        reader.submit(groups.close)  # In its own thread, after any read that is under way.
        reader.shutdown(wait=False)
        if tasks:
            # Calls in flight are billed whatever happens, so give their answers time to be kept.
            asker.stop(JudgeError("cancelled", "The scan was stopped"))
            await asyncio.wait(tasks, timeout=_GRACE_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await asker.client.aclose()
    if asker.stopped_by:
        raise asker.stopped_by


def _take(groups: Iterator[list[Payload]]) -> list[list[Payload]]:
    """A few at once, so that small commits can overtake a large one."""
    taken, size = [], 0
    for group in islice(groups, _GROUPS_AT_ONCE):
        taken.append(group)
        if (size := size + sum(one.code_bytes for one in group)) > _MOST_BYTES_HELD // 8:
            break
    return taken
