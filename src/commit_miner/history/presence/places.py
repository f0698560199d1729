"""A part of a file in which some of an edit's lines were found."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from commit_miner.history.presence.edits import Edit, Line
from commit_miner.history.presence.text import Text

_REACH = 30


@dataclass
class Place:
    edit: Edit
    text: Text
    matched: dict[int, int]
    """For an index in the edit's lines, the position in the text."""
    is_exact: bool = False

    @cached_property
    def context(self) -> float:
        """About how many telling lines around the edit were found."""
        changed = self.edit.span
        return sum(self._weights[at] for at in self.matched if at not in changed)

    @cached_property
    def score(self) -> float:
        """Changed lines count for less, since the same check is often made in many places."""
        return (
            self.context
            + min(sum(map(self._weights.__getitem__, self.matched)) - self.context, 3) * 0.7
        )

    @cached_property
    def share(self) -> float:
        """How much of the edit's old side, or else of its new side, was found."""
        sides = (
            [at for at, line in enumerate(self.edit.lines) if line.sign != sign] for sign in "+-"
        )
        return max(
            sum(self._weights[at] for at in side if at in self.matched)
            / sum(map(self._weights.__getitem__, side))
            for side in sides
            if side
        )

    @cached_property
    def bounds(self) -> tuple[int | None, int | None]:
        """The positions of the nearest lines found before and after the changed ones."""
        start, end = self.edit.span.start, self.edit.span.stop
        return (
            max((to for at, to in self.matched.items() if at < start), default=None),
            min((to for at, to in self.matched.items() if at >= end), default=None),
        )

    @cached_property
    def gap(self) -> range:
        """The positions where the changed lines are, or would be."""
        (low, high), found = self.bounds, self.matched.values()
        room = 2 + max(len(self.edit.added), len(self.edit.removed))
        if low is None:
            low = -1 if not self.edit.before and min(found) < room else min(found) - room - 1
        if high is None:
            high = max(found) + room + 1
        return range(max(low + 1, 0), min(high, len(self.text.lines)))

    @property
    def found(self) -> tuple[bytes, ...]:
        return tuple(self.text.lines[self.gap.start : self.gap.stop])

    @property
    def differing(self) -> tuple[Line, ...]:
        """The added lines that were not found, and the removed ones that were."""
        lines = ((at in self.matched, self.edit.lines[at]) for at in self.edit.essential)
        return tuple(line for is_found, line in lines if is_found == (line.sign == "-"))

    @cached_property
    def drifted(self) -> list[Line]:
        """The lines of context next to the changed ones that were not found as they are."""
        start, end = self.edit.span.start, self.edit.span.stop
        sides = range(start - 1, -1, -1), range(end, len(self.edit.lines))
        unfound = (at for side in sides for at in takewhile(lambda i: i not in self.matched, side))
        return [self.edit.lines[at] for at in unfound if self.edit.lines[at].sign == " "]

    @cached_property
    def position(self) -> int:
        low = self.bounds[0]
        return min(self.matched.values()) if low is None else min(low + 1, len(self.text.lines) - 1)

    @property
    def line(self) -> int:
        return self.text.numbers[self.position]

    @cached_property
    def function(self) -> bytes:
        return self.text.function_at(self.position)

    def likeness(self, other: "Place") -> float:
        """How alike the wider surroundings of two places are. Nearer lines count for more."""
        return sum(
            min(weight, theirs.get(line, 0))
            for mine, theirs in zip(self._surroundings, other._surroundings, strict=True)
            for line, weight in mine.items()
        )

    @cached_property
    def _surroundings(self) -> list[dict[bytes, float]]:
        (low, high), found, lines = self.bounds, self.matched.values(), self.text.lines
        start = min(found) if low is None else low + 1
        end = max(found) + 1 if high is None else high
        sides = lines[max(start - _REACH, 0) : start][::-1], lines[end : end + _REACH]
        return [{x: 0.8**far for far, x in reversed(list(enumerate(side)))} for side in sides]

    @cached_property
    def _weights(self) -> list[float]:
        """A line that is all over the file says less, unless all the others are there too."""
        if self.is_exact:
            return self.edit.weights
        counts = (len(self.text.positions.get(line.key, ())) for line in self.edit.lines)
        return [w * (1 if n <= 4 else 0.6) for w, n in zip(self.edit.weights, counts, strict=True)]
