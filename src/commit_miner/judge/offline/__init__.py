"""The judge that needs no key: two small models on the CPU. Nothing is sent anywhere."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from commit_miner.judge import JudgeError, Model, Question, Reply, Text

if TYPE_CHECKING:
    from commit_miner.judge.offline.answering import Answerer

MODEL = "local/deberta-v3-base-zeroshot-v2.0+all-MiniLM-L6-v2"
_PROGRESS_SECONDS = 0.25


class OfflineJudge:
    """Building one costs nothing: the models are fetched and loaded when first needed."""

    model = MODEL

    def __init__(self, patience: float = math.inf) -> None:
        """A call waits `patience` seconds for the models, then fails with a retryable error."""
        self._patience = patience
        self._loading: Future[Answerer] | None = None
        self._downloaded: tuple[int, int] | None = None
        # One call at a time has every core, and memory stays that of one call.
        self._worker = ThreadPoolExecutor(1, "offline-judge")

    async def load(
        self, progress: Callable[[float, float, str], Awaitable[None]] | None = None
    ) -> "Answerer":
        """A download goes on if this call is cancelled, and a failed one is tried afresh."""
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self._loading = Future()
            self._loading.set_running_or_notify_cancel()
            threading.Thread(target=self._load, args=[self._loading], daemon=True).start()
        if (loading := self._loading).done():
            return loading.result()
        loaded, deadline = asyncio.wrap_future(loading), time.monotonic() + self._patience
        try:
            while not (await asyncio.wait([loaded], timeout=_PROGRESS_SECONDS))[0]:
                if time.monotonic() > deadline:
                    raise self._not_ready()
                if progress and self._downloaded:
                    held, total = self._downloaded
                    said = f"Downloading the offline judge, once: {total // 10**6} MB"
                    await progress(held / (total + 1), 1, said)
            return loaded.result()
        finally:
            loaded.cancel()

    async def ask(
        self, state: Text, questions: Mapping[str, Question], *, model: str | None = None
    ) -> Reply:
        answerer, is_over = await self.load(), threading.Event()

        def checkpoint() -> None:
            if is_over.is_set():
                raise CancelledError

        try:
            work = self._worker.submit(answerer.answer, state, questions, checkpoint)
            return Reply(MODEL, *await asyncio.wrap_future(work))
        finally:
            is_over.set()

    async def models(self) -> Sequence[Model]:
        about = "Runs on this machine with no key. English only, and weaker than Jev."
        return [Model(MODEL, about)]

    async def aclose(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _not_ready(self) -> JudgeError:
        held, total = (size // 10**6 for size in self._downloaded or (0, 0))
        doing = f"downloading its models: {held} of {total} MB" if held < total else "getting ready"
        return JudgeError(
            "timeout",
            f"The offline judge is still {doing}",
            "That goes on in the background, and happens once: call again shortly.",
        )

    def _load(self, loading: "Future[Answerer]") -> None:
        def advance(held: int, total: int) -> None:
            if self._downloaded is None:
                logging.getLogger(__name__).warning("Fetching the offline judge's models, once.")
            self._downloaded = held, total

        try:
            from commit_miner.judge.offline import files

            files.require_runtime()
            files.obtain(advance)
            from commit_miner.judge.offline.answering import Answerer

            loading.set_result(Answerer())
        except OSError as error:
            hint = "Check free space and permissions, or set JEV_LOCAL_MODELS to another folder."
            message = f"Cannot keep the offline judge's models: {error}"
            loading.set_exception(JudgeError("configuration", message, hint))
        except Exception as error:
            loading.set_exception(error)
