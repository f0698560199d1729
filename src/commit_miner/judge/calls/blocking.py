"""`classify`, `score` and `check` as plain functions.

`state`, `question` and every description may be a string, a dict or a list. `model` names a Jev
model, or is `"local"`; by default Jev answers if a key is set. Failures raise `JudgeError`.
"""

import os
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from commit_miner.judge import Noul, Text
from commit_miner.judge.background import wait
from commit_miner.judge.calls.asking import Judgments
from commit_miner.judge.calls.results import (
    ActionThresholds,
    Check,
    Classification,
    Rating,
    YesNoThresholds,
)
from commit_miner.judge.errors import invalid

T = TypeVar("T")


def classify(
    state: Text,
    question: Text,
    options: Mapping[str, Text | None] | Iterable[str],
    *,
    add_none: bool = True,
    act_above: float = ActionThresholds.act_above,
    review_above: float = ActionThresholds.review_above,
    model: str | None = None,
) -> Classification:
    """Pick one of `options`: names, or a map from each name to what sets it apart."""
    named = dict(options) if isinstance(options, Mapping) else dict.fromkeys(_several(options))
    thresholds = ActionThresholds(act_above, review_above)
    return _wait(
        lambda ask: ask.classify(
            state, question, named, add_none=add_none, thresholds=thresholds, model=model
        )
    )


def score(
    state: Text,
    question: Text,
    levels: Sequence[Text],
    *,
    act_above: float = ActionThresholds.act_above,
    review_above: float = ActionThresholds.review_above,
    model: str | None = None,
) -> Rating:
    """Place `state` on a scale of 2 to 10 `levels`, lowest first."""
    scale, thresholds = _several(levels), ActionThresholds(act_above, review_above)
    return _wait(lambda ask: ask.score(state, question, scale, thresholds=thresholds, model=model))


def check(
    state: Text,
    question: Text,
    *,
    yes_means: Text | None = None,
    no_means: Text | None = None,
    yes_at_or_above: float = YesNoThresholds.yes_at_or_above,
    no_at_or_below: float = YesNoThresholds.no_at_or_below,
    model: str | None = None,
) -> Check:
    """Answer a yes-or-no question about `state`."""
    noul, thresholds = (
        Noul(question, yes_means, no_means),
        YesNoThresholds(yes_at_or_above, no_at_or_below),
    )
    return _wait(lambda ask: ask.check(state, noul, thresholds=thresholds, model=model))


def _several(values: Iterable[T]) -> list[T]:
    if isinstance(values, str):
        raise invalid(f"{values!r} is one string", "Give a list.")
    return list(values)


def _wait(work: Callable[[Judgments], Coroutine[Any, Any, T]]) -> T:
    async def on_the_loop() -> T:
        return await work(_judgments(os.getpid()))

    return wait(on_the_loop())


@cache
def _judgments(process: int) -> Judgments:
    """One for all calls, so that they share connections and a budget."""
    return Judgments()
