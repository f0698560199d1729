"""The same jobs through the command line, the library and MCP. Times are medians.

The command line pays for its start each time. The library and the server are already running.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import commit_miner as miner
from benchmarks.measure import PROGRAM, seconds
from tests.mcp.serving import Served, isolated, served

ADVISORY = "A crafted header causes a denial of service while a request is parsed."
Jobs = dict[str, tuple[list[str], Callable[[], object], Callable[[], object]]]


def reading(server: Served, repository: str, data: Path) -> Jobs:
    def saved(**filters: object) -> list[miner.Review]:
        with miner.open_scan(data_dir=data) as scan:
            return list(scan.reviews(miner.Filters(**filters)))

    def one() -> object:
        with miner.open_scan(data_dir=data) as scan:
            return scan.evidence(scan.review(fix))

    fix = miner.open_scan(data_dir=data).security_fixes()[0].sha
    tool = partial(partial, server.call)
    return {
        "list": (["list"], partial(miner.list_scans, data_dir=data), tool("history_scans")),
        "security fixes": (
            ["show", "--only=security"],
            partial(saved, only="security"),
            tool("history_query", only=["security"], order="security"),
        ),
        "... at a new threshold": (
            ["show", "--only=security", "--min-probability=0.1"],
            partial(saved, only="security", min_probability=0.1),
            tool("history_query", only=["security"], min_probability=0.1),
        ),
        "every commit; MCP a page": (["show"], saved, tool("history_query", order="security")),
        "one review": (["show", "--commit", fix], one, tool("history_commit", sha=fix)),
        "find": (
            ["find", repository, ADVISORY],
            partial(miner.find_fix, repository, ADVISORY),
            tool("history_find", source=repository, advisory=ADVISORY),
        ),
        "origin": (
            ["origin", repository, fix],
            partial(miner.trace_origin, repository, fix),
            tool("history_origin", source=repository, fixes=[fix]),
        ),
        "missing": (
            ["missing", repository, "--from=HEAD", "--in=HEAD~300"],
            partial(miner.missing_fixes, repository, "HEAD", "HEAD~300", data_dir=data),
            tool("history_missing", source=repository, upstream="HEAD", branch="HEAD~300"),
        ),
    }


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def row(name: str, *times: float) -> None:
    print(f"  {name:<26}" + "".join(f"{1000 * taken:10,.0f}" for taken in times), flush=True)


def compare(repository: str, folder: Path) -> None:
    """Each interface scans into a store of its own, so that none reuses another's reviews."""
    env, data = isolated(folder) | {"JEV_FILE_ROOTS": repository}, folder / "data"
    scan = [PROGRAM, "--data-dir", folder / "cli", "scan", repository, "--all", "--engine=local"]
    print(f"{repository}\n  {'ms':<26}{'command':>10}{'library':>10}{'MCP':>10}")
    with served(env=env) as server:
        row(
            "scan the whole history",
            seconds(scan),
            timed(lambda: list(miner.scan(repository, all=True, engine="local", data_dir=folder))),
            timed(lambda: server.call("history_scan", source=repository, all=True)),
        )
        for name, (words, *calls) in reading(server, repository, data).items():
            ways = [partial(seconds, [PROGRAM, "--data-dir", data, *words]), *calls]
            row(name, *(statistics.median(timed(way) for _ in range(3)) for way in ways))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    for path in parser.parse_args().repositories:
        with tempfile.TemporaryDirectory() as scratch:
            compare(str(path.resolve()), Path(scratch))
