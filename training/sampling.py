"""Choosing the commits that the security heads learn from."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from commit_miner.history import Commit, Repository, read_headers
from training.corpus import Corpus

Kind = Literal["fix", "branch", "random", "suspect"]

_LONGEST_BRANCH = 3
_SUSPECTS = 200
_DAY = 86_400
_HELD_OUT = Path(__file__).with_name("held-out.txt")
_MOVED = Path(__file__).with_name("moved.csv")
_SUSPECT = re.compile(
    r"cve-\d|ghsa-|secur|vulnera|exploit|attack|malicious|xss|csrf|ssrf|xxe|redos|inject|travers"
    r"|overflow|over-?read|out.of.bound|oob|use.after|double.free|denial.of|sanitiz|escap|bypass"
    r"|unauthori|disclos|smuggl|spoof|pollution|open.redirect|crafted|null.(?:pointer|ptr|deref)"
    r"|infinite.(?:loop|recurs)|permission.check|timing.safe|constant.time"
)


class Row(NamedTuple):
    """`fix` is named by an advisory, and `branch` is part of a short merge that is.

    `random` is any other commit from the same years. `suspect` is one whose message sounds like
    security: many are fixes that no advisory names.
    """

    repo: str
    sha: str
    kind: Kind
    cwes: tuple[str, ...] = ()


def known_fixes(corpus: Corpus) -> dict[str, dict[str, set[str]]]:
    """CWEs by lower-case repository and by sha, which may be abbreviated."""
    fixes: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    moved = dict(line.split(",") for line in _MOVED.read_text().split())
    for row in corpus.table("security-fixes.csv"):
        repo = row["repo"].lower()
        fixes[moved.get(repo, repo)][row["sha"]].update(re.findall(r"CWE-\d+", row["cwe"]))
    return fixes


def trainable(corpus: Corpus) -> list[str]:
    """The clones that are not dev, not held out, and no fork of those."""
    held_out = corpus.dev | set(_HELD_OUT.read_text().lower().split())
    roots = {root for repo in held_out & set(corpus.folders) for root in _roots(corpus, repo)}
    others = (repo for repo in corpus.folders if repo not in held_out)
    return [repo for repo in others if roots.isdisjoint(_roots(corpus, repo))]


def training_rows(corpus: Corpus) -> Iterator[Row]:
    """A sample of each trainable repository that has known fixes."""
    fixes = known_fixes(corpus)
    for repo in trainable(corpus):
        if repo in fixes:
            labels = repr(sorted((sha, sorted(cwes)) for sha, cwes in fixes[repo].items()))
            key = f"sample {repo} {zlib.crc32(labels.encode())}"
            rows = corpus.remember(key, partial(_sample, corpus, repo, fixes[repo]))
            yield from (Row(repo, sha, kind, tuple(cwes)) for sha, kind, cwes in rows)


def _roots(corpus: Corpus, repo: str) -> list[str]:
    return corpus.remember(
        f"roots {repo}",
        lambda: corpus.open(repo).look_up("rev-list", "--max-parents=0", "HEAD").split(),
    )


def _sample(
    corpus: Corpus, repo: str, labelled: dict[str, set[str]]
) -> list[tuple[str, Kind, list[str]]]:
    repository = corpus.open(repo)
    found = zip(repository.find_commits(list(labelled)), labelled.values(), strict=True)
    cwes = {sha: sorted(ids) for sha, ids in found if sha}
    fixes = list(read_headers(repository, list(cwes)))
    rows: dict[str, tuple[Kind, list[str]]] = {}
    related = set(cwes)
    for fix in fixes:
        if len(fix.parents) == 1:
            rows[fix.sha] = ("fix", cwes[fix.sha])
        elif len(branch := _branch(repository, fix)) <= 50:
            related.update(branch)
            if len(branch) <= _LONGEST_BRANCH:
                for sha in branch:
                    rows.setdefault(sha, ("fix" if len(branch) == 1 else "branch", cwes[fix.sha]))

    subjects = {fix.subject for fix in fixes}
    shas = repository.look_up("rev-list", "--no-merges", "HEAD").split()
    others = [
        commit
        for commit in read_headers(repository, shas)
        if commit.sha not in related and commit.subject not in subjects
    ]
    chance = random.Random(repo)
    chance.shuffle(others)
    count = min(60 + 10 * len(rows), 700)
    rows |= {commit.sha: ("random", []) for commit in _contemporaries(others, fixes, count)}
    suspects = [c for c in others if c.sha not in rows and _SUSPECT.search(c.message[:400].lower())]
    rows |= {commit.sha: ("suspect", []) for commit in suspects[:_SUSPECTS]}
    # Git reads neighbours much faster than commits in random order.
    place = {sha: index for index, sha in enumerate(shas)}
    return [(sha, *rows[sha]) for sha in sorted(rows, key=lambda sha: place.get(sha, -1))]


def _branch(repository: Repository, merge: Commit) -> list[str]:
    if not merge.parents:
        return []
    return (
        repository.run("rev-list", "--no-merges", f"{merge.parents[0]}..{merge.sha}")
        .decode()
        .split()
    )


def _contemporaries(others: list[Commit], fixes: list[Commit], count: int) -> list[Commit]:
    """Commits from the years of the fixes, or the model would learn the style of an era."""
    times = [fix.timestamp for fix in fixes if fix.timestamp] or [0]
    first, last = min(times) - 365 * _DAY, max(times) + 365 * _DAY
    return sorted(others, key=lambda c: max(first - (t := c.timestamp or 0), t - last, 0))[:count]
