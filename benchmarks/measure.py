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


def measure(command: Sequence[object], *, codes: Sequence[int] = (0,)) -> Measured:
    """Memory is the sum of resident sets, sampled five times a second."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error, AttributeError):
                top = psutil.Process(process.pid)
                # Between fork and exec a child shows its parent's memory, and must not count.
                started = (c for c in top.children(True) if c.cmdline() != c.parent().cmdline())
                family = [top, *started]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
    if process.returncode not in codes:
        sys.exit(f"{command} exited with {process.returncode}")
    return Measured(time.perf_counter() - start, peak / 1e6)


def median_ms(command: Sequence[object], runs: int = 9) -> float:
    """For commands too short to sample."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
