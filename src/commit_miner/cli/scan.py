"""`scan` and `resume`."""

from typing import Any, cast

import click

from commit_miner.cli import console, options
from commit_miner.cli.output import Output
from commit_miner.cli.running import run
from commit_miner.engines.options import has_key
from commit_miner.review.filters import Filters
from commit_miner.scanning import start as scanning
from commit_miner.scanning.commit_lists import read_commit_list
from commit_miner.tuning import MAX_WORKERS

_WALKS = {
    "limit": "-n",
    **{name: f"--{name}" for name in ("range", "all", "new", "since", "until")},
    "first_parent": "--first-parent",
    "paths": "--path",
}


@click.command()
@click.argument("source", default=".")
@options.walk_options
@click.option("--range", metavar="REVS", help="Git revisions, such as v1.0..v1.1 or a branch.")
@click.option("--all", is_flag=True, help="The whole history of HEAD.")
@click.option("--new", is_flag=True, help="What no --new run has reported yet.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="Commits that touch it.")
@click.option("--commit", metavar="REV", help="Just this commit.")
@click.option("--commits-from", metavar="FILE", help="Just these, one a line; - is standard input.")
@options.engine_options(default=None)
@options.judging_options
@options.advisories_option
@click.option("--dry-run", is_flag=True, help="Forecast requests, cost and time; send nothing.")
@click.option("--show-requests", is_flag=True, help="A dry run that prints what would be sent.")
@options.filter_options
@options.fail_on_option
@options.output_options
def scan(
    source: str,
    commit: str | None,
    commits_from: str | None,
    dry_run: bool,
    show_requests: bool,
    filters: Filters,
    fail_on: Filters | None,
    output: Output | None,
    **values: Any,
) -> None:
    """Classify commits of SOURCE, a directory (default: .) or a Git URL, and save the result.

    Without other options it takes the newest 250 commits of HEAD.
    """
    values["commits"] = _named(commit, commits_from, values)
    if (values["workers"] or 0) > MAX_WORKERS:
        console.notice(f"Using {MAX_WORKERS} workers, the most allowed.")
    if dry_run or show_requests:
        from commit_miner.cli.dry_run import show_plan

        return show_plan(source, values, show_requests=show_requests)
    wanted = [filters, fail_on or Filters()]
    with scanning.scan(source, filters=wanted, data_dir=console.data_dir(), **values) as started:
        console.notice(f"Scanning {started.before.info.source} with {started.engine.description}")
        if not values["engine"] and has_key() and not started.engine.sends_code:
            console.notice("To use your Jev key, add --engine jev or set JEV_ENGINE=jev.")
        return run(started, filters, output, fail_on)


@click.command()
@click.argument("id", default="latest")
@options.spending_options
@options.filter_options
@options.fail_on_option
@options.output_options
def resume(
    id: str, filters: Filters, fail_on: Filters | None, output: Output | None, **spending: Any
) -> None:
    """Finish the failed, partial and pending commits of scan ID (default: latest).

    The scan's cost cap counts all its runs together; --max-cost sets a new one.
    """
    from commit_miner import resuming

    wanted = [filters, fail_on or Filters()]
    with resuming.resume(id, filters=wanted, data_dir=console.data_dir(), **spending) as resumed:
        console.notice(f"Resuming {resumed.before.info.source} with {resumed.engine.description}")
        if resumed.before.packages:
            from commit_miner.cli import audit

            audit.run(cast(Any, resumed), filters, output, fail_on)
        run(resumed, filters, output, fail_on)


def _named(commit: str | None, file: str | None, values: dict[str, Any]) -> tuple[str, ...] | None:
    flags = [flag for flag, v in (("--commit", commit), ("--commits-from", file)) if v is not None]
    if not flags:
        return None
    flags += [flag for name, flag in _WALKS.items() if values[name]]
    if len(flags) > 1:
        raise click.UsageError(f"{flags[0]} cannot be combined with {flags[1]}.")
    return (commit or "",) if file is None else read_commit_list(file)
