"""`list`, `show`, `export` and `forget`: saved scans."""

from collections.abc import Iterator

import click

from commit_miner.cli import console, options
from commit_miner.cli.output import Output
from commit_miner.report import write_report
from commit_miner.report.cards import card, detail
from commit_miner.report.summary import hidden, totals
from commit_miner.report.text import clean, count
from commit_miner.review.filters import Filters
from commit_miner.scanning.saved import forget_scan, list_scans, open_scan


@click.command("list")
def list_() -> None:
    """List saved scans, newest first."""
    if not (scans := list_scans(data_dir=console.data_dir())):
        console.notice("No saved scans. `commit-miner scan` makes one.")
        return
    header = f"{'ID':<36}  {'STARTED (UTC)':<16}  {'STATUS':<11}  {'CLASSIFIED':>15}  SOURCE"
    rows = (
        f"{scan.id}  {scan.started[:16].replace('T', ' ')}  {scan.status:<11}  "
        f"{f'{scan.classified}/{scan.total}':>15}  {clean(scan.source)}"
        for scan in scans
    )
    console.show([console.style()(header, "dim"), *rows])


@click.command()
@click.argument("id", default="latest")
@click.option("--commit", metavar="SHA", help="One commit in full, with its scores and diff.")
@options.filter_options
def show(id: str, commit: str | None, filters: Filters) -> None:
    """Show a card for each commit of scan ID (an id, a prefix or latest), then the totals."""
    style = console.style()
    with open_scan(id, data_dir=console.data_dir()) as scan:
        if commit is not None:
            review = scan.review(commit, filters)
            console.show(detail(review, scan.evidence(review), scan.link(review), style))
            return
        if scan.packages:
            from commit_miner.audit.results import audited_packages
            from commit_miner.report.audit.wording import details

            console.show(details(audited_packages(scan, filters), style))
            return
        matched = 0

        def cards() -> Iterator[str]:
            nonlocal matched
            for review in scan.reviews(filters):
                matched += 1
                yield from card(review, style, with_source=review.source != scan.info.source)
                yield ""

        console.show(cards())
        console.show(totals(scan, filters, matched, style))


@click.command()
@click.argument("id", default="latest")
@options.filter_options
@options.output_options
def export(id: str, filters: Filters, output: Output | None) -> None:
    """Write a report of scan ID (an id, a prefix or latest); by default HTML on standard output."""
    output = output or Output.choose(None, None)
    with open_scan(id, data_dir=console.data_dir()) as scan:
        scan.check(filters)
        with output.open() as out:
            write_report(output.format, scan, filters, out)
        if filters and not scan.packages:
            matched = sum(1 for _ in scan.entries(filters))
            console.notice(hidden(scan, filters, matched))
    if output.path:
        console.notice(f"Wrote {output.path}")


@click.command()
@click.argument("id")
def forget(id: str) -> None:
    """Delete scan ID (an id, a prefix or latest), and the reviews and clones that only it used.

    Verdicts, what watches have reported, and answers that were paid for all stay.
    """
    info = forget_scan(id, data_dir=console.data_dir())
    console.notice(f"Deleted scan {info.id[:8]}: {count(info.total, 'commit')} of {info.source}")
