"""The lacking fixes as patches that apply one after another, worked out in memory."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import heapify, heappop, heappush

from commit_miner.history import Commit, FileChange, Role, read_commits
from commit_miner.history.code import has_code, main_files
from commit_miner.history.presence import Objects
from commit_miner.trace.missing.applying import single_hunks
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
from commit_miner.trace.missing.prerequisites import Prerequisites, with_headers
from commit_miner.trace.missing.tip import Tip
from commit_miner.trace.missing.working_copy import WorkingCopy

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
        self._backlog, self._tip = backlog, tip
        self._copy = WorkingCopy(tip, upstream, upstream.tree(backlog.base))
        self._series: dict[str, Patch] = {}
        self._read = lru_cache(maxsize=200)(self._read_one)
        self._trials = self._room = 0
        self._unfit: set[str] = set()
        """Prerequisites that failed once. Trying each again for every fix takes minutes."""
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
            patch.repairs, self._copy.changed = repairs, ChainMap(dict(self._copy.changed))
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
        commit, before, count = self._read(sha), self._copy.changed, len(self._series)
        for loosely in (False, True):
            self._copy.changed = before.new_child()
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
            self._copy.changed = before
            while len(self._series) > count:
                self._series.popitem()
        patch.conflicts = sorted(set(patch.conflicts))
        return patch

    def _take_prerequisite(self, sha: str, needed_by: str) -> bool:
        if sha in self._series or sha in self._unfit:
            return sha in self._series
        self._trials -= 1
        if self._trials <= 0 or len(self._series) >= self._room:
            return False
        size = sum(file.added + file.removed for file in main_files(self._read(sha)))
        if size > LARGEST_PREREQUISITE or self._take(sha, needed_by).conflicts:
            self._unfit.add(sha)
        return sha in self._series

    def _needs(self, commit: Commit) -> Iterator[str]:
        """Lazily, since each that is taken changes what is still needed."""
        yield from self._backlog.by_sha[commit.sha].finding.after
        for file in main_files(commit):
            for hunk in single_hunks(file) if file.change != "added" else ():
                content = self._copy.content(self._copy.path(file))
                if content is None or self._copy.with_hunk(content, hunk, commit, False) is None:
                    yield from self._prerequisites.writers(commit.sha, hunk, content)

    def _undeclared(self, commit: Commit, *files: FileChange) -> Iterator[tuple[str, str]]:
        for file in files or main_files(commit):
            if (content := self._copy.content(path := self._copy.path(file))) is not None:
                found = self._prerequisites.declarers(
                    commit.sha, file, content, self._copy.is_known
                )
                yield from ((sha, path or file.path) for sha, _ in found)

    def _apply(self, commit: Commit, patch: Patch) -> None:
        main, changes = main_files(commit), dict[str, bytes | None]()
        patch.conflicts += ["its unreadable files"] * bool(commit.problem)
        for file in main:
            if not self._copy.change(
                file, commit, changes, patch.left_out, loosely=patch.is_adjusted
            ):
                patch.conflicts.append(self._copy.path(file) or file.path)
        # One test file without the others might not build, so they come all or none.
        tests = [file for file in commit.files if file.role is Role.TEST and file not in main]
        others = ([file] for file in commit.files if file not in main and file not in tests)
        for group in filter(None, (tests, *others)):
            tried, absent = dict(changes), list[str]()
            fits = all(self._copy.change(file, commit, tried, absent) for file in group)
            if fits and not any(self._undeclared(commit, *group)):
                changes = tried
                patch.left_out += absent
            else:
                patch.left_out += [file.path for file in group]
        for path, content in changes.items():
            old = self._copy.content(path)
            if (
                old
                and content
                and (complete := with_headers(path, old, content, self._copy.names)) != content
            ):
                content, patch.is_adjusted = complete, True
            if content != old:
                patch.files[path], self._copy.changed[path] = (old, content), content

    def _read_one(self, sha: str) -> Commit:
        (commit,) = read_commits(self._backlog.sides.upstream, [sha])
        return commit
