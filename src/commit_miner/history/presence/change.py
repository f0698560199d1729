"""Whether a tree holds a commit's change."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from commit_miner.history.presence.edits import Edit, edits_of
from commit_miner.history.presence.objects import Objects
from commit_miner.history.presence.places import Place, find_places
from commit_miner.history.presence.reading import Reading, read_place
from commit_miner.history.presence.text import Text, defined_names
from commit_miner.history.presence.trees import Tree
from commit_miner.history.records import Commit, FileChange
from commit_miner.history.roles import Role

State = Literal["fixed", "flawed", "partly_fixed", "absent", "unsure"]

_STATES: dict[Reading, State] = {
    "made": "fixed",
    "similar": "unsure",
    "unclear": "unsure",
    "unmade": "flawed",
}
_CLOSE = 0.3


@dataclass(frozen=True)
class Evidence:
    """What the tree shows of one hunk."""

    state: State
    upstream_path: str
    path: str | None = None
    """The file of the tree in which the code was found."""
    line: int | None = None
    is_similar: bool = False
    """Unsure, but the code there is much like the fix: an adapted backport looks so."""
    edit: Edit | None = field(default=None, repr=False, compare=False)
    """None for a file whose lines cannot be compared."""


@dataclass(frozen=True)
class Presence:
    state: State
    hunks: tuple[Evidence, ...]

    @classmethod
    def of(cls, hunks: Iterable[Evidence]) -> "Presence":
        hunks = tuple(hunks)
        states = {hunk.state for hunk in hunks}
        if "flawed" in states:
            return cls("partly_fixed" if "fixed" in states else "flawed", hunks)
        if "unsure" in states or not hunks:
            return cls("unsure", hunks)
        return cls("fixed" if "fixed" in states else "absent", hunks)

    @property
    def is_lacking(self) -> bool:
        """The tree may need the change. Partly fixed and unsure count."""
        return self.state not in ("fixed", "absent")


class _Sighting(NamedTuple):
    reading: Reading
    score: float
    share: float
    line: int

    @property
    def is_clear(self) -> bool:
        """Enough was found that this is the edit's code, whatever file it is in."""
        return self.share >= 0.9 or (self.score >= 2 and self.share >= 0.5) or self.score >= 3.5


def main_files(commit: Commit) -> list[FileChange]:
    """Its source files, or all if it has none: a backport may well leave out tests and notes."""
    for roles in ((Role.SOURCE,), (Role.VENDORED, Role.GENERATED)):
        if files := [file for file in commit.files if file.role in roles]:
            return files
    return list(commit.files)


class Change:
    """A commit, to be looked for in any number of trees. A file seen before costs nothing.

    `objects` is the commit's own repository. Its files tell the code that the commit changed
    from lookalikes that it left alone.
    """

    def __init__(self, commit: Commit, objects: Objects) -> None:
        self.commit = commit
        self._result = objects.tree(commit.sha)
        self._sightings: dict[tuple[Edit, str], _Sighting | None] = {}
        self._own_places: dict[Edit, tuple[Place | None, list[Place]]] = {}
        self._moved_to: dict[Edit, str] = {}

    @cached_property
    def edits(self) -> list[Edit]:
        """Those that decide. Tests, notes, comments and imports do only if there are no others."""
        edits = [edit for file in main_files(self.commit) for edit in edits_of(file)]
        return [edit for edit in edits if not edit.is_minor] or edits

    def presence_in(
        self,
        tree: Tree,
        *,
        copies: bool = True,
        path_of: Callable[[str], str | None] = lambda _: None,
    ) -> Presence:
        """Code that is not in its usual file is searched for in the whole tree.

        With `copies`, so is code that is fixed there, since a copy elsewhere may not be.
        `path_of` may say what the tree calls one of the commit's paths.
        """
        hunks = [self._evidence(edit, tree, path_of, copies) for edit in self.edits]
        # A new file says that a fix is lacking only where the code that needs it is.
        old_code = [hunk for hunk in hunks if hunk.edit and hunk.edit.file.change != "added"]
        if old_code and all(hunk.state == "absent" for hunk in old_code):
            hunks = old_code
        return Presence.of([*hunks, *self._whole_files(tree, path_of, is_all=not hunks)])

    def _evidence(
        self, edit: Edit, tree: Tree, path_of: Callable[[str], str | None], copies: bool
    ) -> Evidence:
        file = edit.file
        names = filter(None, (file.path, file.old_path))
        homes = [path for name in names if (path := path_of(name) or name) in tree.files]
        path, best = self._best(edit, tree, homes)
        if not best and any(tree.blobs.text(tree.files[home]) is None for home in homes):
            return Evidence("unsure", file.path, homes[0], edit=edit)
        if file.change == "deleted" and not best:
            return Evidence("unsure" if homes else "fixed", file.path, edit=edit)
        if not (best and best.is_clear):
            other, seen = self._elsewhere(edit, tree, homes)
            if seen and (not best or seen.score > best.score):
                path, best, self._moved_to[edit] = other, seen, other
        if best and best.reading == "made" and copies:
            path, best = self._flawed_copy(edit, tree, path) or (path, best)
        if best:
            state, is_similar = _STATES[best.reading], best.reading == "similar"
            return Evidence(state, file.path, path, best.line, is_similar, edit)
        if file.change == "added":
            return Evidence("unsure" if homes else "flawed", file.path, edit=edit)
        trace = self._trace(edit, tree, homes)
        return Evidence("unsure" if trace else "absent", file.path, trace, edit=edit)

    def _best(self, edit: Edit, tree: Tree, paths: Iterable[str]) -> tuple[str, _Sighting | None]:
        """Among sightings that are about as good, the one that says least for the tree."""
        seen = [(path, one) for path in paths if (one := self._sighting(edit, tree, path))]
        top = max((one.score for _, one in seen), default=0)
        close = [pair for pair in seen if pair[1].score >= top - _CLOSE]
        return max(close, key=lambda pair: _doubt(pair[1].reading), default=("", None))

    def _elsewhere(self, edit: Edit, tree: Tree, homes: list[str]) -> tuple[str, _Sighting | None]:
        def candidates() -> Iterator[list[str]]:
            yield [path for path in [self._moved_to.get(edit, "")] if path in tree.files]
            yield [] if homes else tree.namesakes(edit.file.path)
            yield [path for path, _ in tree.search(edit.search_keys, edit.file.path)]

        for paths in candidates():
            others = (path for path in paths if path not in homes)
            path, best = self._best(
                edit, tree, (p for p in others if self._is_moved(edit, tree, p))
            )
            if best:
                return path, best
        return "", None

    def _is_moved(self, edit: Edit, tree: Tree, path: str) -> bool:
        seen = self._sighting(edit, tree, path)
        if not seen or not seen.is_clear:
            return False
        # A lookalike that upstream has too cannot vouch for the fix, but may share the flaw.
        twin = self._sighting(edit, self._result, path) if path in self._result.files else None
        is_twin = twin is not None and twin.score >= seen.score
        return not is_twin or (seen.reading == "unmade" and seen.share >= 0.9 and seen.score >= 3)

    def _flawed_copy(self, edit: Edit, tree: Tree, fixed: str) -> tuple[str, _Sighting] | None:
        """A copy without the fix, unless upstream left as many unfixed itself."""

        def flawed(where: Tree, paths: Iterable[str]) -> list[tuple[str, _Sighting]]:
            seen = ((path, self._sighting(edit, where, path)) for path in paths)
            return [(p, s) for p, s in seen if s and s.reading == "unmade" and s.is_clear]

        def holders(where: Tree) -> list[str]:
            return [path for path, held in where.search(edit.search_keys, fixed) if held >= 3]

        others = (
            path for path in holders(tree) if path != fixed and path not in self._result.files
        )
        copies = [(p, s) for p, s in flawed(tree, others) if s.share >= 0.75 and s.score >= 3]
        if not copies:
            return None
        moved = (path for path in holders(self._result) if path not in tree.files)
        return copies[0] if len(copies) > len(flawed(self._result, moved)) else None

    def _trace(self, edit: Edit, tree: Tree, homes: list[str]) -> str | None:
        """A file that has the edit's function, though none of the lines."""
        if not edit.function:
            return None
        for path in homes:
            text = tree.blobs.text(tree.files[path])
            if (
                text
                and edit.function in text.content
                and edit.function in defined_names(text.content)
            ):
                return path
        others = (path for path, _ in tree.search([edit.function], edit.file.path))
        return next((path for path in others if path not in self._result.files), None)

    def _sighting(self, edit: Edit, tree: Tree, path: str) -> _Sighting | None:
        key = edit, tree.files[path]
        if key not in self._sightings:
            text = tree.blobs.text(key[1])
            self._sightings[key] = self._sight(edit, text) if text else None
        return self._sightings[key]

    def _sight(self, edit: Edit, text: Text) -> _Sighting | None:
        places = [place for place in find_places(edit, text) if _is_plausible(place)]
        if places:
            own, twins = self._in_result(edit)
            places = [
                place
                for place in places
                if not own or all(place.likeness(own) >= place.likeness(twin) for twin in twins)
            ]
        if not places:
            return None
        close = [(read_place(p), p) for p in places if p.score >= places[0].score - _CLOSE]
        reading, place = max(close, key=lambda pair: _doubt(pair[0]))
        return _Sighting(reading, place.score, place.share, place.line)

    def _in_result(self, edit: Edit) -> tuple[Place | None, list[Place]]:
        """The edit's place in the file as the commit left it, and the lookalikes there."""
        if edit not in self._own_places:
            blob = self._result.files.get(edit.file.path)
            text = self._result.blobs.text(blob) if blob else None
            places = find_places(edit, text) if text else []
            own = min(places, key=lambda p: abs(p.line - edit.changed[0].number), default=None)
            self._own_places[edit] = own, [place for place in places if place is not own]
        return self._own_places[edit]

    def _whole_files(
        self, tree: Tree, path_of: Callable[[str], str | None], *, is_all: bool
    ) -> Iterator[Evidence]:
        """Files with no lines to compare. Beside other edits, only an unreadable one counts."""
        if self.commit.problem and not self.commit.files:
            yield Evidence("unsure", "")
        for file in main_files(self.commit):
            if is_all or file.content == "unreadable":
                path = path_of(file.path) or file.path
                is_same = tree.files.get(path) == self._result.files.get(file.path)
                is_comparable = file.content not in ("symlink", "submodule")
                yield Evidence("fixed" if is_same and is_comparable else "unsure", file.path)


def _is_plausible(place: Place) -> bool:
    return place.score >= 1.3 or place.share >= 0.5 or (place.score >= 0.7 and place.share >= 0.25)


def _doubt(reading: Reading) -> int:
    return list(_STATES).index(reading)
