"""Running a fleet's tasks on an existing Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any, TypeVar

from commit_miner.engines.interface import Engine
from commit_miner.errors import MinerError
from commit_miner.scanning.fleet.tasks import Task

AnyTask = TypeVar("AnyTask", bound=Task)
Result = TypeVar("Result")

_PATIENCE_SECONDS = 30


def check_cluster(address: str | None, engine: Engine) -> None:
    """One that cannot be reached must leave no empty scan."""
    if address and not engine.sends_code:
        Cluster(address).close()


class Cluster:
    """Dask reruns the tasks of a worker that dies, and hands over each result once."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise MinerError(
                "--scheduler needs Dask", "Install commit-miner with its extra `cluster`."
            ) from None
        self._dask: Any = distributed
        self._homes: dict[str, str] = {}
        try:
            self._client = self._dask.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise MinerError(
                f"No Dask scheduler answers at {address}", "Start one with `dask scheduler`."
            ) from None

    def close(self) -> None:
        self._client.close()

    def spread(
        self, function: Callable[[AnyTask], Iterable[Result]], tasks: Iterable[AnyTask]
    ) -> Generator[Result | None, None, None]:
        """Yield results as they finish, and None each second that none does."""
        waiting, running, idle = iter(tasks), set[Any](), 0
        try:
            while True:
                threads = sum(self._client.nthreads().values())
                room = max(2 * threads, 1) - len(running)
                running |= {self._submit(function, task) for task in islice(waiting, max(room, 0))}
                if not running:
                    return
                if (idle := 0 if threads else idle + 1) > _PATIENCE_SECONDS:
                    raise MinerError("The cluster has no workers", "Start some with `dask worker`.")
                if not (done := self._first_finished(running)):
                    yield None
                for future in done:
                    running.remove(future)
                    name, self._homes[name], results = future.result()
                    yield from results
        except (OSError, CancelledError, ImportError, self._dask.KilledWorker) as error:
            raise MinerError(
                f"The cluster failed: {error}", "Check its logs, and that it has commit-miner."
            ) from None

    def _submit(self, function: Callable[[AnyTask], Iterable[Result]], task: AnyTask) -> Any:
        # The worker that last had this repository has a clone of it already.
        home = self._homes.get(task.source.name)
        near = {"workers": [home], "allow_other_workers": True} if home else {}
        return self._client.submit(_on_worker, function, _Opaque(task), pure=False, **near)

    def _first_finished(self, running: set[Any]) -> set[Any]:
        try:
            with self._client.as_current():
                return set(self._dask.wait(running, 1, return_when="FIRST_COMPLETED").done)
        except TimeoutError:
            return set()


class _Opaque:
    """Keeps Dask from taking a task apart in search of futures, or logging its URL."""

    def __init__(self, task: Any) -> None:
        self.task = task


def _on_worker(
    function: Callable[[Any], Iterable[Result]], wrapped: _Opaque
) -> tuple[str, str, list[Result]]:
    from distributed import get_worker

    return wrapped.task.source.name, get_worker().address, list(function(wrapped.task))
