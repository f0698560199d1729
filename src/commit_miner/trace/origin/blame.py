"""Blame that sees through edits, reformatting, moves, renames and merges.

`git blame` stops at the last commit to touch a line. This goes on to the commit that first wrote
it, as V-SZZ does, and notes which of its words each commit on the way put there.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from commit_miner.history import Commit, FileChange, Repository, read_commits, read_headers
from commit_miner.trace.origin.diffs import Changes, LineMap, as_move, compare, read_changes
from commit_miner.trace.origin.predecessors import Place, Removed, places, squeeze
from commit_miner.trace.words import tokens

_MOST_WALKS = 24
_MOST_SEARCHED_LINES = 20_000


class Edit(NamedTuple):
    """A commit that changed a line in more than form, and the words that it put there."""

    sha: str
    words: frozenset[str]


@dataclass(eq=False)
class LineHistory:
    """One line's edits, newest first. If it `is_complete`, the last of them wrote the line."""

    text: str
    notes_removals: bool = False
    edits: list[Edit] = field(default_factory=list)
    is_complete: bool = False
    removals: list[tuple[str, bytes]] = field(default_factory=list)
    """With `notes_removals`: each commit that took out lines right beside it, and those lines."""
    _older_words: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self._older_words = tokens(self.text)

    def add_edit(self, sha: str, words_before: set[str]) -> None:
        self.edits.append(Edit(sha, frozenset(self._older_words - words_before)))
        self._older_words &= words_before


Lines = dict[int, list[LineHistory]]
OnChange = Callable[[int, str, FileChange], None]


@dataclass
class _Walk:
    """Lines of one file, standing at the next commit that changes it."""

    path: str
    lines: Lines
    changes: Changes
    next: tuple[int, str, FileChange]


class Blame:
    """Walks all files back together from a commit, so that walks which meet go on as one."""

    def __init__(
        self, repository: Repository, start: str, on_change: OnChange = lambda *_: None
    ) -> None:
        """`on_change` is given every first-parent change to the files, back to their creation."""
        self._repository, self._start, self._on_change = repository, start, on_change
        self._walks: list[_Walk] = []
        self._processes = ExitStack()
        self._commits: dict[str, Commit] = {}
        self.paths: dict[str, None] = {}
        """Every path that the lines have had, in the order met."""

    def follow(self, files: Mapping[str, Mapping[int, LineHistory]]) -> None:
        """Fill in the histories of these lines, given by path and line number."""
        with self._processes:
            for path, own in files.items():
                self._begin(self._start, path, {number: [line] for number, line in own.items()})
            while self._walks:
                walk = max(self._walks, key=lambda walk: walk.next[0])
                self._walks = [other for other in self._walks if other is not walk]
                _, sha, file = walk.next
                lines, touched = _carry(walk.lines, file, sha)
                if touched:
                    _join(lines, self._step_over(sha, file, touched))
                if lines or file.change != "added":
                    self._advance(walk.path, lines, walk.changes)
                else:
                    walk.changes.close()

    def _begin(self, start: str, path: str, lines: Lines) -> None:
        if lines and len(self._walks) < _MOST_WALKS:
            self.paths[path] = None
            changes = read_changes(self._repository, start, [path], "--first-parent")
            self._advance(path, lines, self._processes.enter_context(closing(changes)))

    def _advance(self, path: str, lines: Lines, changes: Changes) -> None:
        for change in changes:
            _, sha, file = change
            if met := [walk for walk in self._walks if (walk.path, walk.next[1]) == (path, sha)]:
                _join(met[0].lines, lines)
                break
            self._on_change(*change)
            if file.content != "text":
                break
            if lines and file.change != "deleted":
                self._walks.append(_Walk(path, lines, changes, change))
                return
            if file.change == "added":
                break
        changes.close()

    def _step_over(self, sha: str, file: FileChange, touched: Lines) -> Lines:
        """Step over a commit that added these lines; return those that stay in the same file."""
        if sha not in self._commits:
            self._commits[sha] = next(read_headers(self._repository, [sha]))
        commit = self._commits[sha]
        if commit.problem:
            return {}
        for parent in commit.parents[1:]:
            theirs = compare(self._repository, parent, sha, file)
            merged, touched = _carry(touched, theirs)
            self._begin(parent, theirs.old_path or file.path, merged)
        if not touched:
            return {}
        if file.change == "added" and commit.parents:
            file = as_move(self._repository, commit.parents[0], sha, file, gone_by=self._start)
        onward: dict[str, Lines] = {}
        for path, lines in _Change(self._repository, commit, file).sources(touched):
            _join(onward.setdefault(path, {}), lines)
        staying = onward.pop(file.path, {})
        for path, lines in onward.items():
            self._begin(commit.parents[0], path, lines)
        return staying


@dataclass
class _Change:
    """One commit's change to one file."""

    repository: Repository
    commit: Commit
    file: FileChange

    def sources(self, touched: Lines) -> Iterable[tuple[str, Lines]]:
        """Where each line was before. A line that was nowhere ends its history here."""
        file = self.file
        if file.old_path:
            kept, touched = _carry(touched, file)
            yield file.old_path, kept
        here = Removed([file])
        for hunk in file.hunks():
            end = hunk.new_start + hunk.body.count(b"\n")
            if not any(hunk.new_start <= number <= end for number in touched):
                continue
            for added in places(file.old_path or file.path, hunk, "+"):
                if lines := touched.get(added.number):
                    source = here.source_of(added) or self._elsewhere.source_of(added)
                    self._note(lines, added, source, here)
                    if source:
                        yield source.path, {source.number: lines}

    def _note(
        self, lines: list[LineHistory], added: Place, source: Place | None, here: Removed
    ) -> None:
        if source and (squeeze(source.text) == squeeze(added.text) or here.was_rewrapped(added)):
            return
        for line in lines:
            line.add_edit(self.commit.sha, source.words if source else set())
            line.is_complete = source is None

    @cached_property
    def _elsewhere(self) -> Removed:
        """Files that shrank most come first: code that moved out is likeliest there."""
        if not self.commit.parents:
            return Removed([])
        (whole,) = read_commits(self.repository, [self.commit.sha], first_parent=True, context=0)
        others = [f for f in whole.files if f.path != self.file.path and f.role == self.file.role]
        searched, room = [], _MOST_SEARCHED_LINES
        for file in sorted(others, key=lambda file: file.added - file.removed):
            if 0 < file.removed <= room:
                searched.append(file)
                room -= file.removed
        return Removed(searched)


def _carry(lines: Lines, file: FileChange, sha: str | None = None) -> tuple[Lines, Lines]:
    """Lines that a change left alone, by their old numbers, and those it added, by their new."""
    line_map = LineMap(file)
    kept: Lines = {}
    touched: Lines = {}
    for number, histories in lines.items():
        if (old := line_map.before(number)) is None:
            touched[number] = histories
        else:
            kept[old] = histories
        for line in histories:
            if line.notes_removals and sha and (removed := line_map.removed_beside(number)):
                line.removals.append((sha, removed))
    return kept, touched


def _join(lines: Lines, more: Lines) -> None:
    for number, histories in more.items():
        lines[number] = [*lines.get(number, ()), *histories]
