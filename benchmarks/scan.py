"""A whole-history local scan beside `git log -p` and any peers, in one run."""

import argparse
import shlex
import statistics
import tempfile
from pathlib import Path

from benchmarks.measure import PROGRAM, measure, median_ms


def compare(repository: str, runs: int, peers: list[str]) -> None:
    floors, scans = [], []
    for _ in range(runs):
        floors.append(measure(["git", "-C", repository, "log", "-p"]).seconds)
        with tempfile.TemporaryDirectory() as folder:
            miner = [PROGRAM, "--data-dir", folder]
            scan = [*miner, "scan", repository, "--engine", "local"]
            scans.append(measure([*scan, "--all", "-o", Path(folder, "out.csv")], codes=(0, 1)))
            if len(scans) == runs:
                floor = statistics.median(floors)
                first = statistics.median(scan.seconds for scan in scans)
                print(f"{repository}\n  git log -p       {floor:7.2f} s")
                peak = max(scan.megabytes for scan in scans)
                print(f"  scan and CSV     {first:7.2f} s  {first / floor:.2f}x  {peak:.0f} MB")
                afterwards(miner, scan, Path(folder), first)
    for peer in peers:
        name, command = peer.split("=", 1)
        seconds = measure([word.format(repository) for word in shlex.split(command)]).seconds
        print(f"  {name:<16} {seconds:7.2f} s  {seconds / first:.2f}x the scan")


def afterwards(miner: list[str], scan: list[str], folder: Path, first: float) -> None:
    for extension in ("csv", "jsonl", "md", "html"):
        seconds, peak = measure([*miner, "export", "-o", folder / f"out.{extension}"])
        print(f"  export {extension:<9} {seconds:7.2f} s  {peak:.0f} MB")
    for flag in ("--all", "--new"):
        seconds = measure([*scan, flag], codes=(0, 1)).seconds
        print(f"  rescan {flag:<9} {seconds:7.2f} s  {seconds / first:.2f} of the first")
    for name, command in {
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
