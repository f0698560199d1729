"""The `missing` command."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    advisories_option,
    engine_options,
    fail_on_option,
    filter_options,
)
from commit_miner.cli.output import Output
from commit_miner.cli.progress import progress
from commit_miner.cli.trace import notices
from commit_miner.errors import MinerError
from commit_miner.report.missing import wording
from commit_miner.report.text import cost, count
from commit_miner.review.filters import Filters
from commit_miner.trace.missing.findings import STATES

if TYPE_CHECKING:
    from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit

_FORMATS = ("text", "jsonl", "md", "html")
_MATCHES_NAMED = 10


@click.command()
@click.argument("source", default=".")
@click.option(
    "--from",
    "upstream",
    default="HEAD",
    metavar="REF",
    help="Upstream's branch in SOURCE (HEAD); BASE..REF also sets the fork point.",
)
@click.option(
    "--in",
    "branch",
    required=True,
    metavar="REF|PATH",
    help="The branch, folder or tarball to check.",
)
@click.option("--fork", metavar="SOURCE", help="The repository of --in, if it is another one.")
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice(STATES, case_sensitive=False),
    help="Only commits in this state; repeatable.",
)
@filter_options
@advisories_option
@fail_on_option
@click.option("--patches", metavar="DIR", help="Write the lacking fixes there, as a quilt series.")
@engine_options()
@click.option(
    "-f",
    "--format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="Output format; by default from -o's extension, else text.",
)
@click.option("-o", "--output", "path", metavar="PATH", help="Report file; - is standard output.")
def missing(
    source: str,
    states: tuple[str, ...],
    filters: Filters,
    fail_on: Filters | None,
    patches: str | None,
    format: str | None,
    path: str | None,
    **options: Any,
) -> None:
    """List upstream's commits and whether a branch, fork or copy has each, security fixes first.

    --fail-on counts only the commits that it lacks, the partly fixed and the unsure among them.
    """
    from commit_miner.trace.missing.quilt import check_folder, write_patches
    from commit_miner.trace.missing.run import missing_fixes

    output, stops = _output(format, path), list[MinerError]()
    if patches is not None:
        check_folder(patches)
    with progress() as update:
        backlog = missing_fixes(
            source,
            filters=[filters, fail_on or Filters()],
            data_dir=console.data_dir(),
            on_notice=console.notice,
            on_progress=update,
            on_stop=stops.append,
            **options,
        )
    shown = backlog.select(filters, states)
    tripped = backlog.trips(fail_on, filters.min_probability) if fail_on else []
    try:
        _report(backlog, shown, output, f"Upstream fixes and {options['branch']}")
        if patches is not None and not stops:
            is_narrowed = bool(replace(filters, min_probability=None))
            wanted = filters if is_narrowed else replace(filters, only=["security", "bug"])
            written = write_patches(backlog, patches, backlog.select(wanted, states))
            notices(wording.series_summary(written, patches))
    finally:
        _announce(backlog, tripped)
    if stops:
        raise stops[0]
    if tripped or backlog.unjudged:
        raise click.exceptions.Exit(3 if tripped else 1)


def _output(format: str | None, path: str | None) -> Output:
    is_text = path in (None, "-") or PurePath(path or "").suffix.lower() == ".txt"
    output = Output.choose(format or ("text" if is_text else None), path)
    if output.format not in _FORMATS:
        raise click.UsageError("missing writes .txt, .jsonl, .md and .html files.")
    return output


def _report(
    backlog: "Backlog", shown: Sequence["UpstreamCommit"], output: Output, title: str
) -> None:
    from commit_miner.report import jsonl
    from commit_miner.report.missing import documents, text
    from commit_miner.report.text import clean

    summary = list(map(clean, wording.backlog_summary(backlog, len(shown))))
    with output.open() as out:
        lines: Iterable[str]
        if output.format == "text":
            lines = [*text.backlog_lines(shown, console.style(out)), *summary]
        elif output.format == "jsonl":
            lines = (jsonl.line(wording.upstream_record(one)).rstrip("\n") for one in shown)
        else:
            write = documents.html if output.format == "html" else documents.markdown
            lines = write(backlog, shown, title)
        console.show(lines, out)
    if output.path or output.format != "text":
        notices([*summary, *[f"Wrote {output.path}"] * bool(output.path)])


def _announce(backlog: "Backlog", tripped: Sequence["UpstreamCommit"]) -> None:
    """Name the matches, since a filter or an error may have kept them out of the report."""
    if backlog.usage.requests:
        console.notice(f"{count(backlog.usage.requests, 'request')}, {cost(backlog.usage.usd)}")
    if tripped:
        console.notice(f"--fail-on: the branch lacks {count(len(tripped), 'matching commit')}.")
        notices(f"  {c.review.sha[:10]}  {c.review.headline}" for c in tripped[:_MATCHES_NAMED])
