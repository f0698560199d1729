"""Telling a commit that undoes a fix from one that moves or rewrites it.

Either leaves the fix's lines gone from their place. Only the commit's own diff shows which it was.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from commit_miner.history import Commit
from commit_miner.history.code import SPACE
from commit_miner.history.presence.edits import Edit

_WORD = re.compile(rb"\w+")
_TELLING_WORDS = 3
_ALIKE = 0.6
_MOST_LINES = 30


def undoes(commit: Commit, edits: Iterable[tuple[Edit, bytes]]) -> list[bool]:
    """Whether it takes back each of a fix's edits, given with their files as the fix left them."""
    rows = b"".join(file.patch for file in commit.files).split(b"\n")
    added, removed = ([row[1:] for row in rows if row[:1] == sign] for sign in (b"+", b"-"))
    written = set(map(_squeezed, added))
    new_lines = written.difference(map(_squeezed, removed))
    lost_words = _words(removed) - _words(added)
    new = [set(_WORD.findall(line)) for line in added if _squeezed(line) in new_lines]
    return [
        any(edit.lines[at].key in written for at in edit.removed)
        if edit.removed
        else _rarest_word(edit, content) in lost_words and not _is_reworded(edit, new)
        for edit, content in edits
    ]


def _is_reworded(edit: Edit, new_lines: Sequence[set[bytes]]) -> bool:
    own = (set(_WORD.findall(edit.lines[at].written)) for at in edit.added)
    return any(
        len(words & other) >= _ALIKE * len(words)
        for words in islice(own, _MOST_LINES)
        if len(words) >= _TELLING_WORDS
        for other in new_lines
    )


def _rarest_word(edit: Edit, content: bytes) -> bytes:
    in_file, own = _words([content]), _words(edit.lines[at].written for at in edit.added)
    return min(own, key=lambda word: (in_file[word], -len(word)), default=b"")


def _words(lines: Iterable[bytes]) -> Counter[bytes]:
    return Counter(_WORD.findall(b"\n".join(lines)))


def _squeezed(line: bytes) -> bytes:
    return line.translate(None, SPACE)
