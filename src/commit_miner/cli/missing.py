"""The `missing` command."""

from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    engine_options,
    fail_on_option,
    filter_options,
)
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import announce, format_option, notices, write_records
from commit_miner.report import missing as report
from commit_miner.report.text import cost, count
from commit_miner.review.filters import Filters
from commit_miner.trace.missing.findings import STATES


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
@format_option()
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
            on_notice=announce,
            on_progress=update,
            **options,
        )
    shown = backlog.select(filters, states)
    if format == "text":
        console.show(report.backlog_lines(shown, console.style()))
        console.show(report.backlog_summary(backlog, len(shown)))
    else:
        write_records(map(report.upstream_record, shown))
        notices(report.backlog_summary(backlog, len(shown)))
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
