"""Whether a tree holds a commit's change."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from commit_miner.history.code import main_files
from commit_miner.history.presence.descent import Descent
from commit_miner.history.presence.doubts import Doubts
from commit_miner.history.presence.edits import Edit, Line, edits_of
from commit_miner.history.presence.locator import Locator
from commit_miner.history.presence.objects import Objects
from commit_miner.history.presence.reading import Reading
from commit_miner.history.presence.trees import Tree
from commit_miner.history.records import Commit

State = Literal["fixed", "flawed", "partly_fixed", "absent", "unsure"]

_STATES: dict[Reading, State] = {
    "made": "fixed",
    "similar": "unsure",
    "unclear": "unsure",
    "unmade": "flawed",
}
_MOST_LINES_HELD = 100_000

PathOf = Callable[[str], str | None]


@dataclass(frozen=True)
class Evidence:
    """What the tree shows of one hunk."""

    state: State
    upstream_path: str
    path: str | None = None
    """The file of the tree in which the code was found."""
    line: int | None = None
    function: bytes = b""
    """The name of the tree's function there, if that is known."""
    is_similar: bool = False
    """Unsure, but the code there is much like the fix: an adapted backport looks so."""
    edit: Edit | None = field(default=None, repr=False, compare=False)
    """None for a file whose lines cannot be compared."""
    found: tuple[bytes, ...] = field(default=(), repr=False)
    """The tree's lines where the changed ones would be, without their spaces."""
    differing: tuple[Line, ...] = field(default=(), repr=False)
    """The added lines that are not there, and the removed ones that are."""
    is_copy: bool = False
    """The code is fixed in one place, and this is a copy of it that is not."""

    @property
    def has_new_lines(self) -> bool:
        """The added lines are there and the removed ones are not, whatever else is in doubt."""
        return self.is_copy or (self.state != "flawed" and bool(self.line) and not self.differing)


@dataclass(frozen=True)
class Presence:
    state: State
    hunks: tuple[Evidence, ...]

    @classmethod
    def of(cls, hunks: Iterable[Evidence]) -> "Presence":
        hunks = tuple(hunks)
        states = {hunk.state for hunk in hunks}
        if "flawed" in states:
            is_begun = "fixed" in states or any(hunk.is_copy for hunk in hunks)
            return cls("partly_fixed" if is_begun else "flawed", hunks)
        if "unsure" in states or not hunks:
            return cls("unsure", hunks)
        return cls("fixed" if "fixed" in states else "absent", hunks)

    @property
    def is_lacking(self) -> bool:
        """The tree may need the change. Partly fixed and unsure count."""
        return self.state not in ("fixed", "absent")


class Change:
    """A commit, to be looked for in any number of trees. A file seen before costs nothing.

    `objects` is the commit's own repository. Its files tell the code that the commit changed
    from lookalikes that it left alone.
    """

    def __init__(self, commit: Commit, objects: Objects) -> None:
        self.commit = commit
        self._result = objects.tree(commit.sha, is_passing=True)
        self._changed = {file.path for file in commit.files}
        self._locators: dict[str, dict[Edit, Locator]] = {}
        self._lines_held = 0
        self._descent = lru_cache(maxsize=1)(Descent)  # A function's edits come in a row.

    @cached_property
    def edits(self) -> list[Edit]:
        """Those that decide. Tests, notes, comments and imports do only if there are no others."""
        edits = [edit for file in main_files(self.commit) for edit in edits_of(file)]
        return [edit for edit in edits if not edit.is_minor] or edits

    def presence_in(
        self, tree: Tree, *, copies: bool = True, path_of: PathOf = lambda _: None
    ) -> Presence:
        """Code that is not in its usual file is searched for in the whole tree.

        With `copies`, so is code that is fixed there, since a copy elsewhere may not be, and
        more care is taken over lookalikes and before code is called absent.
        `path_of` may say what the tree calls one of the commit's paths.
        """
        hunks = [self.evidence(edit, tree, copies=copies, path_of=path_of) for edit in self.edits]
        # A new file says that a fix is lacking only where the code that needs it is.
        old_code = [hunk for hunk in hunks if hunk.edit and hunk.edit.file.change != "added"]
        if old_code and all(hunk.state == "absent" for hunk in old_code):
            hunks = old_code
        return Presence.of([*hunks, *self._whole_files(tree, path_of, is_all=not hunks)])

    def evidence(
        self, edit: Edit, tree: Tree, *, copies: bool = False, path_of: PathOf = lambda _: None
    ) -> Evidence:
        """What the tree shows of one of `edits`."""
        file, locator = edit.file, self._locator(edit)
        names = filter(None, (file.path, file.old_path))
        homes = tuple(path for name in names if (path := path_of(name) or name) in tree.files)
        if file.change == "deleted" and not homes:
            return Evidence("fixed", file.path, edit=edit)
        seen = locator.locate(tree, homes)
        while copies and seen and locator.rule_out(seen):
            seen = locator.locate(tree, homes)
        doubts = Doubts(locator, tree, homes, self._descent)
        seen = doubts.reconsider(seen) if copies else seen
        if seen and seen.reading == "made" and copies and (copy := doubts.unfixed_copy(seen)):
            # No lines are given, since nothing that explains the original's speaks for a copy.
            where = file.path, copy.path, copy.line, copy.function
            return Evidence(_STATES[copy.reading], *where, edit=edit, is_copy=True)
        is_at_home = seen is not None and seen.path in homes
        if unreadable := [home for home in homes if not is_at_home and tree.text(home) is None]:
            return Evidence("unsure", file.path, unreadable[0], edit=edit)
        if not seen and file.change in ("added", "deleted"):
            return Evidence("unsure" if homes else "flawed", file.path, edit=edit)
        if seen := seen or doubts.trace(is_thorough=copies):
            where = file.path, seen.path, seen.line, seen.function
            is_similar = seen.reading == "similar"
            return Evidence(
                _STATES[seen.reading], *where, is_similar, edit, seen.found, seen.differing
            )
        unread = (path for path in tree.unsearched(file.path) if path not in self._result.files)
        skipped = next(unread, None)
        return Evidence("unsure" if skipped else "absent", file.path, skipped, edit=edit)

    def _locator(self, edit: Edit) -> Locator:
        """Each holds on to its file, so those of a huge commit are not all kept."""
        path = edit.file.path
        if path not in self._locators:
            if self._lines_held > _MOST_LINES_HELD:
                self._locators, self._lines_held = {}, 0
            text, self._locators[path] = self._result.text(path), {}
            self._lines_held += len(text.lines) if text else 0
        if edit not in self._locators[path]:
            self._locators[path][edit] = Locator(edit, self._result, self._changed)
        return self._locators[path][edit]

    def _whole_files(self, tree: Tree, path_of: PathOf, *, is_all: bool) -> Iterator[Evidence]:
        """Files with no lines to compare. Beside other edits, only an unreadable one counts."""
        if self.commit.problem and not self.commit.files:
            yield Evidence("unsure", "")
        for file in main_files(self.commit):
            if is_all or file.content == "unreadable":
                path = path_of(file.path) or file.path
                is_same = tree.files.get(path) == self._result.files.get(file.path)
                is_comparable = file.content not in ("symlink", "submodule")
                yield Evidence("fixed" if is_same and is_comparable else "unsure", file.path)
