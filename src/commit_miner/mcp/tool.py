"""The shape of a tool, and what its handler is given."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Generic, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import from_json

from commit_miner.judge.calls.asking import Judgments, limit
from commit_miner.judge.calls.judges import Progress
from commit_miner.mcp.roots import Roots
from commit_miner.tuning import MAX_WORKERS

Json = dict[str, Any]
Step = Callable[[float, float | None, str], None]
T = TypeVar("T")

LARGEST_MESSAGE = 32 << 20


@dataclass(frozen=True)
class Limits:
    questions: int
    items: int
    concurrency: int
    max_cost: float | None
    llm: str | None = None
    """The one language model that a call may name."""

    @classmethod
    def from_env(cls, max_cost: float | None, llm: str | None = None) -> "Limits":
        concurrency = min(limit("JEV_CONCURRENCY", 16), MAX_WORKERS)
        questions, items = limit("JEV_MAX_QUESTIONS", 64), limit("JEV_MAX_ITEMS", 50)
        return cls(questions, items, concurrency, max_cost, llm)


class Arguments(BaseModel):
    # A docstring here or on a subclass would be listed in the tool's schema.
    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _unpacked(cls, given: Any) -> Any:
        """Some clients send a list or an object as a JSON string."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        for name, value in given.items():
            field = cls.model_fields.get(name)
            if field and isinstance(value, str) and not _takes_text(field.annotation):
                with suppress(ValueError):
                    given[name] = (
                        from_json(value) if value.lstrip().startswith(("[", "{")) else value
                    )
        return given

    def check(self, limits: Limits) -> None:
        """Raise `MinerError` if the arguments do not hold together."""


def _takes_text(annotation: Any) -> bool:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return any(map(_takes_text, parts))
    return annotation in (str, Any)


A = TypeVar("A", bound=Arguments)


class Failed(Exception):
    """The call failed as a whole, but its result still tells the caller why."""

    def __init__(self, result: Json) -> None:
        self.result = result


@dataclass(frozen=True)
class Call:
    roots: Roots
    data_dir: Path | None
    limits: Limits
    judgments: Judgments
    progress: Progress

    async def in_thread(self, work: Callable[[Step], T]) -> T:
        """Run blocking `work(step)` off the event loop.

        `step(done, total, message)` reports progress, and raises `KeyboardInterrupt` once the
        call is cancelled, so that the work ends as it does on Ctrl+C.
        """
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def step(done: float, total: float | None, message: str) -> None:
            if cancelled.is_set():
                raise KeyboardInterrupt
            asyncio.run_coroutine_threadsafe(self.progress(done, total, message), loop)

        def run() -> T:
            try:
                return work(step)
            except KeyboardInterrupt:  # In a future, it would stop the whole event loop.
                raise asyncio.CancelledError from None

        try:
            return await asyncio.to_thread(run)
        finally:
            cancelled.set()


@dataclass(frozen=True)
class Tool(Generic[A]):
    """`run` returns the result as JSON data, or raises `MinerError`."""

    name: str
    title: str
    description: str
    arguments: type[A]
    run: Callable[[A, Call], Awaitable[Json]]
    output: Mapping[str, Any]
    """The result's JSON Schema; `schema.record` writes one."""
    read_only: bool = False
    """It saves, clones and spends nothing."""
    open_world: bool = True
