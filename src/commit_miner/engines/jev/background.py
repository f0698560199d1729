"""Running asynchronous work behind a plain generator."""

import asyncio
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_HEARTBEAT_SECONDS = 0.1
_MOST_WAITING = 64


def in_background(
    work: Callable[[Callable[[Sequence[T]], Awaitable[None]]], Coroutine[Any, Any, None]],
) -> Generator[list[T], None, None]:
    """Yield what `work` emits, and an empty list now and then. Closing this cancels it.

    It has its own thread, so that replies are read on time while the caller is busy. A caller
    that stops reading soon stops the work, and so the spending.
    """
    emitted = queue.SimpleQueue[Sequence[T] | None]()
    is_closing = threading.Event()
    errors: list[BaseException] = []

    async def emit(items: Sequence[T]) -> None:
        while emitted.qsize() >= _MOST_WAITING and not is_closing.is_set():
            await asyncio.sleep(0.005)
        emitted.put(items)

    async def supervise() -> None:
        task = asyncio.create_task(work(emit))
        while not task.done() and not is_closing.is_set():
            await asyncio.wait([task], timeout=0.02)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    def serve() -> None:
        try:
            asyncio.run(supervise())
        except BaseException as error:
            errors.append(error)
        finally:
            emitted.put(None)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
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
        thread.join()
    if errors:
        raise errors[0]
