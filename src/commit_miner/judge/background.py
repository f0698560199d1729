"""Running asynchronous work from plain code, on one event loop in a thread of its own.

That keeps connections open between calls, reads replies while the caller is busy, and works
where the caller has a loop already, as in a notebook.
"""

import asyncio
import os
import queue
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
Emit = Callable[[Sequence[T]], Awaitable[None]]

_HEARTBEAT_SECONDS = 0.1
_MOST_WAITING = 64
_starting = threading.Lock()


def wait(work: Coroutine[Any, Any, T]) -> T:
    """The result of `work`. An interrupt cancels it."""
    future = asyncio.run_coroutine_threadsafe(work, _loop())
    try:
        return future.result()
    finally:
        future.cancel()


def stream(work: Callable[[Emit[T]], Coroutine[Any, Any, None]]) -> Generator[list[T], None, None]:
    """Yield what `work` emits, and an empty list now and then.

    A caller that stops reading soon pauses the work, and so the spending. Closing this cancels
    the work and waits for it to end.
    """
    emitted = queue.SimpleQueue[Sequence[T] | None]()
    is_closing = threading.Event()

    async def emit(items: Sequence[T]) -> None:
        while emitted.qsize() >= _MOST_WAITING and not is_closing.is_set():
            await asyncio.sleep(0.005)
        emitted.put(items)

    async def supervise() -> None:
        task = asyncio.create_task(work(emit))
        task.add_done_callback(lambda _: emitted.put(None))
        while not task.done() and not is_closing.is_set():
            await asyncio.wait([task], timeout=0.02)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    ended = asyncio.run_coroutine_threadsafe(supervise(), _loop())
    try:
        is_over = False
        while not is_over:
            arrived = []
            with suppress(queue.Empty):
                arrived = [emitted.get(timeout=_HEARTBEAT_SECONDS)]
                arrived += [emitted.get() for _ in range(emitted.qsize())]
            is_over = any(items is None for items in arrived)
            yield [item for items in arrived for item in items or ()]
    finally:
        is_closing.set()
        if not sys.is_finalizing():  # By then the loop's thread has stopped.
            ended.exception()
    ended.result()


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _loop_of(os.getpid())


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="judge", daemon=True).start()
    return loop
