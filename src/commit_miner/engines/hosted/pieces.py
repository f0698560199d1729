"""Cutting a patch or a text of any size into masked pieces that overlap."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from commit_miner.redact import mask

_BLOCK = 1 << 20
_OVERLAP_LINES = 3
_OVERLAP_CHARACTERS = 50
_POSITIONS_LENGTH = 20
_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)\S* @@(.*)")
_POSITIONS = re.compile(r"^@@ -\S+ \+\S+ @@", re.MULTILINE)


class Piece(NamedTuple):
    """Part of a commit. `path` is empty for a piece of its message or of its list of files."""

    path: str
    title: str
    text: str
    changed: int = 0
    """Changed lines that it holds and no earlier piece does."""

    @property
    def sent_text(self) -> str:
        """Line numbers tell a model nothing, and would make a moved change miss the cache."""
        return _POSITIONS.sub("@@", self.text) if self.path else self.text


def cut_text(text: str, size: int) -> Iterator[str]:
    for start in range(0, max(1, len(text) - _OVERLAP_CHARACTERS), size - _OVERLAP_CHARACTERS):
        yield text[start : start + size]


def cut_patch(patch: bytes, size: int, overlap: int = _OVERLAP_LINES) -> Iterator[tuple[str, int]]:
    """Yield hunks of about `size` characters, and how many changed lines are new in each.

    Every piece starts with an `@@` line that gives its true line numbers.
    """
    rows, length, changed = list[str](), 0, 0
    recent = deque[tuple[str, int, int]](maxlen=overlap)
    old = new = 0
    header = function = ""
    for line, continues in _lines(patch, size):
        if line.startswith("@@") and (found := _HEADER.match(line)):
            header, old, new, function = line, int(found[1]), int(found[2]), found[3]
            recent.clear()
            continue
        sign = line[:1]
        if continues:
            old, new = old - (sign != "+"), new - (sign != "-")
            header = f"@@ -{old} +{new} @@ (the same line, continued)"
        if rows and length + len(line) > size:
            yield "\n".join([*rows, ""]), changed
            rows, length, changed = [], 0, 0
            if not header:
                _, first_old, first_new = recent[0] if recent else ("", old, new)
                rows = [f"@@ -{first_old} +{first_new} @@{function}", *(row[0] for row in recent)]
        if header:
            rows.append(header)
            # Its numbers are not counted, so that a change is cut alike wherever it lands.
            header, length = "", length + len(function) + _POSITIONS_LENGTH
        rows.append(line)
        length += len(line) + 1
        if continues or len(line) > size // 8:  # Too long to repeat.
            recent.clear()
        else:
            recent.append((line, old, new))
        if sign != "\\":
            old, new = old + (sign != "+"), new + (sign != "-")
            changed += sign in ("+", "-") and not continues
    if rows:
        yield "\n".join([*rows, ""]), changed


def _lines(patch: bytes, longest: int) -> Iterator[tuple[str, bool]]:
    """Masked lines, each with whether it continues a line that was longer than `longest`."""
    sign = ""  # Of a line that the last block left unfinished.
    for block in _blocks(patch):
        lines = mask(sign + block.decode(errors="replace")).removesuffix("\n").split("\n")
        continues = bool(sign)
        for line in lines:
            if len(line) <= longest or line.startswith("@@"):
                yield line, continues
            else:
                for index, part in enumerate(cut_text(line[1:], longest)):
                    yield line[0] + part, continues or index > 0
            continues = False
        sign = "" if block.endswith(b"\n") else lines[-1][:1]


def _blocks(patch: bytes) -> Iterator[bytes]:
    """A huge patch is never decoded whole. Cuts fall where a credential is least likely."""
    start = 0
    while start + _BLOCK < len(patch):
        end = start + _BLOCK
        while patch[end] & 0xC0 == 0x80 and end < min(start + _BLOCK + 3, len(patch) - 1):
            end += 1  # Finish a UTF-8 character.
        ends = (patch.rfind(mark, start, end) + 1 for mark in (b"\n", b";", b",", b" "))
        end = next((found for found in ends if found > start + 1), end)
        yield patch[start:end]
        start = end
    yield patch[start:]
