"""Which commits descend from which, from one pass over the history."""

from array import array
from collections.abc import Iterable

from commit_miner.history import Repository, git


class Graph:
    """The history of some `tips`. Asking what a tip holds costs nothing; others take a walk."""

    def __init__(self, repository: Repository, tips: Iterable[str]) -> None:
        self._bits = {sha: 1 << at for at, sha in enumerate(dict.fromkeys(tips))}
        self._places: dict[str, int] = {}
        """Children before parents."""
        self._holders: list[int] = []
        self._first_parents = array("l")
        self._other_parents: dict[int, list[int]] = {}
        command = ("rev-list", "--date-order", "--parents", "--ignore-missing", "--stdin")
        children: dict[str, list[int]] = {}
        for entry in git.split(repository.stream(*command, stdin=git.lines(self._bits)), b"\n"):
            sha, *parents = entry.decode().split()
            self._places[sha] = place = len(self._holders)
            self._add(place, self._bits.get(sha, 0), children.pop(sha, ()))
            for parent in parents:
                children.setdefault(parent, []).append(place)

    def _add(self, place: int, holders: int, children: Iterable[int]) -> None:
        for child in children:
            # Most commits share their child's number, which saves a copy of it for each.
            holders = holders | self._holders[child] if holders else self._holders[child]
            if self._first_parents[child] < 0:
                self._first_parents[child] = place
            else:
                self._other_parents.setdefault(child, []).append(place)
        self._holders.append(holders)
        self._first_parents.append(-1)

    def holds(self, commit: str, ancestor: str) -> bool:
        """Whether `ancestor` is the commit or one of its ancestors."""
        start, goal = self._places.get(commit), self._places.get(ancestor)
        if start is None or goal is None or start > goal:
            return False
        if commit in self._bits:
            return bool(self._holders[goal] & self._bits[commit])
        waiting, seen = [start], {start}
        while waiting and goal not in seen:
            place = waiting.pop()
            parents = (self._first_parents[place], *self._other_parents.get(place, ()))
            waiting += (new := [at for at in parents if 0 <= at <= goal and at not in seen])
            seen.update(new)
        return goal in seen

    def are_joined(self, one: str, other: str) -> bool:
        """Whether any tip holds both commits."""
        places = self._places.get(one), self._places.get(other)
        return (
            places[0] is not None
            and places[1] is not None
            and bool(self._holders[places[0]] & self._holders[places[1]])
        )

    def oldest_first(self, shas: Iterable[str]) -> list[str]:
        """Without repeats or unknown commits, and each after all of its ancestors."""
        return sorted(self._places.keys() & set(shas), key=self._places.__getitem__, reverse=True)
