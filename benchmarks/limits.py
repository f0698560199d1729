"""Input past each limit, given to the command line with each process capped at 1.5 GB (Linux)."""

import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import PROGRAM
from tests.repos import Repo

CAP = 1536 << 20
Case = tuple[str, list[object], str, str]
"""A name, arguments, standard input, and words of the expected refusal."""


def commits(folder: Path) -> Iterator[Case]:
    for name, shape, refusal in (
        ("ten billion files", (10, 10), "more memory"),
        ("216,000 files", (3, 60), "200,000 files"),
        ("a diff of 11 GB", (5, 10, "a line of twenty bytes\n" * 5000), "512 MB"),
        ("folders 60,000 deep", (60_000, 1), "could not be read"),
    ):
        repo = Repo(folder / name)
        repo.commit("First", {"a.py": "a\n"})
        repo.bomb(*shape)
        yield name, ["scan", repo.path, "--engine=local"], "", refusal


def files(folder: Path) -> Iterator[Case]:
    repo = Repo(folder / "small")
    repo.commit("First", {"a.py": "a\n"})
    find, rows = ["find", repo.path, "-"], "sha,label\n"
    yield "an endless list", ["fleet", "/dev/zero"], "", "128 MB"
    yield "a cell of 1 MB", ["verdict", "--import", "-"], rows + "a" * 10**6, "field larger"
    yield "1.1 million labels", ["eval", "-"], rows + "abcdef,1\n" * 1_100_000, "1,048,576 lines"
    yield "an advisory of 100 MB", find, "word " * 20_000_000, "2,000,000 characters"
    yield "JSON a million deep", find, '{"a":' + "[" * 10**6, "not a well-formed"
    yield "YAML a million deep", find, "id: a\ndetails: " + "[" * 10**6, "not a well-formed"
    yield "a text of 100 MB to judge", ["check", "Is it?"], "word " * 20_000_000, "200,000"


def messages() -> Iterator[Case]:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "limits", "version": "1"}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    yield "an MCP message of 500 MB", ["mcp"], f"{line}\n{'x' * 500_000_000}\n", "32 MB"


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, words, text, refusal in (*commits(folder), *files(folder), *messages()):
            command = [PROGRAM, "--data-dir", scratch, *map(str, words)]
            given, start = text.encode(), time.perf_counter()
            done = subprocess.run(command, input=given, capture_output=True, preexec_fn=cap)
            said = (done.stdout + done.stderr).decode()
            assert refusal in said and "Traceback" not in said, (name, said[-1000:])
            print(f"{name:<28}{time.perf_counter() - start:5.1f} s", flush=True)
