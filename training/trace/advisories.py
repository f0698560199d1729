"""Advisories whose fix is known, with everything that gives it away removed."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from commit_miner.advisories.ids import find_ids
from commit_miner.advisories.model import Advisory
from commit_miner.advisories.reading import advisory_files, parse_advisory
from commit_miner.errors import MinerError
from commit_miner.history import Commit, Repository, read_commits
from commit_miner.history.fingerprints import fingerprint
from commit_miner.trace.words import likeness

MOST_PER_REPOSITORY = 20
_HELD_OUT = Path(__file__).parent.with_name("held-out.txt")
_COMMIT_IDS = re.compile(r"[.-]\d{14}-[0-9a-f]{12}|\b(?=\d*[a-f])[0-9a-f]{7,40}\b")
_LINKS = re.compile(r"https?://[^\s\"]+|#\d+")


class Case(NamedTuple):
    path: Path
    fixes: frozenset[str]

    def text(self) -> str:
        """The record as its file has it, without links, commit ids or issue numbers."""
        return _COMMIT_IDS.sub("", re.sub(r"https?://[^\s\"'\\]+|#\d+", "", self._whole()))

    def advisory(self, keep_tickets: bool = False) -> Advisory:
        """Likewise, but links to issues and pull requests may stay."""
        whole = parse_advisory(self._whole())
        text = _COMMIT_IDS.sub("", whole.text if keep_tickets else _LINKS.sub("", whole.text))
        links = [link for link in whole.links if keep_tickets and not _COMMIT_IDS.search(link)]
        return replace(whole, text=text, links=tuple(links), commits=(), introducers=())

    def _whole(self) -> str:
        return self.path.read_text(encoding="utf-8")


class Sample(NamedTuple):
    name: str
    repository: Repository
    cases: list[Case]


def samples(mirrors: Path, labels: Path, databases: Sequence[Path], split: str) -> Iterator[Sample]:
    """Each mirrored repository of the split `train`, `dev` or `held-out` that has a known fix."""
    with (labels / "security-repos.csv").open(encoding="utf-8", newline="") as file:
        splits = {row["repo"].lower(): row["split"] for row in csv.DictReader(file)}
    splits |= dict.fromkeys(_HELD_OUT.read_text(encoding="utf-8").lower().split(), "held-out")
    known = index(sorted(labels.glob("*-fixes.csv")), databases)
    for folder in sorted(mirrors.glob("*+*")):
        name = folder.name.lower().replace("+", "/")
        if name in known and splits.get(name, "train") == split:
            repository = open_mirror(mirrors, folder.name)
            if chosen := cases(repository, name, known[name]):
                yield Sample(name, repository, chosen)


def open_mirror(mirrors: Path, name: str) -> Repository:
    """`mirrors` holds each repository as `OWNER+NAME/repo`."""
    return Repository.open(mirrors / name.replace("/", "+") / "repo")


def index(tables: Sequence[Path], databases: Sequence[Path]) -> dict[str, list[Case]]:
    """By repository, the records whose fixes are in tables of `repo,sha,advisory`."""
    fixes = defaultdict[str, dict[str, set[str]]](lambda: defaultdict(set))
    for table in tables:
        with table.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                fixes[row["advisory"]][row["repo"].lower()].add(row["sha"])
    found = defaultdict[str, list[Case]](list)
    for path in (path for folder in databases for path in advisory_files(folder)):
        text = path.read_text(encoding="utf-8", errors="replace")
        shas = defaultdict[str, set[str]](set)
        for name in _ids(text) if any(name in fixes for name in find_ids(text)) else ():
            for repository, own in fixes.get(name, {}).items():
                shas[repository] |= own
        for repository, own in shas.items():
            found[repository].append(Case(path, frozenset(own)))
    return found


def _ids(text: str) -> Sequence[str]:
    try:
        advisory = parse_advisory(text)
    except MinerError:
        return ()
    return () if advisory.withdrawn else advisory.ids


def cases(repository: Repository, name: str, known: Sequence[Case]) -> list[Case]:
    """A seeded sample with no fix twice, so that no one project or flaw decides a figure."""
    reachable = set(repository.look_up("rev-list", "--branches", "--tags", "HEAD").split())
    names = sorted({sha for case in known for sha in case.fixes})
    full = dict(zip(names, repository.find_commits(names), strict=True))
    found, taken = list[Case](), set[str]()
    for case in random.Random(name).sample(list(known), len(known)):
        fixes = reachable.intersection(map(full.get, case.fixes))
        if fixes and fixes.isdisjoint(taken):
            found.append(Case(case.path, frozenset(fixes)))
            taken |= fixes
    return found[:MOST_PER_REPOSITORY]


def same_change(
    repository: Repository, fixes: frozenset[str], others: Iterable[Commit]
) -> set[str]:
    """The linked fixes, their copies on other branches, and small merges or their parts."""
    linked = list(read_commits(repository, sorted(fixes), first_parent=True))
    prints = [fingerprint(commit, 0) for commit in linked]

    def brought(commit: Commit) -> set[str]:
        if len(commit.parents) < 2:
            return set()
        shas = (
            repository.run("rev-list", "-6", commit.sha, f"^{commit.parents[0]}").decode().split()
        )
        return set(shas) if len(shas) < 6 else set()

    parts = set().union(*map(brought, linked))

    def is_same(commit: Commit) -> bool:
        own = fingerprint(commit, 0)
        return any(
            likeness(own.lines, fix.lines) >= (0.3 if own.title == fix.title else 0.7)
            or (own.lines & fix.lines and (commit.sha in parts or fix.sha in brought(commit)))
            for fix in prints
        )

    return {*fixes, *(commit.sha for commit in others if is_same(commit))}
