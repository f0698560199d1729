"""What stays the same about a commit when it is carried to another branch."""

import re
from dataclasses import dataclass

from commit_miner.history import Commit, FileChange, citations
from commit_miner.history.code import SPACE, is_indented, main_files

_MOST_LINES = 1500
_CODE_KEPT = 10_000
_ADDED = re.compile(rb"\n\+(.+)")
_REMOVED = re.compile(rb"\n-(.+)")
_CONTEXT = re.compile(rb"\n (.{8,})")
_NAME = re.compile(rb"\w+")
_DECORATION = re.compile(r"\(#\d+\)|^(\W*(backport|cherry.?pick)\w*\b|\s*\[[^\]]*\])+|\W", re.I)
_PULL = re.compile(r"#\d+\b")
_BACKPORTED_PULL = re.compile(r"(?:back-?port|cherry.?pick)[^\n#]{0,40}(#\d+)\b", re.I)
_ADVISORY = re.compile(r"\b(?:CVE-\d{4}-\d{4,}|GHSA(?:-\w{4}){3})\b", re.I)


@dataclass(frozen=True, slots=True)
class Fingerprint:
    sha: str
    title: str
    """The subject, without what backporting adds to it."""
    authored: tuple[str, int]
    picked_from: tuple[str, ...]
    references: frozenset[str]
    """The pull requests and advisories that it says it is, or is a backport of."""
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
    code = {file.path: file for file in main_files(commit)}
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
        references_of(commit),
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
    tight = added.translate(None, SPACE), removed.translate(None, SPACE)
    return (added, removed) if is_indented(file.path) or tight[0] == tight[1] else tight


def title_of(subject: str) -> str:
    return " ".join(_DECORATION.sub(" ", subject).lower().split())


def references_of(commit: Commit) -> frozenset[str]:
    pulls = _PULL.findall(commit.subject) + _BACKPORTED_PULL.findall(commit.message)
    return frozenset([*pulls, *map(str.upper, _ADVISORY.findall(commit.message))])
