"""Finding one edit's code in a tree, wherever it was moved or copied."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from commit_miner.history.presence.alignment import aligned_places, exact_places
from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.reading import read_place
from commit_miner.history.presence.sightings import (
    CLOSE,
    CLOSE_ELSEWHERE,
    SAME_FUNCTION,
    Sighting,
    best_of,
)
from commit_miner.history.presence.text import Text
from commit_miner.history.presence.trees import Tree


class Locator:
    """`result` is the tree that the edit's commit left. It shows which lookalikes to ignore."""

    def __init__(self, edit: Edit, result: Tree, changed: Container[str] = ()) -> None:
        """`changed` are the paths that the commit changed."""
        self._changed = changed
        self.edit = edit
        self.result = result
        self._sightings: dict[tuple[str, str], Sighting | None] = {}
        self._moved_to = ""
        self._ruled_out: set[bytes] = set()

    def locate(self, tree: Tree, homes: Sequence[str]) -> Sighting | None:
        """Look in `homes`, the files that should have the code, and then everywhere."""
        best = best_of(self.sightings_in(tree, homes))
        for paths in self._candidates(tree, homes, best):
            others = self.sightings_in(tree, (p for p in paths if self._may_be_in(tree, p, homes)))
            clear = [seen for seen in others if seen.is_clear]
            best = best_of([*filter(None, [best]), *clear])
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
        if seen.is_namesake or not seen.function or not self.function:
            return False
        for path, _ in self.result.search([seen.function], self.edit.file.path):
            text = self.result.text(path)
            spans = text.spans_of(seen.function) if text else ()
            if text and any(aligned_places(self.edit, text, span) for span in spans):
                self._ruled_out.add(seen.function)
                self._sightings.clear()
                return True
        return False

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
            if best and best[0].function == self.function:
                break
        return best

    def _floor(self, best: Place) -> float:
        return self._rank(best) - (CLOSE if best.function == self.function else CLOSE_ELSEWHERE)

    def _may_be_in(self, tree: Tree, path: str, homes: Sequence[str]) -> bool:
        """In a file that upstream has too, only a copy of its function can be the code."""
        if path in homes or tree.files[path] != self.result.files.get(path):
            return path not in homes
        text = tree.text(path) if self.function else None
        return text is not None and self.function in text.content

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
        yield self.search(tree)

    def search(self, tree: Tree, least: float = 0.2) -> list[str]:
        """The files that have at least this share of the edit's telling lines."""
        keys = self.edit.search_keys | {self.function} - {b""}
        found = tree.search(keys, self.edit.file.path)
        return [path for path, held in found if held >= max(min(2, len(keys)), least * len(keys))]

    def sightings_in(self, tree: Tree, paths: Iterable[str]) -> list[Sighting]:
        keys = [(path, tree.files[path]) for path in paths]
        for key in keys:
            if key not in self._sightings:
                self._sightings[key] = self.sight(key[0], self.places(tree.text(key[0]), key[0]))
        return list(filter(None, map(self._sightings.__getitem__, keys)))

    def sight(self, path: str, places: Iterable[Place]) -> Sighting | None:
        return best_of(
            Sighting(
                path,
                place.function,
                place.function == self.function,
                read_place(place),
                place.score,
                place.share,
                place.line,
                place.found,
                place.differing,
            )
            for place in places
        )

    def _rank(self, place: Place) -> float:
        return place.score + SAME_FUNCTION * (b"" != place.function == self.function)

    def _is_twin(self, place: Place, path: str) -> bool:
        """Whether it is some other code of upstream's that looks like the edit's."""
        if (own := self.own) is None or place.function in self._ruled_out:
            return own is not None
        beside = self.result.text(path) if path != self.edit.file.path else None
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
    def function(self) -> bytes:
        return self.own.function if self.own else self.edit.function

    @cached_property
    def own(self) -> Place | None:
        """The edit's place in the file as its commit left it."""
        if not (text := self.result.text(self.edit.file.path)):
            return None
        places = exact_places(self.edit, text) or aligned_places(self.edit, text)
        return min(places, key=lambda p: abs(p.line - self.edit.changed[0].number), default=None)

    @cached_property
    def _repeated_context(self) -> float:
        """The most context that a second place in upstream's file could have."""
        assert self.own
        edit, count = self.edit, self.own.text.count
        lines = zip(edit.lines, edit.weights, strict=True)
        around = [pair for at, pair in enumerate(lines) if at not in edit.span]
        return sum(weight for line, weight in around if count(line.key) > (line.sign != "-"))

    @cached_property
    def _twins(self) -> list[Place]:
        """Lookalikes in functions of the same name, or anywhere in the file if it has none."""
        assert self.own
        text = self.own.text
        spans = text.spans_of(self.function) or [range(len(text.lines))]
        return self._besides_own(p for span in spans for p in aligned_places(self.edit, text, span))

    @cached_property
    def _exact_twins(self) -> list[Place]:
        assert self.own
        return self._besides_own(exact_places(self.edit, self.own.text))

    def _besides_own(self, places: Iterable[Place]) -> list[Place]:
        assert self.own
        taken = set(self.own.matched.values())
        return [place for place in places if taken.isdisjoint(place.matched.values())]


def _is_plausible(place: Place) -> bool:
    return place.score >= 1.3 or place.share >= 0.25
