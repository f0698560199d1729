"""A pool of worker processes that is safe to start inside an untrusted checkout.

`multiprocessing` either forks, which is unsafe beside threads, or imports the caller's main
module with the working directory on the path, where a scanned repository could plant a module.
"""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import IO, Any, TypeVar, cast

from commit_miner.errors import MinerError

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    function: Callable[[Task], Result], tasks: Iterable[Task], processes: int
) -> Generator[Result | None, None, None]:
    """Yield `function(task)` for each task as it finishes, and None each second that none does."""
    waiting = iter(tasks)
    if not (first := list(islice(waiting, 2 * processes))):
        return
    workers = [_Worker() for _ in first[:processes]]
    idle = queue.SimpleQueue[_Worker]()
    for worker in workers:
        idle.put(worker)

    def call(task: Task) -> Result:
        worker = idle.get()
        try:
            return cast("Result", worker.call(function, task))
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(processes)
    try:
        running = {pool.submit(call, task) for task in first}
        while running:
            done, running = wait(running, 1, FIRST_COMPLETED)
            if not done:
                yield None
            running |= {pool.submit(call, task) for task in islice(waiting, len(done))}
            for future in sorted(done, key=lambda future: future.exception() is not None):
                yield future.result()
                del future  # It holds its result, which must not outlive the caller's use of it.
            done.clear()
    finally:
        for worker in workers:
            worker.kill()
        pool.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            start_new_session=True,  # Ctrl+C is the parent's to handle.
        )
        self._tasks, self._results = cast(
            "tuple[IO[bytes], ...]", (self.process.stdin, self.process.stdout)
        )

    def call(self, function: Callable[[Any], object], task: object) -> object:
        try:
            _send(self._tasks, (function, task))
            result = pickle.load(self._results)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise MinerError("A worker process died", "Check free memory, then resume.") from None
        if isinstance(result, MinerError):
            raise result
        return result

    def kill(self) -> None:
        """Its Git processes go too, where the system has process groups."""
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()

    def close(self) -> None:
        with suppress(OSError):
            self._tasks.close()
        self._results.close()
        self.process.wait()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """Answer tasks until the parent closes the pipes, or dies."""
    gc.set_threshold(100_000)  # Records hold no cycles, so frequent collection only costs time.
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, task = pickle.load(sys.stdin.buffer)
            try:
                result = function(task)
            except MinerError as error:
                result = error
            _send(sys.stdout.buffer, result)
    os._exit(0)


if __name__ == "__main__":
    _serve()
