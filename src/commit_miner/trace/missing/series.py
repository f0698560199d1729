"""The lacking fixes as patches that apply one after another, worked out in memory."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from heapq import heapify, heappop, heappush
from posixpath import dirname

from commit_miner.history import Commit, FileChange, Role, read_commits
from commit_miner.history.code import has_code, main_files
from commit_miner.history.presence import Objects
from commit_miner.history.presence.edits import edits_of
from commit_miner.history.presence.locator import Locator
from commit_miner.history.presence.trees import language_of
from commit_miner.trace.missing.applying import apply_hunk, is_balanced, single_hunks
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
from commit_miner.trace.missing.hunks import patched
from commit_miner.trace.missing.prerequisites import Prerequisites, names_in, with_headers
from commit_miner.trace.missing.tip import Tip

MOST_PREREQUISITES = 10
LARGEST_PREREQUISITE = 400
"""In changed lines of code."""
_MOST_TRIALS = 40


@dataclass
class Patch:
    commit: UpstreamCommit
    files: dict[str, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    """For each path in the copy, its content before and after. None means no file."""
    left_out: list[str] = field(default_factory=list)
    """Upstream's files that the copy does not have, and tests and notes that do not fit."""
    conflicts: list[str] = field(default_factory=list)
    """The files that keep it out of the series."""
    needed_by: str | None = None
    repairs: str | None = None
    is_adjusted: bool = False
    """Some hunk was placed among lines that differ from upstream's."""
    name: str = ""
    """Its path in the folder of patches, once it is written."""


def plan_series(backlog: Backlog, wanted: Iterable[UpstreamCommit]) -> list[Patch]:
    """In order, with the prerequisites that they turn out to need, and with those that conflict."""
    sides = backlog.sides
    with ExitStack() as stack:
        upstream = stack.enter_context(Objects(sides.upstream))
        tree = sides.copy or stack.enter_context(Objects(sides.fork)).tree(sides.tip)
        planner = _Planner(backlog, upstream, Tip(tree, sides.renames, sides.layout))
        return planner.plan(wanted)


class _Planner:
    def __init__(self, backlog: Backlog, upstream: Objects, tip: Tip) -> None:
        self._backlog, self._upstream, self._tip = backlog, upstream, tip
        self._files = ChainMap[str, bytes | None]()
        self._series: dict[str, Patch] = {}
        self._read = lru_cache(maxsize=200)(self._read_one)
        self._trials = self._room = 0
        self._prerequisites = Prerequisites(self._not_taken())

    def plan(self, wanted: Iterable[UpstreamCommit]) -> list[Patch]:
        apart: dict[str, Patch] = {}
        waiting = [(commit.order, commit.finding.sha, commit.repairs) for commit in wanted]
        heapify(waiting)
        seen = {sha for _, sha, _ in waiting}
        while waiting:
            _, sha, repairs = heappop(waiting)
            if sha in self._series:
                self._series[sha].needed_by = None
            if sha in self._series or not has_code(self._read(sha)):
                continue
            count = len(self._series)
            self._trials, self._room = _MOST_TRIALS, count + MOST_PREREQUISITES
            patch = self._take(sha, None)
            patch.repairs, self._files = repairs, ChainMap(dict(self._files))
            if patch.conflicts:
                apart[sha] = patch
            # A prerequisite may have brought a fault of its own.
            for taken in list(self._series)[count:]:
                for repair in set(self._backlog.by_sha[taken].finding.follow_ups) - seen:
                    seen.add(repair)
                    heappush(waiting, (self._backlog.by_sha[repair].order, repair, taken))
        applying = [patch for patch in self._series.values() if patch.files]
        return applying + [patch for sha, patch in apart.items() if sha not in self._series]

    def _not_taken(self) -> Iterator[Commit]:
        commits = sorted(self._backlog.commits, key=lambda commit: commit.order)
        findings = {commit.finding.sha: commit.finding for commit in commits}
        for commit in read_commits(self._backlog.sides.upstream, list(findings)):
            self._tip.learn(commit)
            if findings[commit.sha].is_lacking or not findings[commit.sha].match:
                yield commit

    def _take(self, sha: str, needed_by: str | None) -> Patch:
        """Add a commit and what it needs to the series, or change nothing if it conflicts."""
        commit, before, count = self._read(sha), self._files, len(self._series)
        for loosely in (False, True):
            self._files = before.new_child()
            patch = Patch(self._backlog.by_sha[sha], needed_by=needed_by, is_adjusted=loosely)
            for needed in self._needs(commit) if not loosely else ():
                self._take_prerequisite(needed, sha)
            for needed, path in self._undeclared(commit):
                if not self._take_prerequisite(needed, sha):
                    patch.conflicts.append(path)
            self._apply(commit, patch)
            if not patch.conflicts:
                self._series[sha] = patch
                return patch
            self._files = before
            while len(self._series) > count:
                self._series.popitem()
        patch.conflicts = sorted(set(patch.conflicts))
        return patch

    def _take_prerequisite(self, sha: str, needed_by: str) -> bool:
        if sha in self._series:
            return True
        self._trials -= 1
        size = sum(file.added + file.removed for file in main_files(self._read(sha)))
        is_allowed = self._trials > 0 and len(self._series) < self._room
        return (
            is_allowed and size <= LARGEST_PREREQUISITE and not self._take(sha, needed_by).conflicts
        )

    def _needs(self, commit: Commit) -> Iterator[str]:
        """Lazily, since each that is taken changes what is still needed."""
        yield from self._backlog.by_sha[commit.sha].finding.after
        for file in main_files(commit):
            for hunk in single_hunks(file) if file.change != "added" else ():
                content = self._content(self._path(file))
                if content is None or self._with_hunk(content, hunk, commit, False) is None:
                    yield from self._prerequisites.writers(commit.sha, hunk, content)

    def _undeclared(self, commit: Commit, *files: FileChange) -> Iterator[tuple[str, str]]:
        for file in files or main_files(commit):
            if (content := self._content(path := self._path(file))) is not None:
                found = self._prerequisites.declarers(commit.sha, file, content, self._is_known)
                yield from ((sha, path or file.path) for sha, _ in found)

    def _apply(self, commit: Commit, patch: Patch) -> None:
        main, changes = main_files(commit), dict[str, bytes | None]()
        patch.conflicts += ["its unreadable files"] * bool(commit.problem)
        for file in main:
            if not self._change(file, commit, changes, patch):
                patch.conflicts.append(self._path(file) or file.path)
        # One test file without the others might not build, so they come all or none.
        tests = [file for file in commit.files if file.role is Role.TEST and file not in main]
        others = ([file] for file in commit.files if file not in main and file not in tests)
        for group in filter(None, (tests, *others)):
            tried, trial = dict(changes), Patch(patch.commit)
            fits = all(self._change(file, commit, tried, trial) for file in group)
            if fits and not any(self._undeclared(commit, *group)):
                changes = tried
                patch.left_out += trial.left_out
            else:
                patch.left_out += [file.path for file in group]
        for path, content in changes.items():
            old = self._content(path)
            if (
                old
                and content
                and (complete := with_headers(path, old, content, self._names)) != content
            ):
                content, patch.is_adjusted = complete, True
            if content != old:
                patch.files[path], self._files[path] = (old, content), content

    def _change(
        self, file: FileChange, commit: Commit, changes: dict[str, bytes | None], patch: Patch
    ) -> bool:
        """Put one file's change in `changes`, if it fits."""

        def current(path: str | None) -> bytes | None:
            return changes[path] if path in changes else self._content(path)

        path = self._path(file)
        is_text = file.content == "text" and file.role is not Role.SECRET
        if file.change == "added" and path and self._has_room(path, file.path):
            content = (patched(b"\n", file) or b"")[1:]
            is_new = current(path) in (None, content) and not self._tip.is_unreadable(file.path)
            changes[path] = content or None
            return is_text and is_new and _is_plain(path)
        if not is_text and current(path) is not None:
            return False
        for hunk in single_hunks(file) if file.change != "added" else ():
            for place in self._places(hunk, commit, path, loosely=patch.is_adjusted):
                old = current(place)
                new = old and self._with_hunk(old, hunk, commit, patch.is_adjusted)
                if new is not None and _is_plain(place):
                    changes[place] = new or None
                    break
            else:
                if current(path) is not None or self._is_elsewhere(hunk, commit):
                    return False
        if path and changes.get(path) and not is_balanced(self._content(path), changes[path], file):
            return False
        if current(path) is None and changes.keys().isdisjoint([path]):
            patch.left_out.append(file.path)
        elif path and file.old_path and (new_path := self._tip.layout.path(file.path)):
            changes[path], changes[new_path] = None, current(path)
            return _is_plain(new_path)
        return True

    def _places(
        self, hunk: FileChange, commit: Commit, home: str | None, *, loosely: bool
    ) -> Iterator[str]:
        """The file that should have a hunk's code, and then the one that it was moved to."""
        yield from filter(None, [home])
        result, tree = self._upstream.tree(commit.sha), self._tip.tree
        homes = [home] if home and home in tree.files else []
        for edit in edits_of(hunk) if loosely else ():
            if (seen := Locator(edit, result).locate(tree, homes)) and seen.path != home:
                yield seen.path

    def _is_elsewhere(self, hunk: FileChange, commit: Commit) -> bool:
        """Whether a file that the copy lacks matters: it is yet to come, or its code was moved."""
        path = hunk.old_path or hunk.path
        is_awaited = self._tip.is_new_upstream(path) and self._has_room(self._path(hunk), path)
        is_moved = any(self._places(hunk, commit, None, loosely=True))
        return is_awaited or is_moved or self._tip.is_unreadable(path)

    def _with_hunk(
        self, content: bytes, hunk: FileChange, commit: Commit, loosely: bool
    ) -> bytes | None:
        return apply_hunk(content, hunk, self._upstream.tree(commit.sha), loosely=loosely)

    def _path(self, file: FileChange) -> str | None:
        """What the copy calls a file, or would call it."""
        name = file.old_path or file.path
        usual = self._tip.layout.path(name)
        is_ours = usual in self._files or file.change == "added"
        return usual if is_ours else self._tip.path(name) or usual

    def _content(self, path: str | None) -> bytes | None:
        if path and path in self._files:
            return self._files[path]
        blob = self._tip.tree.files.get(path or "")
        return self._tip.tree.blobs.content(blob) if blob else None

    def _has_room(self, path: str | None, upstream: str) -> bool:
        """A new file is not wanted in a folder of upstream's that the copy left out."""
        if path is None:
            return False
        while upstream and path and dirname(upstream) not in self._base_folders:
            upstream, path = dirname(upstream), dirname(path)
        return dirname(path) in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return _folders(self._tip.tree.files)

    @cached_property
    def _base_folders(self) -> set[str]:
        return _folders(self._upstream.tree(self._backlog.base).files)

    def _is_known(self, name: bytes) -> bool:
        changed = (content for content in self._files.values() if content and name in content)
        return name in self._names or any(name in names_in(content) for content in changed)

    @cached_property
    def _names(self) -> set[bytes]:
        tree = self._tip.tree
        blobs = (blob for path, blob in tree.files.items() if language_of(path) != ".md")
        return set[bytes]().union(*(names_in(text) for _, text in tree.blobs.read(blobs)))

    def _read_one(self, sha: str) -> Commit:
        (commit,) = read_commits(self._backlog.sides.upstream, [sha])
        return commit


def _folders(paths: Iterable[str]) -> set[str]:
    return {"/".join(path.split("/")[:n]) for path in paths for n in range(path.count("/") + 1)}


def _is_plain(path: str) -> bool:
    """Whether `patch` reads this path as written, and stays inside the copy."""
    is_inside = {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))
    return is_inside and path.isprintable() and '"' not in path and "\\" not in path
