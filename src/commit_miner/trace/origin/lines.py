"""The lines to blame for a fix: those that it changes, and those around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from commit_miner.history import Commit, FileChange, Repository, Role
from commit_miner.history.objects import read_blobs
from commit_miner.trace.origin.blame import LineHistory
from commit_miner.trace.origin.predecessors import squeeze
from commit_miner.trace.paths import is_manifest
from commit_miner.trace.words import tokens

_MOST_FILES = 6
_MOST_LINES = 240
_LONGEST_LINE = 400
_REACH = 12
_NOT_CODE = re.compile(
    r"\s*(//|/\*|\*\s|\*/|\*$|#\s|#\s*(include|endif|else)|import\s|from \S+ import)"
)
_DEFINITION = re.compile(
    r"""[A-Za-z_][^;=]*\([^;]*$ | \s*(export\s+|async\s+|pub\S*\s+)*(def|fn|func|function|sub)\b
    | \s*(public|protected|private|static)\b[^;=]*\([^;]*$""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class OldLine:
    """A line of the code before the fix."""

    path: str
    number: int
    history: LineHistory
    distance: int
    """Lines to the nearest change: 0 for a line that the fix removed or rewrote."""
    is_heading: bool
    """It opens a function that the fix changed."""

    @property
    def nearness(self) -> float:
        return 1 / (1 + self.distance)


def code_files(fix: Commit) -> list[FileChange]:
    """The files that hold the repair, as far as roles tell."""
    existing = [file for file in fix.files if file.patch and file.change != "added"]
    source = [file for file in existing if file.role in (Role.SOURCE, Role.VENDORED)]
    code = [file for file in source if not is_manifest(file.path)]
    largest_first = sorted(code or source or existing, key=lambda file: -file.added - file.removed)
    return largest_first[:_MOST_FILES]


def lines_to_blame(repository: Repository, fix: Commit) -> list[OldLine]:
    """Removed lines first; the lines around each change serve a fix that only adds."""
    files = {f"{fix.parents[0]}:{file.old_path or file.path}": file for file in code_files(fix)}
    found = [
        old
        for name, content in read_blobs(repository, files).items()
        for old in _lines_near(files[name], _lines(content))
    ]
    found.sort(key=lambda old: min(old.distance, 2) if old.is_heading else old.distance)
    return found[:_MOST_LINES]


def _lines(content: bytes) -> list[str]:
    return [line[:_LONGEST_LINE] for line in content.decode(errors="replace").split("\n")]


def _lines_near(file: FileChange, text: Sequence[str]) -> list[OldLine]:
    distances: dict[int, int] = {}
    headings = set()
    for hunk in file.hunks():
        lines = [line for line in hunk.lines() if line.text.strip() and _is_code(line.text)]
        before, after = ("".join(x.text for x in lines if x.sign == sign) for sign in "-+")
        if before and after and squeeze(before) == squeeze(after) and not file.path.endswith(".py"):
            continue  # It only reformats.
        removed = [line.old for line in hunk.lines() if line.old]
        first, last = (removed[0], removed[-1]) if removed else (hunk.old_start + 1, hunk.old_start)
        heading = _heading(text, min(first, last))
        headings.add(heading)
        penalty = 0 if lines else 3  # A change to comments alone says less about its neighbours.
        for number in (heading, *range(max(first - _REACH, heading), last + _REACH + 1)):
            if not 0 < number <= len(text):
                continue
            if number > max(first, last) and _DEFINITION.match(text[number - 1]):
                break
            distance = max(first - number, number - last, 0) + penalty
            distances[number] = min(distance, distances.get(number, distance))
    path = file.old_path or file.path
    found = [
        OldLine(
            path, number, LineHistory(text[number - 1], distance <= 1), distance, number in headings
        )
        for number, distance in distances.items()
        if tokens(text[number - 1])
    ]
    return [old for old in found if _is_code(old.history.text)] or found


def _heading(text: Sequence[str], number: int) -> int:
    above = range(min(number, len(text)), max(0, number - 2000), -1)
    return next((at for at in above if _DEFINITION.match(text[at - 1])), 0)


def _is_code(line: str) -> bool:
    return not _NOT_CODE.match(line)


def changed_text(files: Sequence[FileChange], signs: str) -> str:
    """The added or removed lines of code in these files, without comments."""
    lines = (
        line for file in files for line in file.patch[:100_000].decode(errors="replace").split("\n")
    )
    return "\n".join(line[1:] for line in lines if line and line[0] in signs and _is_code(line[1:]))
