"""Fill a disk under a scan: the error must be plain, and `resume` must give a clean run's result.

DISK is an empty file system of its own, as from `mount -t tmpfs -o size=32m disk DISK`.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import commit_miner
from benchmarks.measure import PROGRAM
from commit_miner.store import Database


def trial(source: str, disk: Path, room: int, clean: bytes) -> str:
    with tempfile.TemporaryDirectory(dir=disk) as folder:
        ballast, report = Path(folder, "ballast"), Path(folder, "report.jsonl")
        ballast.write_bytes(bytes(shutil.disk_usage(disk).free - room))
        program = [PROGRAM, "--data-dir", folder]
        scan = [*program, "scan", source, "--all", "--engine", "local", "-o", report]
        first = subprocess.run(scan, capture_output=True, env=os.environ | {"TMPDIR": folder})
        assert b"Traceback" not in first.stderr, first.stderr
        assert first.returncode == 0 or (b"free" in first.stderr and not report.exists()), first
        ballast.unlink()
        with Database(folder) as database:
            assert database.query("PRAGMA integrity_check") == [("ok",)]
        scans = commit_miner.list_scans(data_dir=folder)
        again = [*program, "resume", "-o", report] if scans else scan
        subprocess.run(again, capture_output=True, check=True)
        assert report.read_bytes() == clean
        if not scans:
            return "before the scan was saved"
        if scans[0].classified < scans[0].total:
            return "while reviewing"
        return "while exporting" if first.returncode else "never"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("disk", type=Path)
    parser.add_argument("--trials", type=int, default=30)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [PROGRAM, "--data-dir", folder, "scan", arguments.source, "--all", "-f", "jsonl"]
        clean = subprocess.run([*command, "--engine=local"], capture_output=True, check=True).stdout
    free, last = shutil.disk_usage(arguments.disk).free, arguments.trials - 1
    rooms = (int(free * (step / last) ** 3) for step in range(arguments.trials))
    print(Counter(trial(arguments.source, arguments.disk, room, clean) for room in rooms))
