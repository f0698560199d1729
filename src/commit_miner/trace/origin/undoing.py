"""Telling a commit that undoes a fix from one that moves or rewrites it.

Either leaves the fix's lines gone from their place. Only the commit's own diff shows which it was.
"""

import re
from collections import Counter
from collections.abc import Iterable

from commit_miner.history import Commit
from commit_miner.history.code import SPACE
from commit_miner.history.presence.edits import Edit

_WORD = re.compile(rb"\w+")


def undoes(commit: Commit, edits: Iterable[tuple[Edit, bytes]]) -> bool:
    """Whether it takes back any of a fix's edits, each given with its file as the fix left it."""
    rows = b"".join(file.patch for file in commit.files).split(b"\n")
    added, removed = ([row[1:] for row in rows if row[:1] == sign] for sign in (b"+", b"-"))
    written = {row.translate(None, SPACE) for row in added}
    lost = _words(removed) - _words(added)
    return any(
        any(edit.lines[at].key in written for at in edit.removed)
        if edit.removed
        else _rarest_word(edit, content) in lost
        for edit, content in edits
    )


def _rarest_word(edit: Edit, content: bytes) -> bytes:
    in_file, own = _words([content]), _words(edit.lines[at].written for at in edit.added)
    return min(own, key=lambda word: (in_file[word], -len(word)), default=b"")


def _words(lines: Iterable[bytes]) -> Counter[bytes]:
    return Counter(_WORD.findall(b"\n".join(lines)))
