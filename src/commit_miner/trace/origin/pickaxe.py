"""Searching history for short literal patterns, like `git log -S` for many of them at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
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

    def plus(self, other: "Count") -> "Count":
        return Count(self.added + other.added, self.removed + other.removed)


class Change(NamedTuple):
    """What one commit did to the files that were searched."""

    sha: str
    lines: Count
    patterns: dict[str, Count]
    """How often each pattern is in its added and its removed lines, if at all."""
    creates_file: bool


class Pickaxe:
    """Counts patterns in the changes that it is given, which must have no context lines.

    Patterns are plain text within one line; letter case and blanks are ignored. Only the first
    `MOST_PATTERNS` that are 3 to 200 characters long are used.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = {pattern: _fold(pattern.encode()) for pattern in _usable(patterns)}
        self._counted: defaultdict[tuple[int, str], dict[str, Change]] = defaultdict(dict)

    def add(self, time: int, sha: str, file: FileChange) -> None:
        lines = _fold(file.patch).split(b"\n")
        added, removed = (
            b"\n".join([line[1:] for line in lines if line[:1] == sign]) for sign in (b"+", b"-")
        )
        counts = ((p, added.count(text), removed.count(text)) for p, text in self._patterns.items())
        self._counted[time, sha][file.path] = Change(
            sha,
            Count(file.added, file.removed),
            {pattern: Count(plus, minus) for pattern, plus, minus in counts if plus or minus},
            file.change == "added",
        )

    def changes(self) -> list[Change]:
        """One for each commit, newest first."""
        ordered = sorted(self._counted.items(), key=lambda item: -item[0][0])
        return [reduce(_combined, by_path.values()) for _, by_path in ordered]


def search_history(
    repository: Repository, start: str, patterns: Iterable[str], paths: Sequence[str]
) -> list[Change]:
    """Every non-merge commit up to `start` that changed one of the files, newest first.

    Only the first `MOST_PATHS` are searched. See `Pickaxe` for the patterns.
    """
    pickaxe = Pickaxe(patterns)
    if paths:
        for change in read_changes(repository, start, paths[:MOST_PATHS], "--no-merges"):
            pickaxe.add(*change)
    return pickaxe.changes()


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


def _combined(one: Change, other: Change) -> Change:
    patterns = dict(one.patterns)
    for pattern, count in other.patterns.items():
        patterns[pattern] = count.plus(patterns.get(pattern, Count(0, 0)))
    creates_file = one.creates_file or other.creates_file
    return Change(one.sha, one.lines.plus(other.lines), patterns, creates_file)


def _fold(text: bytes) -> bytes:
    return text.translate(None, _BLANKS).lower()
