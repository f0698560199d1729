"""Searching history for short literal patterns, like `git log -S` for many of them at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from commit_miner.history import FileChange, GitError, Repository, Role
from commit_miner.history.patches import decode_path
from commit_miner.history.roles import role_of
from commit_miner.trace.origin.diffs import read_changes

MOST_PATTERNS = 120
MOST_PATHS = 12
_PATTERN_LENGTHS = range(3, 201)
_BLANKS = b" \t\r"


class Count(NamedTuple):
    added: int
    removed: int


class Change(NamedTuple):
    """What one commit did to the files that were searched."""

    sha: str
    lines: Count
    patterns: dict[str, Count]
    """How often each pattern is in its added and its removed lines, if at all."""
    creates_file: bool


def search_history(
    repository: Repository, start: str, patterns: Iterable[str], paths: Sequence[str]
) -> list[Change]:
    """Every non-merge commit up to `start` that changed one of the files, newest first.

    Patterns are plain text within one line; letter case and blanks are ignored. Only the first
    `MOST_PATTERNS` that are 3 to 200 characters long, and the first `MOST_PATHS` paths, are used.
    """
    wanted = {pattern: _fold(pattern.encode(errors="replace")) for pattern in _usable(patterns)}
    if not paths:
        return []
    with closing(read_changes(repository, start, paths[:MOST_PATHS], "--no-merges")) as changes:
        return [
            _count(sha, [file for *_, file in files], wanted)
            for sha, files in groupby(changes, lambda change: change[1])
        ]


def files_holding(repository: Repository, commit: str, patterns: Iterable[str]) -> list[str]:
    """The source files of a commit that hold any pattern as written, most matching lines first."""
    options = [word for pattern in _usable(patterns) for word in ("-e", pattern)]
    try:
        listing = repository.run("grep", "-IFcz", *options, commit) if options else b""
    except GitError:  # Git fails when nothing matches.
        return []
    counts = dict(_counted_paths(listing))
    return sorted(
        (path for path in counts if role_of(path) is Role.SOURCE), key=lambda path: -counts[path]
    )


def _counted_paths(listing: bytes) -> Iterator[tuple[str, int]]:
    """Git writes `COMMIT:PATH`, a NUL, the count and a newline, which a path may hold too."""
    name, *rest = listing.split(b"\0")
    for field in rest:
        count, _, following = field.partition(b"\n")
        yield decode_path(name.partition(b":")[2]), int(count)
        name = following


def _usable(patterns: Iterable[str]) -> list[str]:
    stripped = dict.fromkeys(pattern.strip().replace("\t", " ") for pattern in patterns)
    return [p for p in stripped if len(p) in _PATTERN_LENGTHS and p.isprintable()][:MOST_PATTERNS]


def _count(sha: str, files: Sequence[FileChange], wanted: dict[str, bytes]) -> Change:
    lines = _fold(b"".join(file.patch for file in files)).split(b"\n")
    added, removed = (
        b"\n".join([line[1:] for line in lines if line[:1] == sign]) for sign in (b"+", b"-")
    )
    counts = ((p, added.count(text), removed.count(text)) for p, text in wanted.items())
    return Change(
        sha,
        Count(sum(file.added for file in files), sum(file.removed for file in files)),
        {pattern: Count(plus, minus) for pattern, plus, minus in counts if plus or minus},
        any(file.change == "added" for file in files),
    )


def _fold(text: bytes) -> bytes:
    return text.translate(None, _BLANKS).lower()
