"""Finding one edit's code in a tree, wherever it was moved or copied."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from commit_miner.history.presence.alignment import aligned_places, exact_places
from commit_miner.history.presence.edits import Edit, Line
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.reading import Reading, read_place
from commit_miner.history.presence.text import Text
from commit_miner.history.presence.trees import Tree

_SAME_FUNCTION = 4
"""What lying in a function of the same name adds to a place's rank: more than drift takes."""
_CLOSE = 0.3
"""Ranks that differ by less than this do not say which place is the right one."""
_CLOSE_ELSEWHERE = 2
"""The same, when the best place is in a function of another name."""


class Sighting(NamedTuple):
    """An edit's place in one file, without the file's text."""

    path: str
    reading: Reading
    score: float
    share: float
    line: int
    found: tuple[bytes, ...]
    differing: tuple[Line, ...]
    function: bytes
    is_namesake: bool
    """Its function has the name of the edit's, or neither has a name."""

    @property
    def rank(self) -> float:
        return self.score + _SAME_FUNCTION * bool(self.is_namesake and self.function)

    @property
    def is_clear(self) -> bool:
        """Enough was found that this is the edit's code, whatever file it is in."""
        score = min(self.rank, self.score + 1.5)
        return self.share >= 0.9 or (score >= 2 and self.share >= 0.5) or score >= 3.5


class Locator:
    """`result` is the tree that the edit's commit left. It shows which lookalikes to ignore."""

    def __init__(self, edit: Edit, result: Tree) -> None:
        self.edit = edit
        self._result = result
        self._sightings: dict[tuple[str, str], Sighting | None] = {}
        self._moved_to = ""

    def locate(self, tree: Tree, homes: Sequence[str]) -> Sighting | None:
        """Look in `homes`, the files that should have the code, and then everywhere."""
        best = _best(self._sightings_in(tree, homes))
        for paths in self._candidates(tree, homes, best):
            others = self._sightings_in(tree, (path for path in paths if path not in homes))
            clear = [seen for seen in others if seen.is_clear]
            best = _best([*filter(None, [best]), *clear])
            if best in clear:
                self._moved_to = best.path
                if best.is_namesake:
                    break
        if best and not best.is_clear and not best.is_namesake:
            return best._replace(reading="unclear")
        return best

    def flawed_copy(self, tree: Tree, fixed: str) -> Sighting | None:
        """A copy without the fix in a file of the tree's own, unless upstream left as many."""

        def copies(where: Tree, other: Tree) -> list[Sighting]:
            own = (p for p in self._search(where) if p != fixed and p not in other.files)
            places = ((path, self.places(where.text(path), path, with_twins=True)) for path in own)
            seen = (self._sight(path, found) for path, found in places)
            return [one for one in seen if one and self._is_flawed_copy(one)]

        found = copies(tree, self._result)
        return found[0] if found and len(found) > len(copies(self._result, tree)) else None

    def function_in(self, tree: Tree, homes: Sequence[str]) -> str | None:
        """A file that defines the edit's function, whatever its lines have become."""

        def defines(where: Tree, path: str) -> bool:
            text = where.text(path)
            return text is not None and self._function in text.functions.values()

        if not self._function:
            return None
        if home := next((home for home in homes if defines(tree, home)), None):
            return home
        others = (path for path, _ in tree.search([self._function], self.edit.file.path))
        return next((path for path in others if not defines(self._result, path)), None)

    def places(self, text: Text | None, path: str, *, with_twins: bool = False) -> list[Place]:
        """The places in a file that are most likely the edit's: one, unless there is a tie."""
        if text is None:
            return []
        for find in (exact_places, aligned_places):
            places = sorted(filter(_is_plausible, find(self.edit, text)), key=self._rank)
            best: list[Place] = []
            while places and (not best or self._rank(places[-1]) > self._floor(best[0])):
                place = places.pop()
                if with_twins or not self._is_twin(place, path):
                    best.append(place)
            if best and best[0].function == self._function:
                break
        return best

    def _floor(self, best: Place) -> float:
        return self._rank(best) - (_CLOSE if best.function == self._function else _CLOSE_ELSEWHERE)

    def _candidates(
        self, tree: Tree, homes: Sequence[str], at_home: Sighting | None
    ) -> Iterator[list[str]]:
        """Other files that may have the code, the cheap guesses first."""
        if at_home and at_home.is_clear and at_home.is_namesake:
            return
        if self._moved_to in tree.files:
            yield [self._moved_to]
        if not homes:
            yield tree.namesakes(self.edit.file.path)
        yield self._search(tree)

    def _search(self, tree: Tree) -> list[str]:
        keys = self.edit.search_keys | {self._function} - {b""}
        found = tree.search(keys, self.edit.file.path)
        return [path for path, held in found if held >= min(2, len(keys)) and 5 * held >= len(keys)]

    def _is_flawed_copy(self, seen: Sighting) -> bool:
        least = 0.9 if not seen.function else 0.4 if seen.is_namesake else 0.55
        return seen.reading == "unmade" and seen.rank >= 2.5 and seen.share >= least

    def _sightings_in(self, tree: Tree, paths: Iterable[str]) -> list[Sighting]:
        keys = [(path, tree.files[path]) for path in paths]
        for key in keys:
            if key not in self._sightings:
                self._sightings[key] = self._sight(key[0], self.places(tree.text(key[0]), key[0]))
        return list(filter(None, map(self._sightings.__getitem__, keys)))

    def _sight(self, path: str, places: Iterable[Place]) -> Sighting | None:
        return _best(
            [
                Sighting(
                    *(path, read_place(place), place.score, place.share, place.line),
                    *(place.found, place.differing, place.function),
                    place.function == self._function,
                )
                for place in places
            ]
        )

    def _rank(self, place: Place) -> float:
        return place.score + _SAME_FUNCTION * (b"" != place.function == self._function)

    def _is_twin(self, place: Place, path: str) -> bool:
        """Whether it is more like some other place in upstream's files than like the edit's."""
        own, home = self._own, self.edit.file.path
        if own is None:
            return False
        is_namesake = place.function == own.function
        twins = self._exact_twins if place.is_exact and is_namesake else self._twins
        if path != home and (text := self._result.text(path)):
            twins = [*twins, *aligned_places(self.edit, text)]
        namesakes = [twin for twin in twins if twin.function == place.function]
        if namesakes and not is_namesake:
            return True
        # Code is often copied to its new file some commits before the old one is deleted.
        if is_namesake and own.function and place.is_exact and read_place(place) == "unmade":
            namesakes = [twin for twin in namesakes if twin.text is own.text]
        rivals = namesakes if is_namesake else twins
        rivals = [rival for rival in rivals if rival.context > place.context - 1]
        return any(place.likeness(rival) > place.likeness(own) for rival in rivals)

    @cached_property
    def _function(self) -> bytes:
        return self._own.function if self._own else self.edit.function

    @cached_property
    def _own(self) -> Place | None:
        """The edit's place in the file as its commit left it."""
        if not (text := self._result.text(self.edit.file.path)):
            return None
        places = exact_places(self.edit, text) or aligned_places(self.edit, text)
        return min(places, key=lambda p: abs(p.line - self.edit.changed[0].number), default=None)

    @cached_property
    def _twins(self) -> list[Place]:
        return self._besides_own(aligned_places)

    @cached_property
    def _exact_twins(self) -> list[Place]:
        return self._besides_own(exact_places)

    def _besides_own(self, find: Callable[[Edit, Text], list[Place]]) -> list[Place]:
        assert self._own
        taken = set(self._own.matched.values())
        places = find(self.edit, self._own.text)
        return [place for place in places if taken.isdisjoint(place.matched.values())]


def _best(sightings: Sequence[Sighting]) -> Sighting | None:
    """Among those that are about as good, the one that says least for the tree."""
    if not (top := max(sightings, key=lambda seen: seen.rank, default=None)):
        return None
    floor = top.rank - (_CLOSE if top.is_namesake else _CLOSE_ELSEWHERE)
    close = (seen for seen in sightings if seen.rank >= floor)
    return max(close, key=lambda seen: (get_args(Reading).index(seen.reading), seen.rank))


def _is_plausible(place: Place) -> bool:
    return place.score >= 1.3 or place.share >= 0.25
