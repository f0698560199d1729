"""`find`, `missing` and `origin`."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    Decorator,
    Number,
    engine_option,
    engine_options,
    fail_on_option,
    filter_options,
)
from commit_miner.cli.progress import progress
from commit_miner.report import trace as report
from commit_miner.report.text import cost, count
from commit_miner.review.filters import Filters
from commit_miner.tables import read_text
from commit_miner.trace.missing.states import STATES


def _format_option(*more: str) -> Decorator:
    choices = click.Choice(["text", "jsonl", *more], case_sensitive=False)
    return click.option("-f", "--format", type=choices, default="text", help="Output format.")


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] ADVISORY")
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=5, help="How many to list (5).")
@engine_option("local", "local sends nothing; with jev or cascade, Jev reranks the top few.")
@click.option("--max-cost", type=Number(min=0), metavar="USD", help="Spend no more than this.")
@click.option("--any-project", is_flag=True, help="Search even if the advisory names another.")
@_format_option()
def find(words: tuple[str, ...], format: str, **options: Any) -> None:
    """Rank the commits that may have fixed an advisory.

    ADVISORY is a file (OSV in JSON or YAML, CVE JSON 5, or plain text), - for standard input, or
    a description in quotes.
    """
    from commit_miner.trace.find.run import find_fix

    if len(words) > 2:
        raise click.UsageError("Give one advisory, and put a description in quotes.")
    source, advisory = (".", *words)[-2:]
    is_path = os.path.lexists(advisory) or re.fullmatch(
        r"-|\S*/\S*|.*\.(json|ya?ml|txt|md)", advisory
    )
    with progress() as update:
        found = find_fix(
            source,
            read_text(advisory) if is_path else advisory,
            data_dir=console.data_dir(),
            on_notice=_announce,
            on_progress=update,
            **options,
        )
    if found.cost != 0:
        console.notice(cost(found.cost).capitalize())
    if format == "text":
        console.show(report.found_lines(found, console.style()))
    else:
        _notices(report.search_summary(found))
        _write(report.candidate_record(candidate, found) for candidate in found.candidates)


@click.command()
@click.argument("source", default=".")
@click.option(
    "--from",
    "upstream",
    required=True,
    metavar="REF",
    help="Upstream's branch in SOURCE; BASE..REF also sets the fork point.",
)
@click.option("--in", "branch", required=True, metavar="REF", help="The branch to check.")
@click.option("--fork", metavar="SOURCE", help="The repository of --in, if it is another one.")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice(STATES, case_sensitive=False),
    help="Only commits in this state; repeatable.",
)
@filter_options
@fail_on_option
@engine_options()
@_format_option()
def missing(
    source: str,
    states: tuple[str, ...],
    filters: Filters,
    fail_on: Filters | None,
    format: str,
    **options: Any,
) -> None:
    """List upstream's commits and whether a branch or fork has each, security fixes first.

    --fail-on counts only the commits that the branch lacks.
    """
    from commit_miner.trace.missing.run import missing_fixes

    with progress() as update:
        backlog = missing_fixes(
            source,
            filters=[filters, fail_on or Filters()],
            data_dir=console.data_dir(),
            on_notice=_announce,
            on_progress=update,
            **options,
        )
    shown = backlog.select(filters, states)
    if format == "text":
        console.show(report.backlog_lines(shown, console.style()))
        console.show(report.backlog_summary(backlog, len(shown)))
    else:
        _write(map(report.upstream_record, shown))
        _notices(report.backlog_summary(backlog, len(shown)))
    if backlog.usage.requests:
        console.notice(f"{count(backlog.usage.requests, 'request')}, {cost(backlog.usage.usd)}")
    if fail_on and (tripped := backlog.trips(fail_on, filters.min_probability)):
        console.notice(f"--fail-on: the branch lacks {count(len(tripped), 'matching commit')}.")
        raise click.exceptions.Exit(3)
    if unjudged := backlog.unjudged:
        console.notice(
            f"{count(len(unjudged), 'commit')} that the branch lacks could not be judged."
        )
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] SHA...")
@_format_option("osv")
def origin(words: tuple[str, ...], format: str) -> None:
    """Find where the flaw that each SHA fixes came in, and the releases that have it."""
    from commit_miner.trace.origin.run import trace_origin

    is_source = Path(words[0]).is_dir() or (len(words) > 1 and re.search(r"[/\\:]", words[0]))
    source, *fixes = words if is_source else (".", *words)
    if not fixes:
        raise click.UsageError("Name at least one fix.")
    with progress("fixes") as update:
        origins = trace_origin(source, fixes, data_dir=console.data_dir(), on_progress=update)
    if format == "osv":
        from commit_miner.trace.origin.osv import draft_record

        console.show([json.dumps(draft_record(origins), indent=2)])
        _notices(f"The origin of {o.fix.sha[:10]} is unknown." for o in origins if not o.suspects)
    elif format == "jsonl":
        _write(map(report.origin_record, origins))
    else:
        for at, one in enumerate(origins):
            console.show([*[""] * bool(at), *report.origin_lines(one, console.style())])


def _announce(engine: str) -> None:
    console.notice(f"Judging with {engine}")


def _notices(lines: Iterable[str]) -> None:
    for line in lines:
        console.notice(line)


def _write(records: Iterable[Mapping[str, Any]]) -> None:
    from commit_miner.report.jsonl import line

    sys.stdout.writelines(map(line, records))
    sys.stdout.flush()
