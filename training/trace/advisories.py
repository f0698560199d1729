"""Advisories whose fix is known, with everything that gives it away removed."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from commit_miner.history import Commit, Repository, read_commits
from commit_miner.history.fingerprints import fingerprint
from commit_miner.trace.words import likeness

MOST_PER_REPOSITORY = 20
_LINK = re.compile(r"github\.com/[\w.-]+/([\w.-]+)/(?:pull/\d+/)?commits?/([0-9a-f]{7,40})")
_GIVEAWAYS = re.compile(r"https?://\S+|[.-]\d{14}-[0-9a-f]{12}|\b(?=\d*[a-f])[0-9a-f]{7,40}\b|#\d+")


class Case(NamedTuple):
    name: str
    text: str
    fixes: frozenset[str]


def open_mirror(mirrors: Path, name: str) -> Repository:
    """`mirrors` holds each repository as `OWNER+NAME/repo`."""
    return Repository.open(mirrors / name.replace("/", "+") / "repo")


def index(databases: Sequence[Path]) -> dict[str, dict[Path, set[str]]]:
    """The commits that each OSV file links, by the last part of the repository's name."""
    linked: dict[str, dict[Path, set[str]]] = {}
    for path in sorted(path for folder in databases for path in folder.rglob("*-*-*.*")):
        for name, sha in _LINK.findall(path.read_text(encoding="utf-8")):
            linked.setdefault(name.lower(), {}).setdefault(path, set()).add(sha)
    return linked


def cases(repository: Repository, name: str, linked: dict[Path, set[str]]) -> list[Case]:
    """A seeded sample, so that no one project decides a figure."""
    found = list({case.fixes: case for case in _cases(repository, linked)}.values())
    return random.Random(name).sample(found, min(len(found), MOST_PER_REPOSITORY))


def _cases(repository: Repository, linked: dict[Path, set[str]]) -> Iterator[Case]:
    reachable = set(repository.look_up("rev-list", "--branches", "--tags", "HEAD").split())
    for path, names in linked.items():
        record = yaml.load(path.read_text(encoding="utf-8"), yaml.CBaseLoader)
        fixes = reachable.intersection(repository.find_commits(sorted(names)))
        if fixes and "withdrawn" not in record:
            yield Case(record["id"], json.dumps(_blinded(record)), frozenset(fixes))


def _blinded(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _blinded(value) for key, value in node.items() if key != "references"}
    if isinstance(node, list):
        return [_blinded(x) for x in node if not (isinstance(x, dict) and x.get("type") == "GIT")]
    return _GIVEAWAYS.sub("", node)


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
