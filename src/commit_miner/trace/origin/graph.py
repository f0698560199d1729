"""Which tags hold each commit, from one pass over the history."""

from collections.abc import Sequence
from typing import NamedTuple

from commit_miner.history import Repository
from commit_miner.history.objects import read_log
from commit_miner.trace.releases import read_tags

SUBJECT_KEPT = 160


class Node(NamedTuple):
    holders: int
    """One bit for each tag that holds the commit, then one for each of the graph's `tips`."""
    time: int
    subject: bytes
    is_merge: bool


class Graph:
    def __init__(self, repository: Repository, tips: Sequence[str]) -> None:
        self.tags = read_tags(repository)
        self.all_releases = (1 << len(self.tags)) - 1
        self._tips = tips
        starts = [*(tag.sha for tag in self.tags), *tips]
        waiting: dict[str, int] = {}
        for at, sha in enumerate(starts):
            waiting[sha] = waiting.get(sha, 0) | 1 << at
        self.nodes: dict[str, Node] = {}
        """Children before parents."""
        for entry in read_log(repository, starts, "--date-order", "--format=%H:%ct:%P:%s"):
            name, time, listed, subject = entry.split(b":", 3)
            sha, parents = name.decode(), listed.decode().split()
            holders = waiting.pop(sha)
            for parent in parents:
                # Most commits share their child's number, which saves a copy of it for each.
                waiting[parent] = waiting[parent] | holders if parent in waiting else holders
            self.nodes[sha] = Node(
                holders, int(time or 0), subject[:SUBJECT_KEPT], len(parents) > 1
            )

    def releases(self, sha: str) -> int:
        """The tags that hold a commit, as bits."""
        return self.nodes[sha].holders & self.all_releases if sha in self.nodes else 0

    def names(self, releases: int) -> tuple[str, ...]:
        return tuple(tag.name for at, tag in enumerate(self.tags) if releases >> at & 1)

    def precedes(self, sha: str, tip: str) -> bool:
        holders = self.nodes[sha].holders if sha in self.nodes and sha != tip else 0
        return bool(holders >> len(self.tags) + self._tips.index(tip) & 1)
