"""Running a scan to its end in front of a person, and closing with the right exit code."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import NoReturn

import click

from commit_miner.cli import console
from commit_miner.cli.output import Output
from commit_miner.cli.progress import progress
from commit_miner.errors import MinerError
from commit_miner.report import write_report
from commit_miner.report.style import Style
from commit_miner.report.summary import summary
from commit_miner.report.text import cost, count
from commit_miner.review.filters import Filters
from commit_miner.review.labels import SECURITY_TYPES
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Entry
from commit_miner.scanning.loop import Scan
from commit_miner.scanning.saved import SavedScan

UNFINISHED, MATCHED, INTERRUPTED = 1, 3, 130
_MATCHES_NAMED = 10


def run(scan: Scan, filters: Filters, output: Output | None, fail_on: Filters | None) -> None:
    stopped = work(scan)
    saved = scan.saved()
    tripped = saved.tripping(fail_on, filters.min_probability) if fail_on else []

    def closing_view(style: Style) -> Iterable[str]:
        return summary(saved, filters, style, console.program())

    try:
        if stopped:
            with suppress(MinerError):  # What stopped the scan is the news, not what follows.
                if output:
                    present(saved, filters, output, closing_view)
            stop(scan, stopped)
        is_delivered = present(saved, filters, output, closing_view)
    finally:
        if fail_on and tripped:
            _announce(saved, tripped, fail_on)
    if is_delivered and saved.options.new:
        scan.mark_reported(but=_hidden_fixes(saved, filters) - {entry.sha for entry in tripped})
    is_finished = saved.info.status == "completed"
    raise click.exceptions.Exit(UNFINISHED if not is_finished else MATCHED if tripped else 0)


def work(scan: Scan) -> MinerError | None:
    """Do the scan with a progress line, and return what stopped it, if anything. Ctrl+C exits."""
    stopped = None
    with _patient_interrupt() as is_interrupted:
        try:
            _work(scan, is_interrupted)
        except MinerError as error:
            stopped = error
    if is_interrupted():
        console.notice(f"Interrupted. Finished reviews are saved; {_resume(scan)} does the rest.")
        raise click.exceptions.Exit(INTERRUPTED)
    for source in scan.new_watches:
        console.notice(f"{source} has no earlier --new run, so this one starts its watch.")
    return stopped


def stop(scan: Scan, error: MinerError) -> NoReturn:
    raise MinerError(str(error), f"{error.hint} Then {_resume(scan)} does the rest.".strip())


def _resume(scan: Scan) -> str:
    return f"`{console.program()} resume {scan.id[:8]}`"


def _work(scan: Scan, is_interrupted: Callable[[], bool]) -> None:
    flagged = 0
    with progress() as update, closing(scan.batches()) as batches:
        if console.is_animated():
            update(scan.done, scan.total, scan.activity)
        for batch in batches:
            flagged += sum(review.type in SECURITY_TYPES for review in batch)
            remarks = [f"{flagged:,} flagged"] if flagged else []
            if usage := scan.usage:
                remarks += [
                    count(usage.requests, "call"),
                    f"{usage.cache_hits:,} cached",
                    cost(usage.usd),
                ]
            update(scan.done, scan.total, " · ".join(filter(None, [*remarks, scan.activity])))
            if is_interrupted():
                return


def present(
    saved: SavedScan,
    filters: Filters,
    output: Output | None,
    view: Callable[[Style], Iterable[str]],
) -> bool:
    """Write the report and the closing `view`, and say whether the result got out whole.

    A reader that stops early is no error."""
    is_whole = False
    with suppress(BrokenPipeError):
        if output:
            with output.open() as out:
                write_report(output.format, saved, filters, out)
            is_whole = True
    stream = sys.stderr if output and output.path is None else sys.stdout
    with suppress(BrokenPipeError):
        console.show(view(console.style(stream)), stream)
        is_whole = is_whole or not output
    if output and output.path:
        console.notice(f"Wrote {output.path}")
    return is_whole


def _announce(saved: SavedScan, tripped: Sequence[Entry], fail_on: Filters) -> None:
    """Name the matches, since a filter may have kept them out of the report."""
    console.notice(f"{count(len(tripped), 'commit')} matched --fail-on {','.join(fail_on.only)}:")
    named = tripped if saved.options.new else tripped[:_MATCHES_NAMED]
    for review in saved.reviews_of(named, None):
        console.notice(f"  {review.sha[:10]}  {review.headline}")


def _hidden_fixes(saved: SavedScan, filters: Filters) -> set[str]:
    """A watch still owes the security fixes that a filter kept out of its report."""
    if not filters:
        return set()
    flagged = {entry.sha for entry in saved.entries() if is_flagged(entry)}
    return flagged - {entry.sha for entry in saved.entries(filters)}


@contextmanager
def _patient_interrupt() -> Iterator[Callable[[], bool]]:
    """The first Ctrl+C waits for reviews in hand to be saved; a second does not."""
    presses = 0

    def on_interrupt(*_: object) -> None:
        nonlocal presses
        presses += 1
        if presses > 1:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield lambda: presses > 0
    finally:
        signal.signal(signal.SIGINT, previous)
