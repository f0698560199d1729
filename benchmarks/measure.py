"""Timing a command, with the peak memory of all its processes together."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

PROGRAM = str(Path(sys.executable).with_name("commit-miner"))


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    resident_megabytes: float


def measure(command: Sequence[object], *, codes: Sequence[int] = (0,)) -> Measured:
    """`megabytes` counts shared pages once (Linux); `resident_megabytes` in every process."""
    start, peak, resident = time.perf_counter(), 0, 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error, AttributeError):
                top = psutil.Process(process.pid)
                # Between fork and exec a child shows its parent's memory, and must not count.
                started = (c for c in top.children(True) if c.cmdline() != c.parent().cmdline())
                family = [top, *started]
                usages = [member.memory_full_info() for member in family]
                peak = max(peak, sum(usage.pss for usage in usages))
                resident = max(resident, sum(usage.rss for usage in usages))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    if process.returncode not in codes:
        sys.exit(f"{command} exited with {process.returncode}")
    return Measured(time.perf_counter() - start, peak / 1e6, resident / 1e6)


def seconds(command: Sequence[object], *, codes: Sequence[int] = (0,)) -> float:
    """Wall time alone: sampling memory takes processor time from a command that uses every core."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    if (code := subprocess.run(list(map(str, command)), **quiet).returncode) not in codes:
        sys.exit(f"{command} exited with {code}")
    return time.perf_counter() - start


def median_ms(command: Sequence[object], runs: int = 9) -> float:
    return 1000 * statistics.median(seconds(command) for _ in range(runs))
