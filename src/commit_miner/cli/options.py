"""Options that several commands share. Each group reaches its command as one value."""

import functools
import math
from collections.abc import Callable
from typing import Any

import click

from commit_miner.cli.output import Output
from commit_miner.engines.options import ENGINES
from commit_miner.errors import MinerError
from commit_miner.report import FORMATS
from commit_miner.review.filters import Filters
from commit_miner.scanning.options import parse_date

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


class Number(click.FloatRange):
    """A range that also refuses `nan` and `inf`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def parsed(parse: Callable[[Any], object]) -> Callable[..., object]:
    """An option callback that turns the library's complaint about a value into a usage error."""

    def callback(_ctx: click.Context, _param: click.Parameter, value: object) -> object:
        try:
            return parse(value) if value not in (None, ()) else value
        except MinerError as error:
            raise click.BadParameter(f"{error}. {error.hint}") from None

    return callback


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda f, d: d(f), reversed(decorators), command)


def gathered(name: str, build: Callable[..., object], *keys: str) -> Decorator:
    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: Any) -> Any:
            group = build(*map(values.pop, keys))
            return command(**values, **{name: group})

        return wrapper

    return decorate


def _filter_option(flag: str, field: str, metavar: str, help: str) -> Decorator:
    check = parsed(lambda values: getattr(Filters(**{field: values}), field))
    return click.option(flag, field, multiple=True, metavar=metavar, callback=check, help=help)


filter_options = together(
    _filter_option("--only", "only", "A,B", "security, bug, change, context, unclassified or ids."),
    _filter_option("--cwe", "cwes", "A,B", "Only these CWEs, such as 79,22."),
    _filter_option("--verdict", "verdicts", "A,B", "Only confirm, reject or none."),
    click.option(
        "--min-probability", type=Number(0, 1), metavar="P", help="Label again at this threshold."
    ),
    click.option("--unannounced", is_flag=True, help="Only fixes that no advisory is known for."),
    gathered("filters", Filters, "only", "cwes", "min_probability", "verdicts", "unannounced"),
)
"""Gives `filters: Filters`."""

advisories_option = click.option(
    "--advisories",
    type=click.Path(exists=True),
    metavar="DIR",
    help="OSV records on disk, to tell which fixes were announced.",
)

fail_on_option = click.option(
    "--fail-on",
    multiple=True,
    metavar="A,B",
    callback=lambda ctx, param, values: (
        parsed(lambda v: Filters(only=v))(ctx, param, values) or None
    ),
    help="Exit 3 if a commit matches; takes what --only takes.",
)
"""Gives `fail_on: Filters | None`."""

output_options = together(
    click.option(
        "-f",
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="Report format; by default from -o's extension, else html.",
    ),
    click.option("-o", "--output", metavar="PATH", help="Report file; - is standard output."),
    gathered(
        "output", lambda f, path: Output.choose(f, path) if f or path else None, "format", "output"
    ),
)
"""Gives `output: Output | None`."""

spending_options = together(
    click.option(
        "-w",
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Calls to a host at once (default 8, at most 64), or local processes (one a core).",
    ),
    click.option(
        "--max-cost",
        type=Number(min=0),
        metavar="USD",
        help="Stop before spending more than this (or JEV_MAX_COST).",
    ),
)


def engine_option(default: str | None, help: str) -> Decorator:
    engines = click.Choice(ENGINES, case_sensitive=False)
    return click.option("--engine", type=engines, default=default, show_default=True, help=help)


llm_option = click.option(
    "--llm",
    metavar="MODEL",
    help="Send the likeliest commits to this language model, at OPENAI_BASE_URL.",
)


def engine_options(default: str | None = "local") -> Decorator:
    """Gives every field of `EngineOptions`, by its name."""
    return together(
        engine_option(
            default,
            "local sends nothing; jev and cascade send code to Jev; "
            "auto is jev if TYPESAFE_API_KEY is set."
            + ("" if default else " By default local, or JEV_ENGINE."),
        ),
        llm_option,
        click.option(
            "--cascade-share",
            type=Number(0, 1, min_open=True),
            metavar="P",
            help="The share of commits sent on: by default 0.1 to Jev, at most 0.2 with --llm.",
        ),
        spending_options,
        click.option(
            "--no-cache", "cache", flag_value=False, default=True, help="Reuse and keep no answers."
        ),
    )


def _date_option(flag: str, help: str) -> Decorator:
    return click.option(flag, metavar="YYYY-MM-DD", callback=parsed(parse_date), help=help)


walk_options = together(
    click.option(
        "-n",
        "--commits",
        "limit",
        type=click.IntRange(1, 1_000_000),
        metavar="N",
        help="The newest N commits.",
    ),
    _date_option("--since", "From this day (committer's time, UTC)."),
    _date_option("--until", "Up to and including this day."),
    click.option("--first-parent", is_flag=True, help="Let each merge stand for its branch."),
)

judging_options = together(
    click.option(
        "--threshold", type=Number(0.01, 0.99), metavar="P", help="Replace the engine's cutoffs."
    ),
    click.option("--include", multiple=True, metavar="GLOB", help="Read these files too."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Never read these files."),
)
