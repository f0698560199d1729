"""A pool of worker processes that is safe to start inside an untrusted checkout.

`multiprocessing` either forks, which is unsafe beside threads, or imports the caller's main
module with the working directory on the path, where a scanned repository could plant a module.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from commit_miner.errors import MachineError, MinerError
from commit_miner.tuning import KEEP_MEMORY, ONE_THREAD, collect_seldom

Task = TypeVar("Task")
Result = TypeVar("Result")

_END = ...


def spread(
    function: Callable[[Task], Iterable[Result]], tasks: Iterable[Task], processes: int
) -> Generator[Result | None, None, None]:
    """Yield all that `function` yields for each task, and None each second that nothing comes."""
    waiting = iter(tasks)
    workers, running = list[_Worker](), dict[Future[Any], _Worker]()
    pool = ThreadPoolExecutor(processes)
    try:
        for task in islice(waiting, processes):
            workers.append(worker := _Worker())
            running[pool.submit(worker.begin, function, task)] = worker
        while running:
            done = wait(running, 1, FIRST_COMPLETED).done
            if not done:
                yield None
            while done:  # Failures go last, so that no finished result is lost.
                done.remove(future := min(done, key=lambda f: f.exception() is not None))
                worker = running.pop(future)
                if future.result() is not _END:
                    running[pool.submit(worker.receive)] = worker
                    yield future.result()
                    continue
                for task in islice(waiting, 1):
                    running[pool.submit(worker.begin, function, task)] = worker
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
            env=os.environ | ONE_THREAD | KEEP_MEMORY,
            # Ctrl+C is the parent's to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._tasks, self._results = cast(
            "tuple[IO[bytes], ...]", (self.process.stdin, self.process.stdout)
        )

    def begin(self, function: Callable[[Any], object], task: object) -> object:
        with suppress(OSError):  # If it died, that shows when nothing comes back.
            _send(self._tasks, (function, task))
        return self.receive()

    def receive(self) -> object:
        try:
            result = pickle.load(self._results)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise MachineError("A worker process died", "Check free memory.") from None
        if isinstance(result, MinerError):
            raise result
        return result

    def kill(self) -> None:
        """Its Git processes go too, where the system has process groups."""
        if sys.platform != "win32":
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
    collect_seldom()
    tasks = SimpleQueue[tuple[Callable[[Any], Iterable[Any]], Any]]()
    threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
    with _ending():
        while True:
            function, task = tasks.get()
            try:
                for result in function(task):
                    _send(sys.stdout.buffer, result)
                    del result  # It may be huge.
                _send(sys.stdout.buffer, _END)
            except MinerError as error:
                _send(sys.stdout.buffer, error)


def _listen(tasks: SimpleQueue[Any]) -> None:
    """In a thread of its own, it sees the parent go even while a task is stuck."""
    with _ending():
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))


@contextmanager
def _ending() -> Iterator[None]:
    try:
        yield
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass
    except Exception:
        traceback.print_exc()
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)  # Its Git processes go too.
    os._exit(0)


if __name__ == "__main__":
    _serve()
