"""Running a scan to its end in front of a person, and closing with the right exit code."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import click

from commit_miner.cli import console
from commit_miner.cli.output import Output
from commit_miner.cli.progress import progress
from commit_miner.errors import MinerError
from commit_miner.report import write_report
from commit_miner.report.summary import summary
from commit_miner.report.text import cost, count
from commit_miner.review.filters import Filters
from commit_miner.review.labels import SECURITY_TYPES
from commit_miner.scanning.loop import Scan
from commit_miner.scanning.saved import SavedScan

UNFINISHED, MATCHED, INTERRUPTED = 1, 3, 130


def run(scan: Scan, filters: Filters, output: Output | None, fail_on: Filters | None) -> None:
    stopped: MinerError | None = None
    with _patient_interrupt() as is_interrupted:
        try:
            _work(scan, is_interrupted)
        except MinerError as error:
            stopped = error
    resume = f"`{console.program()} resume {scan.id[:8]}`"
    if is_interrupted():
        console.notice(f"Interrupted. Finished reviews are saved; {resume} does the rest.")
        raise click.exceptions.Exit(INTERRUPTED)
    if stopped:
        with suppress(MinerError):  # What stopped the scan is the news, not what follows from it.
            if output:
                _present(scan.saved(), filters, output)
        raise MinerError(str(stopped), f"{stopped.hint} Then {resume} does the rest.".strip())
    saved = scan.saved()
    _present(saved, filters, output)
    raise click.exceptions.Exit(_exit_code(saved, filters, fail_on))


def _work(scan: Scan, is_interrupted: Callable[[], bool]) -> None:
    flagged = 0
    with progress() as update, closing(scan.batches()) as batches:
        if console.is_animated():
            update(scan.done, scan.total, scan.activity)
        for batch in batches:
            flagged += sum(review.type in SECURITY_TYPES for review in batch)
            remarks = [f"{flagged:,} flagged"]
            if usage := scan.usage:
                remarks += [
                    count(usage.requests, "call"),
                    f"{usage.cache_hits:,} cached",
                    cost(usage.usd),
                ]
            update(scan.done, scan.total, " · ".join(filter(None, [*remarks, scan.activity])))
            if is_interrupted():
                return


def _present(saved: SavedScan, filters: Filters, output: Output | None) -> None:
    # A reader that stops early changes nothing about how the scan went.
    with suppress(BrokenPipeError):
        if output:
            with output.open() as out:
                write_report(output.format, saved, filters, out)
    stream = sys.stderr if output and output.path is None else sys.stdout
    with suppress(BrokenPipeError):
        console.show(summary(saved, filters, console.style(stream), console.program()), stream)
    if output and output.path:
        console.notice(f"Wrote {output.path}")


def _exit_code(saved: SavedScan, filters: Filters, fail_on: Filters | None) -> int:
    if saved.info.status != "completed":
        return UNFINISHED
    if not fail_on:
        return 0
    if matched := saved.tripping(fail_on, filters.min_probability):
        console.notice(f"{count(matched, 'commit')} matched --fail-on {','.join(fail_on.only)}.")
    return MATCHED if matched else 0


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
