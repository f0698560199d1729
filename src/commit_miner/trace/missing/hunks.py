"""Applying a hunk in memory, where its lines are there exactly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from commit_miner.history import FileChange

# Git's own rule for the line that it names after a hunk's `@@`.
HEADING = re.compile(rb"\n[A-Za-z_$].*")
_ADDED = re.compile(rb"\n[+\\].*")
_REMOVED = re.compile(rb"\n[-\\].*")
_WORDED = re.compile(rb"\n [^\w\n]*\w.*")
_MOST_PLACES = 50
_TELLING_BYTES = 24


class ExactHunk(NamedTuple):
    """One hunk. Each line of `body` follows a newline; texts come from `padded`."""

    heading: bytes
    body: bytes
    is_whole: bool = True

    @property
    def old(self) -> bytes:
        return _ADDED.sub(b"", self.body).replace(b"\n-", b"\n ").replace(b"\n ", b"\n") + b"\n"

    @property
    def new(self) -> bytes:
        return _REMOVED.sub(b"", self.body).replace(b"\n+", b"\n ").replace(b"\n ", b"\n") + b"\n"

    def narrowed(self) -> "ExactHunk":
        """With context only up to the nearest word: a cherry-pick needs no more to be unchanged."""
        body = self.body
        first = min(at for at in (body.find(b"\n+"), body.find(b"\n-"), len(body)) if at >= 0)
        last = max(body.rfind(b"\n+"), body.rfind(b"\n-"), 0)
        start = max((line.start() for line in _WORDED.finditer(body, 0, first)), default=0)
        end = line.end() if (line := _WORDED.search(body, last)) else None
        heading = HEADING.findall(body[:start].replace(b"\n ", b"\n"))[-1:] or [
            b"\n" + self.heading
        ]
        return ExactHunk(heading[0][1:80], body[start:end], is_whole=False)

    def locate(self, text: bytes, start: int = 0) -> "tuple[int, int, ExactHunk] | None":
        """The span that it would replace, and the form of it that fits there."""
        old = self.old
        if (at := self._find(text, old, start)) >= 0:
            return at, at + len(old) - 1, self
        return self.narrowed().locate(text, start) if self.is_whole else None

    def _find(self, text: bytes, side: bytes, start: int = 0) -> int:
        """Where `side` is in the hunk's own function: twin code elsewhere proves nothing."""
        if side == b"\n":
            return 0 if text == side else -1
        found, at = -1, start - 1
        for _ in range(_MOST_PLACES):
            if (at := text.find(side, at + 1)) < 0:
                return found
            if self._is_in_place(text, at):
                if self.is_whole and len(side) > _TELLING_BYTES:
                    return at
                if found >= 0:
                    break
                found = at
        return -1

    def _is_in_place(self, text: bytes, at: int) -> bool:
        if not self.heading:
            return True
        start = text.rfind(b"\n" + self.heading, 0, at + 1)
        if start < 0:
            return b"\n" + self.heading not in text
        # Another function between the two ends this one; a label does not.
        return not any(b"(" in line for line in HEADING.findall(text, start + 1, at))


def hunks_of(file: FileChange) -> Iterator[ExactHunk]:
    for hunk in file.patch.removesuffix(b"\n").split(b"\n@@") if file.patch else ():
        end = hunk.find(b"\n")
        yield ExactHunk(hunk[:end].partition(b" @@ ")[2], hunk[end:])


def patched(text: bytes, file: FileChange) -> bytes | None:
    """The text with a file's hunks applied, or None if one does not fit."""
    pieces, done = [], 0
    for hunk in hunks_of(file):
        if not (place := hunk.locate(text, done)):
            return None
        start, end, fitting = place
        pieces += [text[done:start], fitting.new[:-1]]
        done = end
    return b"".join([*pieces, text[done:]])


def padded(content: bytes) -> bytes:
    """Every line between two newlines, so that only whole lines match."""
    return b"\n" + content.removesuffix(b"\n") + b"\n" if content else b"\n"
