"""Peak memory while Jev's simulator reviews one commit with a huge diff."""

import argparse
import json
import random
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.jev_sets import pointed_at
from benchmarks.measure import PROGRAM
from tests.repos import Repo
from tests.simulator.process import SimulatorProcess


def source(size: int, seed: int, separator: str) -> bytes:
    chance = random.Random(seed)
    line = "    total_{} = combine(first_value, second_value, limit={});" + separator
    lines = (line.format(number, chance.randrange(9999)) for number in range(size // 68))
    return "".join(lines).encode()


def peaks(command: list[str]) -> tuple[int, int]:
    """The resident bytes of the scan itself, and with its Git processes, sampled every 20 ms."""
    own = together = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as scan:
        while scan.poll() is None:
            with suppress(psutil.Error):
                sizes = [one.memory_info().rss for one in (scan, *scan.children(recursive=True))]
                own, together = max(own, sizes[0]), max(together, sum(sizes))
            time.sleep(0.02)
    return own, together


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--files", type=int, default=1)
    parser.add_argument("--one-line", action="store_true", help="write no line breaks")
    parser.add_argument("--rewrite", action="store_true", help="replace files half the size")
    options = parser.parse_args()
    size, separator = options.megabytes * 10**6 // options.files, " " if options.one_line else "\n"
    with pointed_at(simulator := SimulatorProcess()) as folder:
        repo, report = Repo(Path(folder, "repo")), Path(folder, "report.jsonl")
        rounds = 2 if options.rewrite else 1
        for round_ in range(rounds):
            seeds = {f"{index}.c": index + round_ for index in range(options.files)}
            files = {path: source(size // rounds, seed, separator) for path, seed in seeds.items()}
            repo.commit("Write", files)
        start = time.perf_counter()
        scan = [PROGRAM, "scan", str(repo.path), "-n", "1", "--engine=jev"]
        own, together = peaks([*scan, "-o", str(report)])
        seconds, calls = time.perf_counter() - start, simulator.take_calls()
        row = json.loads(report.read_text())
    print(
        f"{row['status']}, {row['coverage']}\n"
        f"{sum(call.size for call in calls) / 1e6:.0f} MB in {len(calls)} requests,"
        f" {seconds:.0f} s\n"
        f"peak: {own / 1e6:.0f} MB, or {together / 1e6:.0f} MB with Git"
    )
