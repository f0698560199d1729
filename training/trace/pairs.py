"""Fixes with the commit that introduced their flaw."""

import csv
import random
import re
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Repository, read_headers
from commit_miner.trace import citations

_ID = re.compile(r"\b[0-9a-f]{7,64}\b")


class Pair(NamedTuple):
    fix: str
    causes: frozenset[str]


def without_ids(message: str) -> str:
    """A message without the lines that name a commit, which often quote its subject too."""
    subject, *body = message.split("\n")
    return "\n".join([_ID.sub("", subject), *(line for line in body if not _ID.search(line))])


def labelled(path: Path) -> dict[str, list[Pair]]:
    """By repository, from a CSV with the columns `repo`, `fix_sha` and `introducing_sha`."""
    causes: dict[str, dict[str, set[str]]] = {}
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            fixes = causes.setdefault(row["repo"], {})
            fixes.setdefault(row["fix_sha"], set()).add(row["introducing_sha"])
    return {
        name: [Pair(fix, frozenset(shas)) for fix, shas in fixes.items()]
        for name, fixes in causes.items()
    }


def declared(repository: Repository, size: int) -> list[Pair]:
    """A seeded sample of the fixes whose own messages say which commit was at fault."""
    shas = repository.run("rev-list", "--no-merges", repository.resolve("HEAD")).decode().split()
    named = [
        (commit.sha, names)
        for commit in read_headers(repository, shas)
        if "revert" not in commit.message.lower()
        and (
            names := citations.cited(citations.FIXES, commit.message)
            or citations.cited(citations.BLAMED, commit.message)
        )
    ]
    random.Random(0).shuffle(named)
    known = set(shas)
    pairs = (
        Pair(sha, frozenset(known.intersection(repository.find_commits(names))))
        for sha, names in named[: 2 * size]
    )
    return [pair for pair in pairs if pair.causes][:size]
