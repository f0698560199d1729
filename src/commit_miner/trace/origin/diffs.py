"""One file's diffs: along its history, between two commits, and across a change of path."""

import re
from bisect import bisect_right
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath

from commit_miner.history import FileChange, GitError, Repository
from commit_miner.history.patches import LOG_FORMAT, decode_path, hunks_in, parse_log

_DIFF = ("--patch", "-U0", "--no-renames")
_HUNK = re.compile(rb"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n((?:-.*\n)*)", re.MULTILINE)
_MOST_SOURCES = 200

Changes = Generator[tuple[int, str, FileChange], None, None]
"""Each change to a file with its commit's time and sha, newest first."""


class LineMap:
    """Where the lines of a file were before a change that was read without context lines."""

    def __init__(self, file: FileChange) -> None:
        self._starts, self._ends, self._shifts, self._removed = [0], [0], [0], [b""]
        for *numbers, text in _HUNK.findall(file.patch):
            removed, start, added = (int(number or 1) for number in numbers)
            self._starts.append(start + (not added))  # An empty span names the line before it.
            self._ends.append(self._starts[-1] + added)
            self._shifts.append(self._shifts[-1] + removed - added)
            self._removed.append(text)

    def before(self, number: int) -> int | None:
        """A line's number before the change; None if the change added it."""
        at = bisect_right(self._starts, number) - 1
        return None if number < self._ends[at] else number + self._shifts[at]

    def removed_beside(self, number: int) -> bytes:
        """What the change took out at this line, or just above or below it."""
        at = bisect_right(self._starts, number + 1) - 1
        return self._removed[at] if number <= self._ends[at] else b""


def read_changes(repository: Repository, start: str, paths: Sequence[str], walk: str) -> Changes:
    """The changes to these files up to `start`, as far back as they can be read.

    `walk` is Git's `--first-parent` or `--no-merges`.
    """
    options = (walk, "--root", *_DIFF, f"{LOG_FORMAT}@%ct")
    output = repository.stream("log", *options, start, "--", *_literal(paths))
    with closing(output):
        try:
            for label, files in parse_log(output):
                sha, _, time = label.partition("@")
                yield from ((int(time or 0), sha, file) for file in files if file.path in paths)
        except GitError:
            return


def compare(repository: Repository, old: str, new: str, file: FileChange) -> FileChange:
    """How a file differs between two commits, even if it moved; `file` if that cannot be read."""
    try:
        patch = repository.run("diff-tree", *_DIFF, old, new, "--", *_literal([file.path]))
    except GitError:
        return file
    ((_, files),) = parse_log([f"diff --commit {new}\n".encode(), patch])
    if files and files[0].change == "added":
        return as_move(repository, old, new, files[0], gone_by=new)
    return files[0] if files else FileChange(file.path, file.role)


def as_move(
    repository: Repository, old: str, new: str, added: FileChange, *, gone_by: str
) -> FileChange:
    """A file that `new` added, as a change to the file of `old` that it was made from.

    That file must go in `new` or by the commit `gone_by`: a copy whose source lives on is new code.
    Without such a file, `added` comes back as it is.
    """
    try:
        sources = (
            _source(repository, old, new, added.path, by) for by in dict.fromkeys((new, gone_by))
        )
        if not (source := next(filter(None, sources), None)):
            return added
        patch = hunks_in(repository.stream("diff", "-U0", f"{old}:{source}", f"{new}:{added.path}"))
    except GitError:
        return added
    counts = patch.count(b"\n+"), patch.count(b"\n-")
    return replace(
        added, change="renamed", old_path=source, added=counts[0], removed=counts[1], patch=patch
    )


def _source(repository: Repository, old: str, new: str, path: str, gone_by: str) -> str | None:
    if not (gone := _fields(repository, "--name-only", "--diff-filter=D", old, gone_by)):
        return None
    target = PurePosixPath(path)
    gone.sort(
        key=lambda other: (not other.endswith(target.name), not other.endswith(target.suffix))
    )
    copies = ("--name-status", "--find-copies-harder", "--diff-filter=CR")
    found = _fields(repository, *copies, old, new, "--", *_literal([path, *gone[:_MOST_SOURCES]]))
    return dict(zip(found[2::3], found[1::3], strict=True)).get(path)


def _fields(repository: Repository, *options: str) -> list[str]:
    return list(
        map(decode_path, repository.run("diff-tree", "-r", "-z", *options).split(b"\0")[:-1])
    )


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]
