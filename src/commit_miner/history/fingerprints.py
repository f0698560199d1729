"""What stays the same about a commit when it is carried to another branch."""

import re
from dataclasses import dataclass

from commit_miner.history import Commit, FileChange, Role, citations

_MOST_LINES = 1500
_CODE_KEPT = 10_000
_SPACE = b" \t\r"
_ADDED = re.compile(rb"\n\+(.+)")
_REMOVED = re.compile(rb"\n-(.+)")
_CONTEXT = re.compile(rb"\n (.{8,})")
_NAME = re.compile(rb"\w+")
_DECORATION = re.compile(r"\(#\d+\)|^(\W*(backport|cherry.?pick)\w*\b|\s*\[[^\]]*\])+|\W", re.I)
_INDENTED = (".py", ".pyi", ".pyx", ".yml", ".yaml", ".hs", ".coffee", ".nim", ".mk", "Makefile")


@dataclass(frozen=True, slots=True)
class Fingerprint:
    sha: str
    title: str
    """The subject, without what backporting adds to it."""
    authored: tuple[str, int]
    picked_from: tuple[str, ...]
    paths: frozenset[str]
    patch: int | None
    """Equal for commits that change the same lines in the same order; None without content."""
    undo: int | None
    """The `patch` of a commit that would revert this one."""
    lines: frozenset[int]
    """The lines of code that it adds or removes."""
    code: bytes
    """The start of its main files' patches."""

    def names(self) -> set[bytes]:
        changed = (*_ADDED.findall(self.code), *_REMOVED.findall(self.code))
        return set(_NAME.findall(b" ".join(changed)))

    def context(self) -> set[bytes]:
        return set(_CONTEXT.findall(self.code))


def fingerprint(commit: Commit, authored: int) -> Fingerprint:
    patch, undo = [], []
    lines: set[int] = set()
    code = main_files(commit)
    for file in commit.files:
        added, removed = _changes(file)
        patch.append(hash((added, removed)))
        undo.append(hash((removed, added)))
        if file.path not in code:
            continue
        if file.added + file.removed > _MOST_LINES or len(lines) > _MOST_LINES or not file.patch:
            lines.add(patch[-1])
            continue
        new, old = set(added.split(b"\n")), set(removed.split(b"\n"))
        new, old = (new, old) if new == old else (new - old, old - new)
        lines.update(map(hash, filter(None, new)), (~hash(line) for line in old if line))
    is_known = any(file.patch for file in commit.files) and not commit.problem
    return Fingerprint(
        commit.sha,
        title_of(commit.subject),
        (commit.author, authored),
        tuple(citations.cited(citations.PICKED, commit.message)),
        frozenset(path for file in commit.files for path in (file.path, file.old_path) if path),
        hash(tuple(sorted(patch))) if is_known else None,
        hash(tuple(sorted(undo))) if is_known else None,
        frozenset(lines),
        b"".join(file.patch[:_CODE_KEPT] for file in list(code.values())[:20])[:_CODE_KEPT],
    )


def _changes(file: FileChange) -> tuple[bytes, bytes]:
    """The added and the removed lines, without spacing unless it has meaning."""
    if not file.patch:
        return file.path.encode(), (file.old_path or file.change).encode()
    added, removed = (
        b"\n".join(_ADDED.findall(file.patch)),
        b"\n".join(_REMOVED.findall(file.patch)),
    )
    tight = added.translate(None, _SPACE), removed.translate(None, _SPACE)
    return (added, removed) if file.path.endswith(_INDENTED) or tight[0] == tight[1] else tight


def title_of(subject: str) -> str:
    return " ".join(_DECORATION.sub(" ", subject).lower().split())


def main_files(commit: Commit) -> dict[str, FileChange]:
    """Its source files, or all if it has none: a backport may well leave out tests and notes."""
    source = {file.path: file for file in commit.files if file.role is Role.SOURCE}
    return source or {file.path: file for file in commit.files}
