"""Git ranges that hold exactly the affected releases when OSV evaluates them.

OSV sorts a range's events by ancestry, which leaves those on different branches in any order. So
each range here has one start, and ends that all descend from it: every order gives one answer.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from commit_miner.trace.origin.graph import Graph

BEGINNING = "0"
"""OSV's name for what comes before every commit."""


class Range(NamedTuple):
    introduced: str
    fixed: tuple[str, ...]


class RangeBuilder:
    """`affected` and `safe` are the commits of all releases, and `fixes` may end a range."""

    def __init__(
        self, graph: Graph, affected: Collection[str], safe: Collection[str], fixes: Iterable[str]
    ) -> None:
        self._graph = graph
        self._affected, self._safe = graph.oldest_first(affected), graph.oldest_first(safe)
        self._fixes = list(dict.fromkeys(fixes))

    def build(self, causes: Sequence[str], reopenings: Iterable[str]) -> list[Range]:
        """Ranges start at `causes`, likeliest first, where those fit, and at all `reopenings`.

        Where no known commit does, a release's own commit starts or ends a range.
        """
        fitting = [one for one in map(self._open, causes) if not self._inside(one, self._safe)]
        fitting.sort(key=lambda one: -len(self._inside(one, self._affected)))
        again = [self._closed(sha) for sha in reopenings if sha not in self._safe]
        left = set(self._affected).difference(*(self._inside(x, self._affected) for x in again))
        ranges = []
        # Lazily, so that each release is tried only if no earlier range holds it.
        from_releases = (self._closed(sha) for sha in self._affected if sha in left)
        for one in chain(fitting, from_releases):
            if inside := self._inside(one, left):
                ranges.append(one)
                left.difference_update(inside)
        # A flaw that no release has still has a range, for those who build from a branch.
        return [*(ranges or fitting[:1]), *again]

    def _open(self, start: str) -> Range:
        return Range(start, tuple(f for f in self._fixes if f != start and self._holds(f, start)))

    def _closed(self, start: str) -> Range:
        one = self._open(start)
        while wrong := self._inside(one, self._safe):
            one = Range(start, (*one.fixed, wrong[0]))
        return one

    def _inside(self, one: Range, shas: Iterable[str]) -> list[str]:
        return [
            sha
            for sha in shas
            if self._holds(sha, one.introduced) and not any(self._holds(sha, f) for f in one.fixed)
        ]

    def _holds(self, commit: str, ancestor: str) -> bool:
        return ancestor == BEGINNING or self._graph.holds(commit, ancestor)
