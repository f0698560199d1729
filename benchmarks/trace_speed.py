"""How long `find`, `missing` and `origin` take from the command line, start-up included.

    python -m benchmarks.trace_speed MIRRORS PAIRS.csv LABELS DATABASE...

MIRRORS holds each repository as `OWNER+NAME/repo`; PAIRS.csv, LABELS and DATABASE are as for
`benchmarks.origin` and `benchmarks.find`. Memory is the peak of the largest process.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from training.trace.advisories import cases, index, open_mirror
from training.trace.pairs import labelled

ADVISED = ("gogs/gogs", "matrix-org/synapse")
BRANCHES = (
    ("containerd/containerd", "main", "release/1.5"),
    ("systemd/systemd-stable", "main~700", "v254-stable"),
    ("apache/cxf", "main", "3.3.x-fixes"),
)


def run(*words: object) -> tuple[float, float, int, int]:
    """Seconds on the clock and of CPU, megabytes, and lines of output."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        command = [sys.executable, "-m", "commit_miner", *map(str, words), "-f", "jsonl"]
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--data-dir", folder], stdout=output, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        assert status == 0, command
        output.seek(0)
        return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10, len(list(output))


def report(name: str, runs: Sequence[tuple[float, float, int, int]]) -> None:
    clock, cpu, memory, _ = zip(*runs, strict=True)
    print(f"{name}: median {statistics.median(clock):.1f} s, longest {max(clock):.1f} s,", end=" ")
    print(f"median CPU {statistics.median(cpu):.1f} s, {max(memory)} MB", flush=True)


def main(mirrors: Path, pairs: Path, labels: Path, databases: list[Path]) -> None:
    linked = index(sorted(labels.glob("*-fixes.csv")), databases)
    for name in ADVISED:
        repository = open_mirror(mirrors, name)
        size = repository.look_up("rev-list", "--count", "--branches", "--tags").strip()
        runs = []
        for case in cases(repository, name, linked[name])[:5]:
            with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
                print(case.text(), file=file, flush=True)
                runs.append(run("find", repository.git_dir, file.name))
        report(f"find, {name}, {size} commits", runs)
    for name, upstream, branch in BRANCHES:
        one = run("missing", open_mirror(mirrors, name).git_dir, "--from", upstream, "--in", branch)
        report(f"missing, {name} {branch}, {one[-1]} upstream commits", [one])
    fixes = [(name, pair.fix) for name, own in labelled(pairs).items() for pair in own][::8]
    runs = [run("origin", open_mirror(mirrors, name).git_dir, fix) for name, fix in fixes]
    report(f"origin, {len(runs)} fixes", runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("databases", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
