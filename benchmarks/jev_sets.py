"""The four sets of 500 commits on which the Jev engine is measured."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import commit_miner
from commit_miner.history import Repository


class CommitSet(NamedTuple):
    """The figures are the Rust commit-miner's, from a model of its request planner."""

    name: str
    head: str
    reference_requests: int
    reference_megabytes: float
    path: str = ""

    def scan(self, data_dir: str, **options: object) -> commit_miner.Scan:
        return commit_miner.scan(
            self.path, data_dir=data_dir, engine="jev", range=self.head, limit=500, **options
        )


SETS = (
    CommitSet("werkzeug", "1b00618e787f40dfb21eba29caf8f8be7c8e1d93", 1053, 24.25),
    CommitSet("curl", "5c61e168698a72b87437d58ed728bcdea6d5db42", 856, 19.36),
    CommitSet("ripgrep", "3fce3b5bb0236da2df6d99672afb8a719642eca7", 780, 17.67),
    CommitSet("vite", "a98c8d95d552c6fa98ab66fb810f5b39ad5abf49", 1161, 27.21),
)


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    names = ", ".join(one.name for one in SETS)
    parser.add_argument("sets", nargs="+", type=_set_in, metavar="CLONE", help=f"of {names}")
    return parser


@contextmanager
def pointed_at(simulator) -> Iterator[str]:
    """Start a simulator and send this process and its children there. Yields an empty folder."""
    with simulator, tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith(("JEV_", "TYPESAFE_"))]:
            del os.environ[name]
        os.environ.update(simulator.env, JEV_DATA_DIR=folder)
        yield folder


def _set_in(path: str) -> CommitSet:
    found = Repository.open(path).find_commits([one.head for one in SETS])
    for one, sha in zip(SETS, found, strict=True):
        if sha:
            return one._replace(path=path)
    sys.exit(f"{path} holds none of the sets")
