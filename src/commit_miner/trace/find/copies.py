"""Which commits are one change: a fix, the merge that brought it in, and its backports."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from commit_miner.history.fingerprints import title_of
from commit_miner.trace.find.diffs import Diff
from commit_miner.trace.find.outline import Outline

_ALIKE = 0.75
_ALIKE_BY_NAME = 0.4
_COMMON_LINE = 30


def same_changes(outline: Outline, commits: Sequence[int], diffs: Sequence[Diff]) -> list[int]:
    """For each commit, a number that it shares with its copies."""
    groups = list(range(len(commits)))
    titles = [title_of(outline.subjects[commit]) for commit in commits]
    holders = defaultdict[int, list[int]](list)
    merged: set[int] = set()
    pairs = []
    for at, diff in enumerate(diffs):
        shared = Counter(other for line in diff.lines for other in holders[line][:_COMMON_LINE])
        pairs += [
            (2 * n / (len(diff.lines) + len(diffs[other].lines)), other, at)
            for other, n in shared.items()
        ]
        for line in diff.lines:
            holders[line].append(at)
    for likeness, one, other in sorted(pairs, reverse=True):
        a, b = commits[one], commits[other]
        merge = a if outline.merged_by[b] == a else b if outline.merged_by[a] == b else None
        if merge is not None:
            # A merge goes with one of its commits, or it would tie unrelated fixes together.
            is_same = likeness >= _ALIKE_BY_NAME and merge not in merged
            merged.add(merge)
        elif outline.authored[a] == outline.authored[b] and titles[one] == titles[other]:
            is_same = likeness >= _ALIKE_BY_NAME / 2
        elif outline.mainline[a] and outline.mainline[b]:
            # On one line of history, the same edit made twice is made in two places.
            is_same = likeness >= _ALIKE and len(outline.parents[a] + outline.parents[b]) > 2
        else:
            is_same = likeness >= (_ALIKE_BY_NAME if titles[one] == titles[other] else _ALIKE)
        if is_same and (old := groups[other]) != (new := groups[one]):
            groups = [new if group == old else group for group in groups]
    return groups
