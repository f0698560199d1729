"""Choosing the commits whose diffs are worth reading."""

import math
from collections import defaultdict

import numpy as np

from commit_miner.history.fingerprints import title_of
from commit_miner.trace.find.diff_evidence import naming
from commit_miner.trace.find.diffs import Diffs
from commit_miner.trace.find.messages import DAY, Messages
from commit_miner.trace.find.outline import Floats, Indexes, Outline
from commit_miner.trace.find.query import Query, total
from commit_miner.trace.find.windows import Versions

_INSIDE, _OUTSIDE, _COPIES = 110, 25, 30
_PATHS_READ = 6
"""How many commits have their paths read, for each that has its diff read."""
_BACKPORTED_WITHIN = 120 * DAY
_MOST_NAMESAKES = 8


def shortlist(
    outline: Outline, diffs: Diffs, query: Query, messages: Messages, versions: Versions
) -> list[int]:
    """From inside the advisory's versions and from outside, with the likeliest ones' copies."""
    promise = messages.promise()

    def by_path(path: str) -> float:
        shared = total(messages.worth, query.terms_in(path.encode()) - query.repairs)
        return 4 * naming(path, query) + min(shared, 2)

    def best(among: Indexes, count: int, reads_paths: bool) -> list[int]:
        wide = _top(promise, among, count * _PATHS_READ if reads_paths else count)
        if len(wide) > count:
            changed = diffs.code_paths([outline.shas[commit] for commit in wide])
            scores = {path: by_path(path) for paths in changed for path in paths}
            for commit, paths in zip(wide, changed, strict=True):
                bonus = max(map(scores.__getitem__, paths), default=-2)
                promise[commit] += bonus / math.sqrt(1 + len(paths) / 10)
        return [int(commit) for commit in _top(promise, wide, count)]

    inside = best(np.flatnonzero(versions.inside), _INSIDE, True)
    # The less the versions narrow it down, the more is read elsewhere.
    is_sure = any(window.is_exact for window in versions.windows)
    room = _OUTSIDE if is_sure else _OUTSIDE + _INSIDE - len(inside)
    outside = best(np.flatnonzero(~versions.inside), room, not is_sure)
    first = [*sorted(inside, key=lambda commit: -promise[commit])[:20], *outside[:5]]
    chosen = dict.fromkeys([*inside, *outside])
    copies = [commit for commit in _copies(outline, first) if commit not in chosen]
    return [*chosen, *list(dict.fromkeys(copies))[:_COPIES]]


def _top(scores: Floats, among: Indexes, count: int) -> Indexes:
    return among[np.argsort(-scores[among], kind="stable")[:count]]


def _copies(outline: Outline, commits: list[int]) -> list[int]:
    """Their merges, and commits of about their time with the same subject."""
    is_near = np.zeros(len(outline), bool)
    for commit in commits[:10]:
        is_near |= abs(outline.times - outline.times[commit]) < _BACKPORTED_WITHIN
    by_title = defaultdict[str, list[int]](list)
    for commit in map(int, np.flatnonzero(is_near)):
        by_title[title_of(outline.subjects[commit])].append(commit)
    found = []
    for commit in commits:
        namesakes = by_title[title_of(outline.subjects[commit])]
        found += [int(outline.merged_by[commit]), *namesakes * (len(namesakes) <= _MOST_NAMESAKES)]
    return found
