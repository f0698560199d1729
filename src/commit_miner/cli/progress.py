"""Progress on standard error: a bar with time left on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from commit_miner.cli import console

_SECONDS_BETWEEN_LINES = 3

Update = Callable[[int, int, str], None]


@contextmanager
def progress(unit: str = "commits") -> Iterator[Update]:
    """Gives a function to call with the number done, the total and a remark."""
    if not console.is_animated():
        yield _lines(unit)
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.SpinnerColumn(),
        bars.BarColumn(bar_width=24),
        bars.TextColumn("{task.percentage:.0f}% {task.completed:,}/{task.total:,} " + unit),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("left  {task.description}", markup=False),
        console=Console(stderr=True, no_color=not console.style(sys.stderr).colour),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=0)
        yield lambda done, total, remark: bar.update(
            task, completed=done, total=total, description=remark
        )


def _lines(unit: str) -> Update:
    last_time, last_done = time.monotonic(), 0

    def update(done: int, total: int, remark: str) -> None:
        nonlocal last_time, last_done
        is_first_or_last = done > last_done and (last_done == 0 or done == total)
        if is_first_or_last or time.monotonic() - last_time >= _SECONDS_BETWEEN_LINES:
            last_time, last_done = time.monotonic(), done
            console.notice(f"[{done}/{total} {unit}] {remark}".rstrip())

    return update
