"""The `origin` command."""

import json
import re
from pathlib import Path

import click

from commit_miner.cli import console
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import format_option, notices, write_records
from commit_miner.report import origin as report


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[SOURCE] SHA...")
@format_option("osv")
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
        notices(f"The origin of {o.fix.sha[:10]} is unknown." for o in origins if not o.suspects)
    elif format == "jsonl":
        write_records(map(report.origin_record, origins))
    else:
        for at, one in enumerate(origins):
            console.show([*[""] * bool(at), *report.origin_lines(one, console.style())])
