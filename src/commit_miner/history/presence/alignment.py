"""Finding an edit's lines in a file: as they are, or by local alignment of both its sides."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice

from commit_miner.history.code import is_indented
from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.text import Text, indent

_SEEDS = 24
_DRIFT = 25
"""How many other lines may lie between two of an edit's own."""
_SKIP_COST = 0.08
_CROSSING_COST = 2
"""For skipping the first line of a function."""
_LEAST_SCORE = 0.7
_MOST_LINKS = 16
_MOST_REPEATS = 12

Pair = tuple[int, int]
"""A position in the text, and the index of a line of the edit that equals the line there."""


def exact_places(edit: Edit, text: Text) -> list[Place]:
    """Where the text is line for line as the edit found it, or as it left it."""
    places = []
    for side, needle in edit.sides:
        for start in islice(text.occurrences(needle), _SEEDS):
            pairs = list(enumerate(side, start))
            if len(_same_indent(edit, text, pairs)) == len(pairs):
                places.append(Place(edit, text, {at: to for to, at in pairs}, is_exact=True))
    return places


def aligned_places(edit: Edit, text: Text, within: range | None = None) -> list[Place]:
    """Every part of the text that has some of the edit's lines in their order."""
    places: list[Place] = []
    for pairs in _clusters(edit, text, within or range(len(text.lines))):
        while pairs and len(places) < _SEEDS:
            if sum(edit.weights[at] for at in {at for _, at in pairs}) < _LEAST_SCORE:
                break
            place = Place(edit, text, _chain(edit, text, pairs))
            if place.score < _LEAST_SCORE:
                break
            places.append(place)
            first, last = min(place.matched.values()), max(place.matched.values())
            pairs = [pair for pair in pairs if not first <= pair[0] <= last]
    return places


def _clusters(edit: Edit, text: Text, within: range) -> Iterator[list[Pair]]:
    """The pairs around the edit's rarest lines, in groups that are too far apart to chain."""
    found = [
        (positions, indexes)
        for key, indexes in edit.indexes.items()
        # A long edit's commonest lines would make the pairs quadratic, and tell nothing.
        if len(indexes) <= _MOST_REPEATS
        if (positions := _between(text.positions.get(key, []), within.start, within.stop))
    ]
    seeds: list[int] = []
    for positions, indexes in sorted(found, key=lambda pair: len(pair[0])):
        if edit.weights[indexes[0]] >= 0.5 and (not seeds or len(seeds + positions) <= _SEEDS):
            seeds += positions[: 4 * _SEEDS]
    spans: list[list[int]] = []
    for seed in sorted(seeds):
        if spans and seed - spans[-1][1] <= _DRIFT:
            spans[-1][1] = seed
        else:
            spans.append([seed, seed])
    reach = 4 + len(edit.changed)
    for first, last in spans:
        pairs = [
            (to, at)
            for positions, indexes in found
            for to in _between(positions, first - reach, last + reach + 1)
            for at in indexes
        ]
        yield _same_indent(edit, text, sorted(pairs))


def _between(positions: list[int], start: int, end: int) -> list[int]:
    return positions[bisect_left(positions, start) : bisect_left(positions, end)]


def _same_indent(edit: Edit, text: Text, pairs: list[Pair]) -> list[Pair]:
    """Where indentation has meaning, a changed line must be shifted as its context is."""
    if not is_indented(edit.file.path):
        return pairs
    shifts = [indent(text.written[to]) - indent(edit.lines[at].written) for to, at in pairs]
    shifted = list(zip(pairs, shifts, strict=True))
    usual = {shift for (_, at), shift in shifted if edit.lines[at].sign == " "} or set(shifts)
    return [pair for pair, shift in shifted if shift in usual]


def _chain(edit: Edit, text: Text, pairs: list[Pair]) -> dict[int, int]:
    """The best run of pairs that rises in both. A line that could be either counts as context."""
    signs = [line.sign for line in edit.lines]
    starts, heads = list(text.functions), edit.functions_begun
    # For each pair, the cost of skipping all lines before it, and of skipping its own too.
    entries = [to * _SKIP_COST + bisect_left(starts, to) * _CROSSING_COST for to, _ in pairs]
    functions = [bisect_right(starts, to) for to, _ in pairs]
    scores: list[float] = []
    carried: list[float] = []
    links: list[int] = []
    for index, (to, at) in enumerate(pairs):
        best, link, is_added = entries[index], -1, signs[at] == "+"
        for earlier in range(max(index - _MOST_LINKS, 0), index):
            if carried[earlier] >= best:
                from_to, from_at = pairs[earlier]
                # The old line here and the new one well below it are two places, not one.
                reach = 3 if is_added and signs[from_at] == "-" else _DRIFT
                # The next function may have the very check that this one lacks.
                strays = functions[earlier] != functions[index] and heads[from_at] == heads[at]
                if from_at < at and 0 < to - from_to <= reach and not strays:
                    best, link = carried[earlier], earlier
        reached = best + edit.weights[at] * (1.1 if signs[at] == " " else 1)
        scores.append(reached - entries[index])
        carried.append(reached + _SKIP_COST + (to in text.functions) * _CROSSING_COST)
        links.append(link)
    matched, index = {}, scores.index(max(scores))
    while index >= 0:
        to, at = pairs[index]
        matched[at], index = to, links[index]
    return matched
