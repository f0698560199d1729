"""`fleet`."""

from typing import Any

import click

from commit_miner.cli import console, options
from commit_miner.cli.output import Output
from commit_miner.cli.running import run
from commit_miner.review.filters import Filters
from commit_miner.scanning.start import scan_fleet


@click.command()
@click.argument("file", metavar="LIST")
@options.walk_options
@click.option("--all", is_flag=True, help="The whole history of each HEAD.")
@click.option("--new", is_flag=True, help="What no --new run has reported yet.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.engine_options()
@options.judging_options
@options.advisories_option
@options.filter_options
@options.fail_on_option
@options.output_options
def fleet(
    file: str, filters: Filters, fail_on: Filters | None, output: Output | None, **values: Any
) -> None:
    """Scan the repositories in LIST, a path or URL a line, into one ranked list.

    A line may end with a range, or with the version to start after. Without one, and without other
    options, it takes the newest 250 commits. A rerun reviews only what is new.
    """
    wanted = [filters, fail_on or Filters()]
    with scan_fleet(file, filters=wanted, data_dir=console.data_dir(), **values) as scan:
        console.notice(f"Scanning the repositories of {file} with {scan.engine.description}")
        if values["scheduler"] and scan.engine.sends_code:
            console.notice("The host is called from this machine alone, so the cluster stays idle.")
        run(scan, filters, output, fail_on)
