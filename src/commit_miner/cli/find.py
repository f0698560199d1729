"""The `find` command."""

import os
import re
from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    Number,
    engine_option,
)
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import announce, format_option, notices, write_records
from commit_miner.report import find as report
from commit_miner.report.text import cost
from commit_miner.tables import read_text


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] ADVISORY")
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=5, help="How many to list (5).")
@engine_option("local", "local sends nothing; with jev or cascade, Jev reranks the top few.")
@click.option("--max-cost", type=Number(min=0), metavar="USD", help="Spend no more than this.")
@click.option("--any-project", is_flag=True, help="Search even if the advisory names another.")
@format_option()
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
            on_notice=announce,
            on_progress=update,
            **options,
        )
    if found.cost != 0:
        console.notice(cost(found.cost).capitalize())
    if format == "text":
        console.show(report.found_lines(found, console.style()))
    else:
        notices(report.search_summary(found))
        write_records(report.candidate_record(candidate, found) for candidate in found.candidates)
