"""`classify`, `score` and `check` as plain functions.

`state`, `question` and every description may be a string, a dict or a list. `model` names a Jev
model, or is `"local"`; by default Jev answers if a key is set. Failures raise `JudgeError`.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from commit_miner.judge import Noul, Text
from commit_miner.judge.calls.asking import Judgments
from commit_miner.judge.calls.results import Bounds, Check, Classification, Gate, Rating
from commit_miner.judge.errors import invalid

T = TypeVar("T")


def classify(
    state: Text,
    question: Text,
    options: Mapping[str, Text | None] | Iterable[str],
    *,
    add_none: bool = True,
    act_above: float = Gate.act_above,
    review_above: float = Gate.review_above,
    model: str | None = None,
) -> Classification:
    """Pick one of `options`: names, or a map from each name to what sets it apart."""
    named = dict(options) if isinstance(options, Mapping) else dict.fromkeys(_several(options))
    gate = Gate(act_above, review_above)
    return _wait(
        lambda ask: ask.classify(state, question, named, add_none=add_none, gate=gate, model=model)
    )


def score(
    state: Text,
    question: Text,
    levels: Sequence[Text],
    *,
    act_above: float = Gate.act_above,
    review_above: float = Gate.review_above,
    model: str | None = None,
) -> Rating:
    """Place `state` on a scale of 2 to 10 `levels`, lowest first."""
    scale, gate = _several(levels), Gate(act_above, review_above)
    return _wait(lambda ask: ask.score(state, question, scale, gate=gate, model=model))


def check(
    state: Text,
    question: Text,
    *,
    yes_means: Text | None = None,
    no_means: Text | None = None,
    yes_at_or_above: float = Bounds.yes_at_or_above,
    no_at_or_below: float = Bounds.no_at_or_below,
    model: str | None = None,
) -> Check:
    """Answer a yes-or-no question about `state`."""
    noul, bounds = Noul(question, yes_means, no_means), Bounds(yes_at_or_above, no_at_or_below)
    return _wait(lambda ask: ask.check(state, noul, bounds=bounds, model=model))


def _several(values: Iterable[T]) -> list[T]:
    if isinstance(values, str):
        raise invalid(f"{values!r} is one string", "Give a list.")
    return list(values)


def _wait(work: Callable[[Judgments], Coroutine[Any, Any, T]]) -> T:
    with _starting:
        loop, judgments = _background(os.getpid())
    future = asyncio.run_coroutine_threadsafe(work(judgments), loop)
    try:
        return future.result()
    finally:
        future.cancel()


_starting = threading.Lock()


@cache
def _background(process: int) -> tuple[asyncio.AbstractEventLoop, Judgments]:
    """A loop of our own keeps connections open between calls, and works inside a notebook's."""
    judgments, loop = Judgments(), asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="judgments", daemon=True).start()
    return loop, judgments
