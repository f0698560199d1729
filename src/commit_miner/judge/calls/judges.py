"""Which judge answers: the language model that was named, else Jev with a key, else offline."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from typing import Any

from commit_miner.judge import Bill, Judge, Question, Reply, Text, find_key
from commit_miner.judge.chat.judge import ChatJudge
from commit_miner.judge.chat.settings import ChatSettings
from commit_miner.judge.errors import invalid
from commit_miner.judge.jev.judge import JevJudge
from commit_miner.judge.jev.settings import JevSettings
from commit_miner.judge.offline import OfflineJudge
from commit_miner.judge.settings import cap_from_env, number_from_env
from commit_miner.tuning import MAX_WORKERS

Progress = Callable[[float, float | None, str], Coroutine[Any, Any, None]]

_CACHED_REPLIES = 1000


def is_local(model: str) -> bool:
    return model.lower().partition("/")[0] == "local"


class Judges:
    """One rate limit, budget and cache for every call. Use it from one event loop."""

    def __init__(
        self, max_cost: float | None = None, llm: str | None = None, patience: float = math.inf
    ) -> None:
        self.max_cost = cap_from_env() if max_cost is None else max_cost
        self.llm = llm
        limits = {"workers": MAX_WORKERS, "max_cost": self.max_cost}
        self._hosted: JevJudge | ChatJudge
        if llm:
            self._hosted = ChatJudge(ChatSettings.from_env(model=llm, timeout=50, **limits))
            self._hosted.check()
        else:
            self._hosted = JevJudge(JevSettings.from_env(**limits))
        self._local = OfflineJudge(patience)
        self._cache_seconds = number_from_env("JEV_CACHE_SECONDS", 0)
        self._cache: dict[bytes, tuple[float, Reply]] = {}

    def pick(self, model: str | None = None) -> Judge:
        """Only the absence of a key falls back: a bad key, or a Jev model by name, is an error."""
        if self.llm and model in (None, self.llm):
            return self._hosted
        if is_local(model or self._hosted.model):
            return self._local
        if self.llm:
            raise invalid(f"This server asks {self.llm}", "Leave model out, or give 'local'.")
        return self._hosted if model or find_key() else self._local

    async def ready(self, model: str | None, progress: Progress) -> Judge:
        """The judge for `model`, once it has loaded what it needs."""
        judge = self.pick(model)
        if judge is self._hosted:
            self._hosted.connect()
        else:
            await self._local.load(progress)
        return judge

    async def ask(
        self, judge: Judge, state: Text, questions: Mapping[str, Question], model: str | None
    ) -> Reply:
        if not self._cache_seconds:
            return await judge.ask(state, questions, model=model)
        wire = {id_: question.wire() for id_, question in questions.items()}
        key = hashlib.sha256(json.dumps([model or judge.model, state, wire]).encode()).digest()
        if (cached := self._cache.get(key)) and time.monotonic() < cached[0]:
            return replace(cached[1], usage=Bill())
        reply = await judge.ask(state, questions, model=model)
        self._cache[key] = (time.monotonic() + self._cache_seconds, reply)
        if len(self._cache) > _CACHED_REPLIES:
            del self._cache[next(iter(self._cache))]
        return reply

    async def aclose(self) -> None:
        await self._hosted.aclose()
        await self._local.aclose()
