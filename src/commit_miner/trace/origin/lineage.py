"""Following lines back through edits, reformatting, moves, renames and merges.

`git blame` stops at the last commit to touch a line. This goes on to the commit that first wrote
it, and notes which of its words each commit on the way put there.
"""

import re
from bisect import bisect_right
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from commit_miner.history import (
    Commit,
    FileChange,
    GitError,
    Repository,
    read_commits,
    read_headers,
)
from commit_miner.history.patches import LOG_FORMAT, parse_log
from commit_miner.trace.origin.predecessors import Place, Removed, places, squeeze
from commit_miner.trace.words import tokens

_SPANS = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_MOST_WALKS = 24
_MOST_SEARCHED_LINES = 20_000
_DIFF = ("--patch", "-U0", "--no-renames")


class Step(NamedTuple):
    """A commit that changed a line in more than form, and the words that it put there."""

    sha: str
    words: frozenset[str]


@dataclass(eq=False)
class Trail:
    """One line's past, newest step first. Its last step wrote it, unless the trail `is_lost`."""

    text: str
    steps: list[Step] = field(default_factory=list)
    is_lost: bool = True
    unexplained: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.unexplained = tokens(self.text)

    def note(self, sha: str, words_before: set[str]) -> None:
        self.steps.append(Step(sha, frozenset(self.unexplained - words_before)))
        self.unexplained &= words_before


Lines = dict[int, list[Trail]]


@dataclass
class _Walk:
    """Lines of one file, standing at the next commit that changes it."""

    path: str
    lines: Lines
    changes: Generator[tuple[int, str, FileChange], None, None]
    next: tuple[int, str, FileChange]


class Tracer:
    """Walks all files back together, so that walks which meet can go on as one."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._walks: list[_Walk] = []
        self._processes = ExitStack()
        self._commits: dict[str, Commit] = {}
        self.passed: list[tuple[str, FileChange]] = []
        """Every change to the files on the way, newest first."""

    def follow(self, start: str, files: Mapping[str, Mapping[int, Trail]]) -> None:
        """Fill in the trails of these lines, numbered as in the commit `start`."""
        with self._processes:
            for path, trails in files.items():
                self._begin(start, path, {number: [trail] for number, trail in trails.items()})
            while self._walks:
                walk = max(self._walks, key=lambda walk: walk.next[0])
                self._walks = [other for other in self._walks if other is not walk]
                _, sha, file = walk.next
                self.passed.append((sha, file))
                lines, touched = _carry(walk.lines, file)
                if touched:
                    _join(lines, self._explain(sha, file, touched))
                self._advance(walk.path, lines, walk.changes)

    def _begin(self, start: str, path: str, lines: Lines) -> None:
        if lines and len(self._walks) < _MOST_WALKS:
            changes = _changes(self._repository, start, path)
            self._advance(path, lines, self._processes.enter_context(closing(changes)))

    def _advance(
        self, path: str, lines: Lines, changes: Generator[tuple[int, str, FileChange], None, None]
    ) -> None:
        change = next(changes, None) if lines else None
        met = change and [w for w in self._walks if (w.path, w.next[1]) == (path, change[1])]
        if change and not met:
            self._walks.append(_Walk(path, lines, changes, change))
            return
        changes.close()
        if met:
            _join(met[0].lines, lines)

    def _explain(self, sha: str, file: FileChange, touched: Lines) -> Lines:
        """Step over a commit that added these lines; return those that stay in the same file."""
        if sha not in self._commits:
            self._commits[sha] = next(read_headers(self._repository, [sha]))
        commit = self._commits[sha]
        if commit.problem:
            return {}
        for parent in commit.parents[1:]:
            merged, touched = _carry(touched, _between(self._repository, parent, sha, file))
            self._begin(parent, file.path, merged)
        if not touched:
            return {}
        edit = _Edit(self._repository, commit, file)
        onward: dict[str, Lines] = {}
        for path, lines in edit.sources(touched):
            _join(onward.setdefault(path, {}), lines)
        staying = onward.pop(file.path, {})
        for path, lines in onward.items():
            self._begin(commit.parents[0], path, lines)
        return staying


@dataclass
class _Edit:
    """One commit's change to one file."""

    repository: Repository
    commit: Commit
    file: FileChange

    def sources(self, touched: Lines) -> Iterable[tuple[str, Lines]]:
        """Where each line was before. A line that was nowhere ends its trail here."""
        file = self.file
        if file.change == "added":
            file = next((f for f in self._files if f.path == file.path and f.old_path), file)
            kept, touched = _carry(touched, file)
            yield file.old_path or file.path, kept
        here = Removed([file])
        for hunk in file.hunks():
            end = hunk.new_start + hunk.body.count(b"\n")
            if not any(hunk.new_start <= number <= end for number in touched):
                continue
            for added in places(file.old_path or file.path, hunk, "+"):
                if trails := touched.get(added.number):
                    source = here.source_of(added) or self._elsewhere.source_of(added)
                    self._note(trails, added, source, here)
                    if source:
                        yield source.path, {source.number: trails}

    def _note(self, trails: list[Trail], added: Place, source: Place | None, here: Removed) -> None:
        if source and (squeeze(source.text) == squeeze(added.text) or here.was_rewrapped(added)):
            return
        for trail in trails:
            trail.note(self.commit.sha, source.words if source else set())
            trail.is_lost = source is not None

    @cached_property
    def _files(self) -> tuple[FileChange, ...]:
        if not self.commit.parents:
            return ()
        (whole,) = read_commits(self.repository, [self.commit.sha], first_parent=True, context=0)
        return whole.files

    @cached_property
    def _elsewhere(self) -> Removed:
        """Files that shrank most come first: code that moved out is likeliest there."""
        others = [f for f in self._files if f.path != self.file.path and f.role == self.file.role]
        searched, room = [], _MOST_SEARCHED_LINES
        for file in sorted(others, key=lambda file: file.added - file.removed):
            if 0 < file.removed <= room:
                searched.append(file)
                room -= file.removed
        return Removed(searched)


def _changes(
    repository: Repository, start: str, path: str
) -> Generator[tuple[int, str, FileChange], None, None]:
    """A file's changes along first parents, with time and sha, as far as they can be read."""
    output = repository.stream(
        *("log", "--first-parent", "--root", *_DIFF, f"{LOG_FORMAT}@%ct", start),
        *("--", f":(literal){path}"),
    )
    with closing(output):
        try:
            for label, files in parse_log(output):
                sha, _, time = label.partition("@")
                for file in files:
                    if file.path == path and file.change != "deleted":
                        if file.content != "text":
                            return
                        yield int(time or 0), sha, file
        except GitError:
            return  # The trails stay lost, and are reported so.


def _between(repository: Repository, old: str, new: str, fallback: FileChange) -> FileChange:
    """How a file differs between two commits; `fallback` if that cannot be read."""
    try:
        patch = repository.run("diff-tree", *_DIFF, old, new, "--", f":(literal){fallback.path}")
    except GitError:
        return fallback
    ((_, files),) = parse_log([f"diff --commit {new}\n".encode(), patch])
    return files[0] if files else FileChange(fallback.path, fallback.role)


def _carry(lines: Lines, file: FileChange) -> tuple[Lines, Lines]:
    """Lines that a change left alone, by their old numbers, and those it added, by their new."""
    starts, ends, shifts = [0], [0], [0]
    for line in file.patch.split(b"\n"):
        if line.startswith(b"@@") and (span := _SPANS.match(line)):
            _, removed, start, added = (int(number or 1) for number in span.groups())
            starts.append(start + (not added))  # An empty span names the line before it.
            ends.append(starts[-1] + added)
            shifts.append(shifts[-1] + removed - added)
    kept: Lines = {}
    touched: Lines = {}
    for number, trails in lines.items():
        at = bisect_right(starts, number) - 1
        if number < ends[at]:
            touched[number] = trails
        else:
            kept[number + shifts[at]] = trails
    return kept, touched


def _join(lines: Lines, more: Lines) -> None:
    for number, trails in more.items():
        lines[number] = [*lines.get(number, ()), *trails]
