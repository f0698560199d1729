"""`classify`, `score` and `check`."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import Decorator, Number, gathered, together
from commit_miner.cli.progress import progress
from commit_miner.errors import MinerError
from commit_miner.judge import Noul
from commit_miner.judge.calls.asking import Judgments
from commit_miner.judge.calls.results import (
    ActionThresholds,
    Check,
    Classification,
    Judgment,
    Rating,
    YesNoThresholds,
    to_json,
)
from commit_miner.report.jsonl import line
from commit_miner.report.text import clean
from commit_miner.tables import read_text

_SHOWN = 5


def _threshold(flag: str, default: float, help: str) -> Decorator:
    return click.option(
        flag, type=Number(0, 1), default=default, metavar="P", help=f"{help} (default {default})."
    )


_action_options = together(
    _threshold("--act-above", ActionThresholds.act_above, "Least confidence for act"),
    _threshold("--review-above", ActionThresholds.review_above, "Least confidence for review"),
    gathered("thresholds", ActionThresholds, "act_above", "review_above"),
)
_common_options = together(
    click.option("--model", metavar="NAME", help="A Jev model, or local to send nothing."),
    click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON."),
)


@click.command()
@click.argument("question")
@click.argument("options", nargs=-1, required=True, metavar="NAME[=DESCRIPTION]...")
@click.option("--no-none", is_flag=True, help="One option always fits: add no no-match option.")
@_action_options
@_common_options
def classify(
    question: str,
    options: tuple[str, ...],
    no_none: bool,
    thresholds: ActionThresholds,
    model: str | None,
    as_json: bool,
) -> None:
    """Pick the one option that fits the text on standard input.

    With an API key the text is sent to Jev; without one, the offline judge answers.
    """
    parts = (option.partition("=") for option in options)
    named = {name.strip(): description.strip() or None for name, _, description in parts}
    if len(named) < len(options):
        raise click.UsageError("Two options have the same name.")
    _judge(
        lambda ask, state: ask.classify(
            state, question, named, add_none=not no_none, thresholds=thresholds, model=model
        ),
        as_json,
    )


@click.command()
@click.argument("question")
@click.argument("levels", nargs=-1, required=True, metavar="LEVEL...")
@_action_options
@_common_options
def score(
    question: str,
    levels: tuple[str, ...],
    thresholds: ActionThresholds,
    model: str | None,
    as_json: bool,
) -> None:
    """Rate the text on standard input on 2 to 10 levels, given lowest first.

    With an API key the text is sent to Jev; without one, the offline judge answers.
    """
    _judge(
        lambda ask, state: ask.score(state, question, levels, thresholds=thresholds, model=model),
        as_json,
    )


@click.command()
@click.argument("question")
@click.option("--yes-means", metavar="TEXT", help="A statement that is true if the answer is yes.")
@click.option("--no-means", metavar="TEXT", help="A statement that is true if it is no.")
@_threshold("--yes-at-or-above", YesNoThresholds.yes_at_or_above, "Least probability for yes")
@_threshold("--no-at-or-below", YesNoThresholds.no_at_or_below, "Greatest probability for no")
@gathered("thresholds", YesNoThresholds, "yes_at_or_above", "no_at_or_below")
@_common_options
def check(
    question: str,
    yes_means: str | None,
    no_means: str | None,
    thresholds: YesNoThresholds,
    model: str | None,
    as_json: bool,
) -> None:
    """Answer a yes-or-no question about the text on standard input.

    With an API key the text is sent to Jev; without one, the offline judge answers.
    """
    noul = Noul(question, yes_means, no_means)
    _judge(lambda ask, state: ask.check(state, noul, thresholds=thresholds, model=model), as_json)


def _judge(work: Callable[[Judgments, str], Coroutine[Any, Any, Judgment]], as_json: bool) -> None:
    if sys.stdin.isatty():
        console.notice("Type the text to judge, then Ctrl+D.")
    if not (state := read_text("-").rstrip()):
        raise MinerError("Standard input is empty", "Pipe in the text to judge.")
    with ExitStack() as stack:
        result = asyncio.run(_ask(work, state, stack))
    if as_json:
        sys.stdout.write(line(to_json(result)))
    else:
        console.show(map(clean, _lines(result)))


async def _ask(
    work: Callable[[Judgments, str], Coroutine[Any, Any, Judgment]], state: str, stack: ExitStack
) -> Judgment:
    update = None

    async def downloading(done: float, total: float | None, message: str) -> None:
        nonlocal update
        update = update or stack.enter_context(progress("percent"))
        update(round(done * 100), 100, message)

    judgments = Judgments(progress=downloading)
    try:
        return await work(judgments, state)
    finally:
        await judgments.judges.aclose()


def _lines(result: Judgment) -> list[str]:
    """The answer alone comes first, for scripts."""
    match result:
        case Check():
            lines = [result.verdict, f"probability of yes {result.probability_yes:.2f}"]
        case Classification():
            ranked = sorted(result.probabilities.items(), key=lambda option: -option[1])
            lines = [result.choice, *_spread(result, ranked[:_SHOWN])]
        case Rating():
            levels = [(f"{i} {result.legend[i]}", p) for i, p in result.probabilities.items()]
            lines = [f"{result.score:.2f}", *_spread(result, levels)]
    caution = [f"caution: {result.caution}"] if result.caution else []
    return [*lines, *caution, f"model {result.model}"]


def _spread(result: Classification | Rating, outcomes: list[tuple[str, float]]) -> list[str]:
    head = f"{result.action} (confidence {result.confidence:.2f})"
    return [head, *(f"  {probability:4.0%}  {name}" for name, probability in outcomes)]
