"""Finding one edit's code in a tree, wherever it was moved or copied."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

from commit_miner.history.presence.alignment import aligned_places, exact_places
from commit_miner.history.presence.edits import Edit, Line
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.reading import Reading, read_place
from commit_miner.history.presence.text import Text
from commit_miner.history.presence.trees import Tree
from commit_miner.history.roles import role_of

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

    def __init__(self, edit: Edit, result: Tree, changed: Container[str] = ()) -> None:
        """`changed` are the paths that the commit changed."""
        self._changed = changed
        self.edit = edit
        self._result = result
        self._sightings: dict[tuple[str, str], Sighting | None] = {}
        self._moved_to = ""
        self._ruled_out: set[bytes] = set()

    def locate(self, tree: Tree, homes: Sequence[str]) -> Sighting | None:
        """Look in `homes`, the files that should have the code, and then everywhere."""
        best = _best(self._sightings_in(tree, homes))
        for paths in self._candidates(tree, homes, best):
            others = self._sightings_in(tree, (p for p in paths if self._may_be_in(tree, p, homes)))
            clear = [seen for seen in others if seen.is_clear]
            best = _best([*filter(None, [best]), *clear])
            if best in clear:
                self._moved_to = best.path
                if best.is_namesake:
                    break
        if best and not best.is_clear and not best.is_namesake:
            return best._replace(reading="unclear")
        return best

    def rule_out(self, seen: Sighting) -> bool:
        """Whether it is in a lookalike function that upstream has in some other file.

        If so, that function is ignored from now on. This searches upstream's tree, so it is slow.
        """
        if seen.is_namesake or not seen.function or not self._function:
            return False
        for path, _ in self._result.search([seen.function], self.edit.file.path):
            text = self._result.text(path)
            spans = text.spans_of(seen.function) if text else ()
            if text and any(aligned_places(self.edit, text, span) for span in spans):
                self._ruled_out.add(seen.function)
                self._sightings.clear()
                return True
        return False

    def flawed_copy(self, tree: Tree) -> Sighting | None:
        """A copy of the code without the fix, unless upstream left it unfixed itself."""
        if not (found := self._copies(tree, self._result)):
            return None
        left = [seen.function for seen in self._copies(self._result, tree)]
        found = [seen for seen in found if not seen.function or seen.function not in left]
        # One that upstream has and the tree lacks may be there under another name.
        lost = sum(not name or not tree.search([name], self.edit.file.path) for name in left)
        found.sort(key=lambda seen: bool(seen.is_namesake and seen.function))
        is_own = bool(found and found[-1].is_namesake and found[-1].function)
        return found[-1] if is_own or len(found) > lost else None

    def _copies(self, tree: Tree, other: Tree) -> list[Sighting]:
        """The flawed lookalikes in files or functions that the other tree does not have."""
        found = []
        for path in self._search(tree, least=0.35):
            if tree.files[path] == other.files.get(path) or not (text := tree.text(path)):
                continue
            spans = text.functions_beyond(theirs) if (theirs := other.text(path)) else [None]
            places = (place for span in spans for place in aligned_places(self.edit, text, span))
            seen = (self._sight(path, [p]) for p in places if p.score >= 1.3 and p.share >= 0.3)
            found += [one for one in seen if one and self._is_flawed_copy(one)]
        return found

    def remains_in(self, tree: Tree) -> str | None:
        """A function of the tree's own that has a few of the edit's lines: too few to be sure."""
        removed = self.edit.removed
        is_telling = any(self.edit.weights[at] == 1 for at in removed)
        for seen in self._sightings_in(tree, self._search(tree)):
            is_kept = sum(line.sign == "-" for line in seen.differing) == len(removed)
            is_read = seen.reading in ("made", "unmade")
            is_like = (is_telling and (is_kept or is_read)) or (is_read and seen.score >= 2)
            if is_like and seen.function and not self._is_upstreams(seen.function):
                return seen.path
        return None

    def _is_upstreams(self, function: bytes) -> bool:
        return bool(self._result.search([function], self.edit.file.path))

    def function_in(self, tree: Tree, homes: Sequence[str]) -> str | None:
        """A file that defines the edit's function, whatever its lines have become."""

        def defines(where: Tree, path: str) -> bool:
            text = where.text(path)
            return text is not None and self._function in text.functions.values()

        if not self._function:
            return None
        if home := next((home for home in homes if defines(tree, home)), None):
            return home
        found = tree.search([self._function], self.edit.file.path)
        others = (path for path, _ in found if role_of(path) is self.edit.file.role)
        return next((path for path in others if not defines(self._result, path)), None)

    def places(self, text: Text | None, path: str) -> list[Place]:
        """The places in a file that are most likely the edit's: one, unless there is a tie."""
        if text is None:
            return []
        for find in (exact_places, aligned_places):
            places = sorted(filter(_is_plausible, find(self.edit, text)), key=self._rank)
            best: list[Place] = []
            while places and (not best or self._rank(places[-1]) > self._floor(best[0])):
                place = places.pop()
                if not self._is_twin(place, path):
                    best.append(place)
            if best and best[0].function == self._function:
                break
        return best

    def _floor(self, best: Place) -> float:
        return self._rank(best) - (_CLOSE if best.function == self._function else _CLOSE_ELSEWHERE)

    def _may_be_in(self, tree: Tree, path: str, homes: Sequence[str]) -> bool:
        """In a file that upstream has too, only a copy of its function can be the code."""
        if path in homes or tree.files[path] != self._result.files.get(path):
            return path not in homes
        text = tree.text(path) if self._function else None
        return text is not None and self._function in text.content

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

    def _search(self, tree: Tree, least: float = 0.2) -> list[str]:
        """The files that have at least this share of the edit's telling lines."""
        keys = self.edit.search_keys | {self._function} - {b""}
        found = tree.search(keys, self.edit.file.path)
        return [path for path, held in found if held >= max(min(2, len(keys)), least * len(keys))]

    def _is_flawed_copy(self, seen: Sighting) -> bool:
        if seen.function and seen.is_namesake:
            return seen.reading == "unmade" or (
                seen.reading == "unclear" and bool(self.edit.removed)
            )
        least = 0.55 if seen.function else 0.9
        return seen.reading == "unmade" and seen.score >= 2.5 and seen.share >= least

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
        """Whether it is some other code of upstream's that looks like the edit's."""
        if (own := self._own) is None or place.function in self._ruled_out:
            return own is not None
        beside = self._result.text(path) if path != self.edit.file.path else None
        if place.function and place.function != own.function:
            texts = filter(None, (own.text, beside))
            spans = ((text, span) for text in texts for span in text.spans_of(place.function))
            return any(aligned_places(self.edit, text, span) for text, span in spans)
        if beside and path in self._changed and beside.spans_of(place.function):
            return True  # That function has edits of its own, or needed none.
        # Names cannot tell the two apart, so their wider surroundings must.
        rivals = []
        if self._repeated_context > place.context - 1:
            rivals = self._exact_twins if place.is_exact else self._twins
        # Code is often copied to its new file some commits before the old one is deleted.
        if beside and not (place.function and place.is_exact and read_place(place) == "unmade"):
            rivals = [*rivals, *aligned_places(self.edit, beside)]
        return any(
            rival.function == place.function
            and rival.context > place.context - 1
            and place.likeness(rival) > place.likeness(own)
            for rival in rivals
        )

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
    def _repeated_context(self) -> float:
        """The most context that a second place in upstream's file could have."""
        assert self._own
        edit, count = self.edit, self._own.text.count
        lines = zip(edit.lines, edit.weights, strict=True)
        around = [pair for at, pair in enumerate(lines) if at not in edit.span]
        return sum(weight for line, weight in around if count(line.key) > (line.sign != "-"))

    @cached_property
    def _twins(self) -> list[Place]:
        """Lookalikes in functions of the same name, or anywhere in the file if it has none."""
        assert self._own
        text = self._own.text
        spans = text.spans_of(self._function) or [range(len(text.lines))]
        return self._besides_own(p for span in spans for p in aligned_places(self.edit, text, span))

    @cached_property
    def _exact_twins(self) -> list[Place]:
        assert self._own
        return self._besides_own(exact_places(self.edit, self._own.text))

    def _besides_own(self, places: Iterable[Place]) -> list[Place]:
        assert self._own
        taken = set(self._own.matched.values())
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
