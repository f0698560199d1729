"""The words of a commit's diff, which are the same for every advisory."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from commit_miner.advisories.ids import find_ids
from commit_miner.history import Commit, FileChange, Repository, Role, git, read_commits, role_of
from commit_miner.history.git import GitError
from commit_miner.trace.paths import is_manifest
from commit_miner.trace.words import words_in

_MOST_FILES = 25
_FILE_BYTES = 10_000
_COMMIT_BYTES = 40_000
_KEPT = 3000
_ADDED = re.compile(rb"\n\+(.*)")
_REMOVED = re.compile(rb"\n-(.*)")
_HEADINGS = re.compile(
    rb"(?:^@@ [^@\n]*@@|\n[ +-][ \t]*(?:def|func|function|fn|public|private|protected)) (.*)",
    re.MULTILINE,
)
_BULLET = re.compile(r"\s*[-*+]\s")
_CHECK = re.compile(rb"\b(?:if|unless)\b")
_REFUSAL = re.compile(rb"\b(?:throw|raise|abort|goto|return (?:-|false|null|err|nil, ))", re.I)


class FileWords(NamedTuple):
    path: str
    lines: int
    added: set[bytes]
    removed: set[bytes]
    around: set[bytes]
    """All of its patch."""
    functions: set[bytes]


class Diff(NamedTuple):
    message: str
    code: list[FileWords]
    tests: set[bytes]
    """In the paths of its tests, and what it adds to them."""
    notes: set[bytes]
    """In what it adds to documents."""
    ids: dict[str, str]
    """The advisories that it names in added lines, each with the lines around."""
    lines: frozenset[int]
    """The lines of code that it adds or removes, to tell its copies by."""
    shape: dict[str, float]


class Diffs:
    """Reads commits on demand, and keeps the latest. A merge stands for its branch."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._diffs: dict[str, Diff] = {}
        self._paths: dict[str, list[str]] = {}

    def read(self, shas: Sequence[str]) -> Iterator[Diff]:
        if len(self._diffs) > _KEPT:
            self._diffs.clear()
        unread = [sha for sha in shas if sha not in self._diffs]
        commits = read_commits(self._repository, unread, first_parent=True)
        for sha in shas:
            if sha not in self._diffs:
                self._diffs[sha] = _digest(next(commits))
            yield self._diffs[sha]

    def code_paths(self, shas: Sequence[str]) -> list[list[str]]:
        """The source files that each commit changes, at a fraction of the cost of its diff."""
        unread = [sha for sha in shas if sha not in self._paths]
        listing = ("log", "--stdin", "--no-walk=unsorted", "--name-only", "--no-renames")
        options = ("--diff-merges=first-parent", "--format=%x00%H")
        try:
            output = unread and self._repository.run(*listing, *options, stdin=git.lines(unread))
        except GitError:
            output = b""
        for entry in (output or b"").split(b"\0")[1:]:
            sha, *paths = entry.decode(errors="replace").split("\n")[:200]
            self._paths[sha] = [path for path in paths if path and _is_code(path, role_of(path))]
        return [self._paths.get(sha, []) for sha in shas]


def _is_code(path: str, role: Role) -> bool:
    return role is Role.SOURCE and not is_manifest(path)


def _added(files: Sequence[FileChange]) -> bytes:
    patches = b"".join(file.patch[:_FILE_BYTES] for file in files[:_MOST_FILES])
    return b"\n".join(_ADDED.findall(patches[:_COMMIT_BYTES]))


def _mentions(text: str) -> dict[str, str]:
    lines, found = text.split("\n"), dict[str, str]()
    for at, line in enumerate(lines):
        for name in find_ids(line):
            # An entry in a changelog starts with a bullet, and may be wrapped.
            wrapped = [one for one in lines[at + 1 : at + 2] if not _BULLET.match(one)]
            before = [] if _BULLET.match(line) else lines[max(at - 1, 0) : at]
            found.setdefault(name, " ".join([*before, line, *wrapped])[:1000])
    return found


def _digest(commit: Commit) -> Diff:
    code = [file for file in commit.files if _is_code(file.path, file.role)]
    tests = [file for file in commit.files if file.role is Role.TEST]
    documents = [file for file in commit.files if file.role is Role.DOCS]
    files, lines = [], set[int]()
    room = min(_FILE_BYTES, _COMMIT_BYTES // max(1, min(len(code), _MOST_FILES)))
    for file in code[:_MOST_FILES]:
        patch = file.patch[:room]
        new, old = _ADDED.findall(patch), _REMOVED.findall(patch)
        lines.update(hash(line.strip()) for line in new if len(line.strip()) > 3)
        lines.update(~hash(line.strip()) for line in old if len(line.strip()) > 3)
        parts = (b" ".join(new), b" ".join(old), patch, b" ".join(_HEADINGS.findall(patch)))
        files.append(FileWords(file.path, file.added + file.removed, *map(words_in, parts)))
    written, tested, noted = _added(code), _added(tests), _added(documents)
    whole = b"\n".join((written, tested, noted))
    added, removed = sum(file.added for file in code), sum(file.removed for file in code)
    return Diff(
        commit.message[:4000],
        files,
        words_in(tested + " ".join(file.path for file in tests[:_MOST_FILES]).encode()),
        words_in(noted),
        _mentions(whole.decode(errors="replace")) if re.search(rb"CVE|GHSA|cve", whole) else {},
        frozenset(lines),
        {
            "has_code": bool(code),
            "only_manifests": not code and any(f.role is Role.SOURCE for f in commit.files),
            "only_tests": not code and bool(tests),
            "has_tests": bool(code and tests),
            "has_documents": bool(code and documents),
            "tiny": 0 < added + removed <= 2,
            "lines": math.log1p(added + removed) / 3,
            "huge": max(0, math.log((added + removed + 1) / 300)),
            "files": math.log1p(len(commit.files)) / 2,
            "code_files": math.log1p(len(code)) / 2,
            "new_files": sum(file.change == "added" for file in code) / (len(code) + 1),
            "adds": (added - removed) / (added + removed + 2),
            "checks": math.sqrt(len(_CHECK.findall(written)) / (added + 5)),
            "refusals": math.sqrt(len(_REFUSAL.findall(written)) / (added + 5)),
        },
    )
