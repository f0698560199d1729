"""The `find` command."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    Number,
    engine_option,
    llm_option,
)
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import announce, format_option, notices, write_records
from commit_miner.errors import MinerError
from commit_miner.report import find as report
from commit_miner.report.text import cost
from commit_miner.tables import read_text

if TYPE_CHECKING:
    from commit_miner.advisories.model import Advisory
    from commit_miner.trace.find.results import Found

# One word with a slash or an extension, or several that start as only a path does.
_PATH = (
    r"-|[!-~]*(?:[/\\][!-~]*|\.[A-Za-z]\w{0,5})"
    r"|(?:\.{0,2}/|~/|[A-Za-z]:\\).*\.(?:jsonl?|ya?ml|toml|txt|md)"
)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] ADVISORY")
@click.option("-n", "--limit", type=click.IntRange(1, 200), default=5, help="How many to list (5).")
@engine_option("local", "local sends nothing; with jev or cascade, Jev reranks the top few.")
@llm_option
@click.option("--max-cost", type=Number(min=0), metavar="USD", help="Spend no more than this.")
@click.option("--any-project", is_flag=True, help="Search even if the advisory names another.")
@click.option(
    "--fixed-in",
    multiple=True,
    metavar="VERSION",
    help="Use this fixed version, not the advisory's; repeatable.",
)
@format_option("osv")
def find(words: tuple[str, ...], format: str, fixed_in: tuple[str, ...], **options: Any) -> None:
    """Rank the commits that may have fixed an advisory.

    ADVISORY is a file (OSV, CVE JSON 5, NVD, GitHub, CSAF, RustSec, RubySec or plain text), a
    folder of them, - for standard input, or a description in quotes.
    """
    from commit_miner.trace.find.results import Found, Skipped
    from commit_miner.trace.find.run import find_fix, find_fixes

    if len(words) > 2:
        raise click.UsageError("Give one advisory, and put a description in quotes.")
    if len(words) == 1 and Path(words[0], ".git").exists():
        raise click.UsageError("Give the advisory after the repository.")
    source, advisories = (".", *words)[-2], _advisories(words[-1])
    with progress() as update:
        options |= {"data_dir": console.data_dir(), "on_notice": announce, "on_progress": update}
        if isinstance(advisories, list) and len(advisories) == 1:
            results: list[Found | Skipped] = [
                find_fix(source, advisories[0], fixed_in=fixed_in, **options)
            ]
        elif fixed_in:
            raise click.UsageError("--fixed-in goes with one advisory.")
        else:
            results = list(find_fixes(source, advisories, **options))
    found = [result for result in results if isinstance(result, Found)]
    skipped = [result for result in results if isinstance(result, Skipped)]
    if found and found[-1].cost != 0:
        console.notice(cost(found[-1].cost).capitalize())
    _write(source, found, format)
    notices(report.skipped_lines(skipped))
    if not found or any(one.is_failure for one in skipped):
        raise click.exceptions.Exit(1)


def _advisories(word: str) -> "Path | list[Advisory]":
    """A word that looks like a file's name must be one: a typo is not searched for as prose."""
    from commit_miner.advisories.reading import parse_advisories

    if os.path.isdir(word):  # noqa: PTH112  A description may be too long for `Path.is_dir`.
        return Path(word)
    if re.fullmatch(r"https?://\S+", word):
        raise MinerError("`find` looks nothing up online", "Save the advisory, and give its file.")
    is_path = os.path.lexists(word) or re.fullmatch(_PATH, word)
    return parse_advisories(read_text(word) if is_path else word)


def _write(source: str, results: "Sequence[Found]", format: str) -> None:
    for at, found in enumerate(results):
        if format == "text":
            console.show([*[""] * 2 * bool(at), *report.found_lines(found, console.style())])
        else:
            notices(report.search_summary(found))
        if format == "jsonl":
            write_records(report.candidate_record(one, found) for one in found.candidates)
    if format == "osv":
        from commit_miner.trace.find.osv import draft_records

        with progress("fixes") as update:
            records = draft_records(
                source, results, data_dir=console.data_dir(), on_progress=update
            )
        write_records(records)
