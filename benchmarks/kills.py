"""`kill -9` a scan at random moments: no finished review may be lost, and `resume` must agree."""

import argparse
import random
import subprocess
import tempfile
import time
from collections import Counter

import commit_miner
from benchmarks.measure import PROGRAM
from commit_miner.store import Database


def classified(folder: str) -> int:
    return sum(scan.classified for scan in commit_miner.list_scans(data_dir=folder))


def trial(command: list[str], seconds: float, clean: list[commit_miner.Review]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([*command, "--data-dir", folder], **quiet) as process:
            time.sleep(seconds)
            finished = classified(folder) if seconds > 0.5 else 0
            process.kill()
        with Database(folder) as database:
            assert database.query("PRAGMA integrity_check") == [("ok",)]
        if not (scans := commit_miner.list_scans(data_dir=folder)):
            return "before the scan was saved"
        assert scans[0].classified >= finished
        with commit_miner.resume(data_dir=folder) as resumed:
            assert list(resumed.finish().reviews()) == clean
        return "after it ended" if scans[0].status == "completed" else "midway"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--kills", type=int, default=100)
    arguments = parser.parse_args()
    command = [PROGRAM, "scan", arguments.repository, "--all", "--engine", "local"]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([*command, "--data-dir", folder], check=True, capture_output=True)
        duration = time.perf_counter() - start
        clean = list(commit_miner.open_scan(data_dir=folder).reviews())
    moments = random.Random(1)
    print(
        Counter(trial(command, moments.uniform(0, duration), clean) for _ in range(arguments.kills))
    )
