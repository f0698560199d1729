"""Where in a file an edit belongs: local alignment of its lines, old and new together."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.text import TELLING, WORD, Text, indent, is_indented

_SEEDS = 24
_DRIFT = 25
"""How many other lines may lie between two of an edit's own."""
_SKIP_COST = 0.08
_MOST_LINKS = 40
_REACH = 30


@dataclass
class Place:
    edit: Edit
    text: Text
    matched: dict[int, int]
    """For an index in the edit's lines, the position in the text."""

    @cached_property
    def context(self) -> float:
        """About how many telling lines around the edit were found."""
        changed = range(len(self.edit.before), len(self.edit.lines) - len(self.edit.after))
        return sum(self._weight(at) for at in self.matched if at not in changed)

    @cached_property
    def score(self) -> float:
        """Changed lines count for less, since the same check is often made in many places."""
        return self.context + min(sum(map(self._weight, self.matched)) - self.context, 3) * 0.7

    @cached_property
    def share(self) -> float:
        """How much of the edit's old side, or else of its new side, was found."""
        sides = (
            [at for at, line in enumerate(self.edit.lines) if line.sign != sign] for sign in "+-"
        )
        return max(
            sum(self._weight(at) for at in side if at in self.matched)
            / sum(map(self._weight, side))
            for side in sides
            if side
        )

    @cached_property
    def bounds(self) -> tuple[int | None, int | None]:
        """The positions of the nearest lines found before and after the changed ones."""
        start, end = len(self.edit.before), len(self.edit.lines) - len(self.edit.after)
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
    def drifted(self) -> int:
        """How many lines of context next to the changed ones were not found."""
        start, end = len(self.edit.before), len(self.edit.lines) - len(self.edit.after)
        sides = range(start - 1, -1, -1), range(end, len(self.edit.lines))
        unfound = (at for side in sides for at in takewhile(lambda i: i not in self.matched, side))
        return sum(self.edit.lines[at].sign == " " for at in unfound)

    @property
    def line(self) -> int:
        low = self.bounds[0]
        at = min(self.matched.values()) if low is None else low + 1
        return self.text.numbers[min(at, len(self.text.lines) - 1)]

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

    def _weight(self, at: int) -> float:
        key = self.edit.lines[at].key
        return weight(key) * (1 if len(self.text.positions.get(key, ())) <= 4 else 0.6)


def weight(key: bytes) -> float:
    return 1 if len(key) >= TELLING else 0.5 if WORD.search(key) else 0.15


def find_places(edit: Edit, text: Text) -> list[Place]:
    """Every part of the text that has some of the edit's lines in their order, best first."""
    places: list[Place] = []
    for window in _windows(edit, text):
        pairs = _pairs(edit, text, window)
        while pairs and len(places) < _SEEDS:
            place = Place(edit, text, _chain(edit, pairs))
            if place.score < 0.6:
                break
            places.append(place)
            first, last = min(place.matched.values()), max(place.matched.values())
            pairs = [pair for pair in pairs if not first <= pair[0] <= last]
    places.sort(key=lambda place: -place.score)
    return places


def _windows(edit: Edit, text: Text) -> Iterator[range]:
    """The parts of the text around the edit's rarest lines."""
    found = (text.positions.get(line.key) for line in edit.lines if WORD.search(line.key))
    seeds: set[int] = set()
    for positions in sorted(filter(None, found), key=len):
        if seeds and len(seeds) + len(positions) > _SEEDS:
            break
        seeds.update(positions[: 4 * _SEEDS])
    reach, start, end = len(edit.lines) + _DRIFT, 0, 0
    for seed in sorted(seeds):
        if seed - reach > end:
            yield range(start, end)
            start = seed - reach
        end = min(seed + reach, len(text.lines))
    yield range(start, end)


def _pairs(edit: Edit, text: Text, window: range) -> list[tuple[int, int]]:
    """Each position in the window with each line of the edit that it equals."""
    indexes: dict[bytes, list[int]] = {}
    for at, line in enumerate(edit.lines):
        indexes.setdefault(line.key, []).append(at)
    # A long edit's commonest lines would make the pairs quadratic, and tell nothing.
    lines = text.lines
    pairs = [
        (to, at) for to in window if len(same := indexes.get(lines[to], ())) <= 12 for at in same
    ]
    if not is_indented(edit.file.path):
        return pairs
    shifts = [indent(text.written[to]) - indent(edit.lines[at].written) for to, at in pairs]
    shifted = list(zip(pairs, shifts, strict=True))
    usual = {shift for (_, at), shift in shifted if edit.lines[at].sign == " "} or set(shifts)
    return [pair for pair, shift in shifted if shift in usual]


def _chain(edit: Edit, pairs: list[tuple[int, int]]) -> dict[int, int]:
    """The best run of pairs that rises in both. A line that could be either counts as context."""
    gains = [weight(line.key) * (1.1 if line.sign == " " else 1) for line in edit.lines]
    scores: list[float] = []
    links: list[int] = []
    for index, (to, at) in enumerate(pairs):
        best, link = 0.0, -1
        for earlier in range(index - 1, max(index - _MOST_LINKS, 0) - 1, -1):
            from_to, from_at = pairs[earlier]
            if to - from_to > _DRIFT:
                break
            if from_at < at and from_to < to:
                score = scores[earlier] - _SKIP_COST * (to - from_to - 1)
                if score > best:
                    best, link = score, earlier
        scores.append(best + gains[at])
        links.append(link)
    matched, index = {}, max(range(len(pairs)), key=scores.__getitem__)
    while index >= 0:
        to, at = pairs[index]
        matched[at], index = to, links[index]
    return matched
