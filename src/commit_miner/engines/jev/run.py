"""One pass over a job: commits are read ahead of the gate, and reviews handed on as they end."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

from commit_miner.engines.interface import Job
from commit_miner.engines.jev.asking import Asker
from commit_miner.engines.jev.payload import Payload
from commit_miner.engines.jev.reading import read_payloads
from commit_miner.engines.jev.reviewer import Reviewer
from commit_miner.judge import JudgeError
from commit_miner.judge.request import size_of
from commit_miner.review.records import Review

Emit = Callable[[Sequence[Review]], Awaitable[None]]

_COMMITS_PER_SHARED_REQUEST = 8
_FRAMING_BYTES = 150
_TASKS_PER_WORKER = 6
_MOST_BYTES_HELD = 64 << 20
_GRACE_SECONDS = 2


async def run(job: Job, asker: Asker, reviewer: Reviewer, emit: Emit) -> None:
    """Raises whatever stopped the run, once every review that could finish has been emitted."""
    tasks: dict[asyncio.Task[None], int] = {}
    most_tasks = _TASKS_PER_WORKER * asker.judge.settings.workers

    async def review(payloads: Sequence[Payload]) -> None:
        await emit(await reviewer.review(payloads))

    async def wait_for_one() -> None:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            del tasks[task]
            task.result()

    try:
        async with aclosing(_requests_worth(job, reviewer.capacity)) as groups:
            async for group in groups:
                if group[0].commit.is_missing:
                    await emit([Review.of(group[0].commit)])
                    continue
                tasks[asyncio.create_task(review(group))] = sum(one.code_bytes for one in group)
                while len(tasks) >= most_tasks or sum(tasks.values()) > _MOST_BYTES_HELD:
                    await wait_for_one()
                if asker.stopped_by:
                    break
        while tasks:
            await wait_for_one()
    finally:
        if tasks:
            # Calls in flight are billed whatever happens, so give their answers time to be kept.
            asker.stop(JudgeError("cancelled", "The scan was stopped"))
            await asyncio.wait(tasks, timeout=_GRACE_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        await asker.judge.aclose()
    if asker.stopped_by:
        raise asker.stopped_by


async def _requests_worth(job: Job, capacity: int) -> AsyncGenerator[list[Payload], None]:
    """Each commit with content on its own, and those with only metadata a few at a time."""
    shared, room = list[Payload](), capacity
    reader, groups = ThreadPoolExecutor(1), read_payloads(job, capacity)
    try:
        while group := await asyncio.wrap_future(reader.submit(next, groups, [])):
            for payload in group:
                size = size_of([payload.message, payload.others]) + _FRAMING_BYTES
                if payload.has_content or payload.commit.is_missing or size > capacity // 2:
                    yield [payload]
                    continue
                if size > room or len(shared) == _COMMITS_PER_SHARED_REQUEST:
                    yield shared
                    shared, room = [], capacity
                shared.append(payload)
                room -= size
        if shared:
            yield shared
    finally:
        reader.submit(groups.close)  # In its own thread, after any read that is under way.
        reader.shutdown(wait=False)
