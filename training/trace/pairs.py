"""Fixes with the commit that introduced their flaw."""

import csv
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Commit, Repository, citations, read_commits, read_headers
from commit_miner.history.objects import read_blobs

_ID = re.compile(r"\b[0-9a-f]{7,64}\b")
_CURL_ROW = re.compile(r'"[\w.-]+\.html\|([\d.]+)\|([\d.]+)\|[^|]*\|(CVE-[\d-]+)')
_YEAR = 365 * 86_400


class Pair(NamedTuple):
    fix: str
    causes: frozenset[str]
    versions: tuple[str, ...] = ()
    """The first and the last affected version, if they are known."""


def read_blind(repository: Repository, sha: str) -> Commit:
    """A fix without the lines of its message that name a commit, and often quote its subject."""
    (fix,) = read_commits(repository, [sha], first_parent=True, context=0)
    subject, *body = fix.message.split("\n")
    lines = [_ID.sub("", subject), *(line for line in body if not _ID.search(line))]
    return replace(fix, message="\n".join(lines))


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


def curl_advisories(website: Repository, curl: Repository) -> Iterator[Pair]:
    """Each advisory on curl's website that names its fix. Some name no cause."""
    docs = f"{website.resolve('HEAD')}:docs"
    rows = _CURL_ROW.findall(website.run("show", f"{docs}/vuln.pm").decode())
    pages = read_blobs(website, (f"{docs}/{cve}.md" for *_, cve in rows))
    for first, last, cve in rows:
        text = pages.get(f"{docs}/{cve}.md", b"").decode()
        named = (
            re.findall(rf"{key}-in: \S+/(\w{{7,40}})", text) for key in ("Fixed", "Introduced")
        )
        fixes, causes = (list(filter(None, curl.find_commits(names))) for names in named)
        if fixes:
            yield Pair(fixes[0], frozenset(causes), (first, last))


def declared(repository: Repository) -> list[Pair]:
    """The fixes whose own messages say which commit was at fault."""
    shas = repository.run("rev-list", "--no-merges", repository.resolve("HEAD")).decode().split()
    by_start = {sha[:7]: sha for sha in shas}
    pairs = (
        Pair(commit.sha, frozenset(_known(_blamed(commit.message), by_start)))
        for commit in read_headers(repository, shas)
        if "revert" not in commit.message.lower()
    )
    return [pair for pair in pairs if pair.causes]


def _blamed(message: str) -> list[str]:
    return citations.cited(citations.FIXES, message) or citations.cited(citations.BLAMED, message)


def _known(names: Iterable[str], by_start: dict[str, str]) -> Iterator[str]:
    return (sha for name in names if (sha := by_start.get(name[:7], "")).startswith(name))


def years_to_fix(repository: Repository, pairs: Sequence[Pair]) -> dict[Pair, float]:
    """How long each flaw lived. Pairs with a commit that the repository lacks are left out."""
    shas = list({sha for pair in pairs for sha in (pair.fix, *pair.causes)})
    times = {c.sha: c.timestamp for c in read_headers(repository, shas) if c.timestamp}
    return {
        pair: (times[pair.fix] - min(times[sha] for sha in pair.causes)) / _YEAR
        for pair in pairs
        if times.keys() >= {pair.fix, *pair.causes}
    }


def long_lived(repository: Repository, pairs: Sequence[Pair], size: int) -> list[Pair]:
    """A seeded sample that favours old flaws.

    Fuzzers and `Fixes:` trailers mostly name last month's regressions; vulnerabilities live for
    years (Alexopoulos et al., USENIX Security 2022).
    """
    years, draw = years_to_fix(repository, pairs), random.Random(0)
    keys = {pair: draw.expovariate(min(max(age, 0.02), 4)) for pair, age in years.items()}
    return sorted(keys, key=keys.__getitem__)[:size]
