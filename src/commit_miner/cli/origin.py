"""The `origin` command."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import Number, llm_option
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import announce, format_option, notices, write_records
from commit_miner.report import origin as report
from commit_miner.report.text import cost


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] SHA...")
@llm_option
@click.option("--max-cost", type=Number(min=0), metavar="USD", help="Spend no more than this.")
@format_option("osv")
def origin(words: tuple[str, ...], format: str, **options: Any) -> None:
    """Find where the flaw that each SHA fixes came in, and the releases that have it."""
    from commit_miner.trace.origin.run import trace_origin

    source, *fixes = words if _starts_with_source(words) else (".", *words)
    if not fixes:
        raise click.UsageError("Name at least one fix.")
    with progress("fixes") as update:
        origins = trace_origin(
            source,
            fixes,
            data_dir=console.data_dir(),
            on_notice=announce,
            on_progress=update,
            **options,
        )
    if origins[-1].cost != 0:
        console.notice(cost(origins[-1].cost).capitalize())
    if format == "osv":
        from commit_miner.trace.origin.osv import UNKNOWN_REPOSITORY, draft_record

        console.show([json.dumps(draft_record(origins), indent=2)])
        notices(f"The origin of {o.fix.sha[:10]} is unknown." for o in origins if not o.suspects)
        if not origins[0].url:
            console.notice(f"Replace {UNKNOWN_REPOSITORY} with the repository's public URL.")
    elif format == "jsonl":
        write_records(map(report.origin_record, origins))
    else:
        for at, one in enumerate(origins):
            console.show([*[""] * bool(at), *report.origin_lines(one, console.style())])


def _starts_with_source(words: tuple[str, ...]) -> bool:
    """A branch may be spelled like a path, as `fix/overflow` is, or be named after a folder."""
    from commit_miner.history import GitError, Repository

    first = Path(words[0])
    if any(os.path.lexists(first / name) for name in (".git", "HEAD")):
        return True
    with suppress(GitError):
        if Repository.open(".").find_commits(words[:1]) != [None]:
            return False
    return os.path.isdir(first) or (len(words) > 1 and bool(re.search(r"[/\\:]", words[0])))  # noqa: PTH112
