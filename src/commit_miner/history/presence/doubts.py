"""Second looks before an edit is called made or its code absent: the answers that pass a gate."""

from collections.abc import Callable, Sequence
from functools import cached_property

from commit_miner.history.presence.alignment import aligned_places
from commit_miner.history.presence.descent import Descent
from commit_miner.history.presence.functions import Function
from commit_miner.history.presence.locator import Locator
from commit_miner.history.presence.reading import names_in
from commit_miner.history.presence.sightings import Sighting
from commit_miner.history.presence.text import defined_names
from commit_miner.history.presence.trees import Tree
from commit_miner.history.roles import role_of

_COPY_LIKENESS = 0.6
"""Many a sibling is this alike too, so the old code must show in it."""
_SURE_LIKENESS = 0.7


class Doubts:
    """`homes` are the files of the tree that should have the code."""

    def __init__(
        self, locator: Locator, tree: Tree, homes: Sequence[str], descent_of: Callable[..., Descent]
    ) -> None:
        self._descent_of = descent_of
        self._locator, self._tree, self._homes = locator, tree, homes
        self._edit, self._result = locator.edit, locator.result

    def reconsider(self, seen: Sighting | None) -> Sighting | None:
        """What the function that the edit's has become shows, if that says more than `seen`."""
        if seen and seen.is_namesake and seen.reading in ("made", "unmade"):
            return seen
        if not (descent := self._descent) or not (heir := descent.heir):
            return seen
        there = self._read(heir, descent)
        if not seen or there.reading == "unmade":
            return there
        if heir.holds(seen.path, seen.line):
            return there if there.reading == "made" and seen.reading != "unmade" else seen
        # The code may have moved to a helper, but not to the heir of another function.
        other = next((one for one in descent.claimed if one.holds(seen.path, seen.line)), None)
        is_mistaken = other and (seen.reading == "made" or not descent.close_ancestor(other))
        return there if is_mistaken else seen

    def unfixed_copy(self, fixed: Sighting) -> Sighting | None:
        """Code besides the fixed that needs the edit too, unless upstream left it so itself."""
        return self._flawed_lines() or self._flawed_function(fixed)

    def trace(self, *, is_thorough: bool) -> Sighting | None:
        """What is left of code that was not found by its lines."""
        return self._namesake() or (self._scraps() if is_thorough else None)

    @cached_property
    def _descent(self) -> Descent | None:
        """None outside a function, for one that the edit adds, and for comments."""
        edit, place = self._edit, self._locator.own
        is_new = not edit.removed and any(defined_names(line.written) for line in edit.changed)
        if not place or is_new or edit.is_comment:
            return None
        original = Function.at(edit.file.path, place.text, place.position)
        return (
            self._descent_of(original, self._result, self._tree, self._homes) if original else None
        )

    def _read(self, function: Function, descent: Descent) -> Sighting:
        """What it shows of the edit once its variables have upstream's names."""
        own_names = names_in(line.written for line in self._edit.lines)
        places = aligned_places(self._edit, function.respelled(descent.original, own_names))
        return self._locator.sight(function.path, places) or Sighting(function.path, function.name)

    def _flawed_function(self, fixed: Sighting) -> Sighting | None:
        """A function that is much like the fixed one, whatever its lines, and lacks the edit."""
        if not (descent := self._descent):
            return None
        here = [one for one in descent.lookalikes if one.holds(fixed.path, fixed.line)]
        for function in descent.lookalikes:
            likeness = max(map(function.likeness, [descent.original, *here]))
            if function in here or likeness < _COPY_LIKENESS:
                continue
            seen = self._read(function, descent)
            is_namesake = function.name in (fixed.function, descent.original.name)
            if seen.line:
                is_near = is_namesake or likeness >= _SURE_LIKENESS
            else:  # In the same file, a namesake with none of the lines is an overload.
                is_near = is_namesake and function.path != fixed.path
            is_open = seen.reading == "unmade" or (seen.reading == "unclear" and is_near)
            if not is_open or not (ancestor := descent.close_ancestor(function)):
                continue
            # Twins can be paired the wrong way round, which matters if upstream's has the edit.
            if ancestor is descent.original or self._read(ancestor, descent).reading == "made":
                return seen
        return None

    def _flawed_lines(self) -> Sighting | None:
        """A copy of the old lines, whatever function they were put in."""
        if not (found := self._copies(self._tree, self._result)):
            return None
        left = [seen.function for seen in self._copies(self._result, self._tree)]
        found = [seen for seen in found if not seen.function or seen.function not in left]
        # One that upstream has and the tree lacks may be there under another name.
        lost = sum(not name or not self._defines(self._tree, name) for name in left)
        found.sort(key=lambda seen: bool(seen.is_namesake and seen.function))
        is_own = bool(found and found[-1].is_namesake and found[-1].function)
        return found[-1] if is_own or len(found) > lost else None

    def _copies(self, tree: Tree, other: Tree) -> list[Sighting]:
        """The flawed lookalikes in files or functions that the other tree does not have."""
        found = []
        for path in self._locator.search(tree, least=0.35):
            if tree.files[path] == other.files.get(path) or not (text := tree.text(path)):
                continue
            spans = text.functions_beyond(theirs) if (theirs := other.text(path)) else [None]
            places = (place for span in spans for place in aligned_places(self._edit, text, span))
            likely = (place for place in places if place.score >= 1.3 and place.share >= 0.3)
            seen = (self._locator.sight(path, [place]) for place in likely)
            found += [one for one in seen if one and self._is_flawed_copy(one)]
        return found

    def _is_flawed_copy(self, seen: Sighting) -> bool:
        if seen.function and seen.is_namesake:
            return seen.reading == "unmade" or (
                seen.reading == "unclear" and bool(self._edit.removed)
            )
        least = 0.55 if seen.function else 0.9
        return seen.reading == "unmade" and seen.score >= 2.5 and seen.share >= least

    def _namesake(self) -> Sighting | None:
        """A function with the name of the edit's, whatever its lines have become."""
        name, file = self._locator.function, self._edit.file

        def defines(tree: Tree, path: str) -> bool:
            text = tree.text(path)
            return text is not None and bool(text.spans_of(name))

        if not name:
            return None
        if not (path := next((home for home in self._homes if defines(self._tree, home)), None)):
            found = self._tree.search([name], file.path)
            others = (path for path, _ in found if role_of(path) is file.role)
            path = next((path for path in others if not defines(self._result, path)), None)
        return Sighting(path, name, is_namesake=True) if path else None

    def _scraps(self) -> Sighting | None:
        """A function of the tree's own that has a few of the edit's lines: too few to be sure."""
        removed, tree = self._edit.removed, self._tree
        is_telling = any(self._edit.weights[at] == 1 for at in removed)
        for seen in self._locator.sightings_in(tree, self._locator.search(tree)):
            is_kept = sum(line.sign == "-" for line in seen.differing) == len(removed)
            is_read = seen.reading in ("made", "unmade")
            is_like = (is_telling and (is_kept or is_read)) or (is_read and seen.score >= 2)
            if is_like and seen.function and not self._defines(self._result, seen.function):
                return Sighting(seen.path, seen.function)
        return None

    def _defines(self, tree: Tree, function: bytes) -> bool:
        return bool(tree.search([function], self._edit.file.path))
