"""Suspects that blame does not point at. Only a reader of their diffs can tell if they matter."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from commit_miner.history import Repository, read_headers
from commit_miner.history.objects import read_log
from commit_miner.trace.origin.search import Search
from commit_miner.trace.origin.suspects import Suspect

_SHARE = 0.1
_RANKED_FIRST = 36
_PER_TOPIC = 6
_BY_USE = 28
_NOT_A_LETTER = re.compile(r"[\W_]+")


def with_long_shots(
    repository: Repository, search: Search, ranked: Sequence[Suspect], topics: Sequence[str]
) -> list[Suspect]:
    """The likeliest of `ranked`, then the long shots, then the rest. Scores still add up."""
    known = {one.commit.sha: one for one in ranked}
    bases = dict(_by_use(search)) | dict(_by_topic(repository, search.fix.parents[:1], topics))
    extra = dict.fromkeys(bases, _SHARE / len(bases)) if bases else {}
    for commit in read_headers(repository, [sha for sha in bases if sha not in known]):
        known[commit.sha] = Suspect(commit, 0, bases[commit.sha])
    order = dict.fromkeys([*list(known)[: min(_RANKED_FIRST, len(ranked))], *bases, *known])
    kept = 1 - sum(extra.values())
    return [replace(known[s], score=(known[s].score or 0) * kept + extra.get(s, 0)) for s in order]


def _by_topic(
    repository: Repository, tips: Sequence[str], topics: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """A flaw often comes with a feature, whose first commits name it."""
    wanted = {topic: text for topic in topics if len(text := _fold(topic)) > 2}
    if not (tips and wanted):
        return
    counts = Counter[str]()
    for entry in read_log(repository, tips, "--no-merges", "--reverse", "--format=%H %s"):
        sha, _, subject = entry.decode(errors="replace").partition(" ")
        folded = _fold(subject)
        for topic in (topic for topic, text in wanted.items() if text in folded):
            counts[topic] += 1
            if counts[topic] <= _PER_TOPIC:
                yield sha, f"was among the first whose subject says {topic}"


def _by_use(search: Search) -> Iterator[tuple[str, str]]:
    """The commits to the fixed files that most changed the use of the fix's rarer names."""
    users = Counter(pattern for change in search.changes for pattern in change.patterns)
    worth = Counter({c.sha: sum(1 / users[p] for p in c.patterns) for c in search.changes})
    return ((sha, "changed related code in these files") for sha, _ in worth.most_common(_BY_USE))


def _fold(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).lower()
