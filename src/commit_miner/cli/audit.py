"""`audit`."""

from collections.abc import Sequence
from typing import Any

import click

from commit_miner.audit.results import audited_packages
from commit_miner.audit.run import Audit
from commit_miner.audit.start import audit_packages
from commit_miner.cli import console, options
from commit_miner.cli.output import Output
from commit_miner.cli.running import MATCHED, UNFINISHED, present, stop, work
from commit_miner.report.audit import wording
from commit_miner.review.filters import Filters


def _sources(_ctx: click.Context, _param: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    pairs = [text.partition("=") for text in given]
    if not all(name and source for name, _, source in pairs):
        raise click.BadParameter("Write it as NAME=URL.")
    return {name: source for name, _, source in pairs}


@click.command()
@click.argument("targets", nargs=-1, metavar="[PATH | PURL]...")
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME=URL",
    callback=_sources,
    help="A package's repository, perhaps with @REVISION and #FOLDER.",
)
@click.option("--mirror", "mirrors", multiple=True, metavar="URL", help="A copy of a public index.")
@options.advisories_option
@click.option("--new", is_flag=True, help="Only the fixes that no --new run has reported yet.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.engine_options()
@options.judging_options
@options.filter_options
@options.fail_on_option
@options.output_options
def audit(
    targets: tuple[str, ...],
    filters: Filters,
    fail_on: Filters | None,
    output: Output | None,
    **values: Any,
) -> None:
    """List the security fixes that your dependencies lack, announced or not.

    Give lockfiles, SBOMs, folders that hold them (default: .) or package URLs. Each package's
    repository is fetched, and what came after its version is judged.
    """
    wanted = [filters, fail_on or Filters()]
    with audit_packages(
        targets or ".", filters=wanted, data_dir=console.data_dir(), **values
    ) as started:
        console.notice(f"Auditing {started.before.info.source} with {started.engine.description}")
        run(started, filters, output, fail_on)


def run(audit: Audit, filters: Filters, output: Output | None, fail_on: Filters | None) -> None:
    asked = f"Asking {', '.join(audit.hosts)} about the packages. " if audit.hosts else ""
    console.notice(f"{asked}Each package's repository is fetched from its own host.")
    stopped = work(audit)
    saved = audit.saved()
    results, show = audited_packages(saved, filters), f"{console.program()} show {audit.id[:8]}"
    tripped = [r for r in (audited_packages(saved, fail_on) if fail_on else ()) if r.has_findings]
    try:
        is_delivered = present(
            saved,
            filters,
            output,
            lambda style: wording.summary(results, style, show, saved.options.new),
        )
    finally:
        if tripped:
            names = ", ".join(map(wording.title, tripped))
            console.notice(f"Matched --fail-on: {names}")
    if stopped:
        stop(audit, stopped)
    code = MATCHED if tripped else 0 if all(r.is_complete for r in results) else UNFINISHED
    if is_delivered and code != UNFINISHED:
        audit.mark_delivered(results)
    raise click.exceptions.Exit(code)
