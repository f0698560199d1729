"""A whole-history local scan beside `git log -p` and any peers, in one run."""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from benchmarks.measure import PROGRAM, measure, median_ms, seconds


def commands(repository: str, store: Path) -> tuple[list[str], list[str]]:
    miner = [PROGRAM, "--data-dir", str(store)]
    return miner, [*miner, "scan", repository, "--engine", "local"]


def compare(repository: str, runs: int, peers: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        whole = ["--all", "-o", folder / "out.csv"]
        floors, scans = [], []
        for run in range(runs):
            _, scan = commands(repository, folder / str(run))
            floors.append(seconds(["git", "-C", repository, "log", "-p"]))
            scans.append(seconds([*scan, *whole], codes=(0, 1)))
        floor, first = statistics.median(floors), statistics.median(scans)
        miner, scan = commands(repository, folder / "kept")
        _, peak, resident = measure([*scan, *whole], codes=(0, 1))
        print(f"{repository}\n  git log -p       {floor:7.2f} s")
        print(f"  scan and CSV     {first:7.2f} s  {first / floor:.2f}x")
        print(f"  memory           {peak:7.0f} MB; resident sets add up to {resident:.0f} MB")
        afterwards(miner, scan, folder, first)
    for peer in peers:
        name, command = peer.split("=", 1)
        taken = seconds([word.format(repository) for word in shlex.split(command)])
        print(f"  {name:<16} {taken:7.2f} s  {taken / first:.2f}x the scan")


def afterwards(miner: list[str], scan: list[str], folder: Path, first: float) -> None:
    for extension in ("csv", "jsonl", "md", "html"):
        export = [*miner, "export", "-o", folder / f"out.{extension}"]
        taken, peak = seconds(export), measure(export).resident_megabytes
        print(f"  export {extension:<9} {taken:7.2f} s  {peak:.0f} MB")
    for flag in ("--all", "--new"):
        taken = seconds([*scan, flag], codes=(0, 1))
        print(f"  rescan {flag:<9} {taken:7.2f} s  {taken / first:.2f} of the first")
    for name, command in {
        "newest 250": [*scan, "--no-cache"],
        "one commit": [*scan, "--commit", "HEAD", "--no-cache"],
        "--help": [*miner, "--help"],
        "list": [*miner, "list"],
    }.items():
        print(f"  {name:<16} {median_ms(command):7.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--peer", action="append", default=[], help="NAME=COMMAND, with {} for the repository"
    )
    arguments = parser.parse_args()
    for path in arguments.repositories:
        compare(path, arguments.runs, arguments.peer)
