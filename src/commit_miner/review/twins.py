"""A verdict is about a change, whichever copy of it the person named."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from commit_miner.review.records import Verdict


def with_twins(
    verdicts: Mapping[str, Verdict], twins: Iterable[tuple[str, str]]
) -> dict[str, Verdict]:
    """Give each twin that has no verdict the latest of its copies'. A `confirm` always wins.

    `twins` pairs a commit with the one that stands for all copies of its change.
    """
    groups, offered = defaultdict[str, set[str]](set), defaultdict[str, list[Verdict]](list)
    for sha, leader in twins:
        groups[leader] |= {sha, leader}
    for group in groups.values():
        if given := [verdicts[sha] for sha in group if sha in verdicts]:
            for sha in group:
                offered[sha].append(max(given, key=_weight))
    return {sha: max(given, key=_weight) for sha, given in offered.items()} | dict(verdicts)


def _weight(verdict: Verdict) -> tuple[bool, str, str]:
    return verdict.decision == "confirm", verdict.at, verdict.sha
