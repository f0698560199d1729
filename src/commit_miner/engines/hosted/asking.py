"""Getting answers for one run: from the cache if possible, and stopping if the host is at fault."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from commit_miner.engines.hosted.cache import ModelCache
from commit_miner.judge import JudgeError
from commit_miner.judge.client import Client

C = TypeVar("C", bound=Client[Any])
T = TypeVar("T")

_MOST_FAILURES_IN_A_ROW = 16


class Answered(NamedTuple):
    model: str
    answers: Mapping[str, Any]


Outcome = Answered | JudgeError
Call = Callable[[], Awaitable[T]]
Fetch = Callable[[Sequence[bytes]], Awaitable[Mapping[bytes, Outcome]]]


class Asker(Generic[C]):
    def __init__(self, client: C, model_cache: ModelCache | None) -> None:
        self.client = client
        self.cache_hits = 0
        self.stopped_by: JudgeError | None = None
        self._model_cache = model_cache
        self._in_flight: dict[bytes, asyncio.Event] = {}
        self._probing, self._checking = asyncio.Lock(), asyncio.Lock()
        self._failures = 0

    def stop(self, error: JudgeError) -> None:
        self.stopped_by = self.stopped_by or error
        self.client.gate.close(error)

    def has_stopped_the_run(self, error: JudgeError) -> bool:
        """Such an error is no fault of the commit that met it."""
        return error is self.stopped_by or error.is_fatal

    async def probe(self) -> str:
        """The model that answers the cheapest of requests."""
        raise NotImplementedError

    async def _outcomes(
        self, keys: Sequence[bytes], fetch: Fetch, *, count_each: bool = True
    ) -> list[Outcome]:
        """One for each key. `fetch` is given those that are neither cached nor on their way."""
        outcomes: dict[bytes, Outcome] = {}
        try:
            await self._resolve_alias(keys)
        except JudgeError as error:
            return [error] * len(keys)
        while waiting := [key for key in dict.fromkeys(keys) if key not in outcomes]:
            outcomes |= (cached := self._recall(waiting))
            self.cache_hits += len(cached) if count_each else bool(cached)
            unknown = [key for key in waiting if key not in outcomes]
            if fresh := [key for key in unknown if key not in self._in_flight]:
                outcomes |= await self._fetch_once(fresh, fetch)
            elif unknown:
                await self._in_flight[unknown[0]].wait()
        return [outcomes[key] for key in keys]

    async def _keep(self, model: str, answers: Mapping[bytes, Mapping[str, Any]]) -> None:
        if self._model_cache:
            self._model_cache.resolved_to(model)
            await asyncio.to_thread(self._model_cache.keep, model, answers)

    async def _watched(self, call: Call[T], control: Call[object]) -> T:
        """Make a call, and stop the run if it fails as every other would.

        `control` asks the same about no content, to tell a bad commit from a bad host or model.
        """
        try:
            result = await call()
        except JudgeError as error:
            self._failures += error.kind not in ("content_blocked", "too_large")
            if error.is_fatal or error.is_unreachable or self._failures >= _MOST_FAILURES_IN_A_ROW:
                self.stop(error)
            elif error.kind in ("content_blocked", "invalid_request"):
                await self._check_host(error, control)
            raise self.stopped_by or error from None
        self._failures = 0
        return result

    async def _check_host(self, refusal: JudgeError, control: Call[object]) -> None:
        answered = self.client.gate.answered
        async with self._checking:
            if self.stopped_by or self.client.gate.answered > answered:
                return
            try:
                await control()
            except JudgeError as error:
                if error.is_fatal or error.kind == refusal.kind:
                    self.stop(self._as_the_hosts_fault(error))

    def _as_the_hosts_fault(self, error: JudgeError) -> JudgeError:
        if error.kind != "content_blocked":
            return error
        settings = self.client.settings
        return JudgeError(
            "permission_denied",
            f"{settings.url.hostname} refuses even a request with no code (HTTP {error.status})",
            f"Check the key, {settings.url_variable}, and any proxy or firewall on the way.",
            status=error.status,
        )

    async def _resolve_alias(self, keys: Sequence[bytes]) -> None:
        model_cache = self._model_cache
        if not model_cache or not any(map(model_cache.needs_probe, keys)):
            return
        async with self._probing:
            if model_cache.model is None:
                try:
                    model_cache.resolved_to(await self.probe())
                except JudgeError as error:
                    # Each commit would otherwise sit through the probe's retries in turn.
                    if error.kind != "malformed_response":
                        self.stop(self._as_the_hosts_fault(error))
                    raise self.stopped_by or error from None

    def _recall(self, keys: Sequence[bytes]) -> dict[bytes, Outcome]:
        cache = self._model_cache
        if not cache or not cache.model:
            return {}
        return {key: Answered(cache.model, found) for key in keys if (found := cache.recall(key))}

    async def _fetch_once(self, keys: Sequence[bytes], fetch: Fetch) -> Mapping[bytes, Outcome]:
        """Make the same change elsewhere in the scan wait for this answer."""
        claimed, done = keys if self._model_cache else [], asyncio.Event()
        self._in_flight |= dict.fromkeys(claimed, done)
        try:
            return await fetch(keys)
        finally:
            for key in claimed:
                del self._in_flight[key]
            done.set()
