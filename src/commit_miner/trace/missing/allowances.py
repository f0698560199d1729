"""Differences between a fix and the branch's files that do not mean that the fix is lacking.

Each is itself shown by the files: a later upstream change that is there, or a backport that is.
"""

from collections.abc import Container, Iterable
from dataclasses import replace

from commit_miner.history import Commit
from commit_miner.history.code import SPACE
from commit_miner.history.fingerprints import Fingerprint
from commit_miner.history.presence import Change, Evidence, Presence, Tree
from commit_miner.history.presence.edits import Edit, Line
from commit_miner.history.presence.reading import resemblance
from commit_miner.history.presence.text import WORD

_OPPOSITE = {"+": "-", "-": "+"}
_LONGEST_REWRITE = 100
_NEAR = 40
_ALIKE = 0.5


def kept_upstream(presence: Presence, change: Change, head: Tree) -> set[Edit]:
    """The unsure edits that upstream still has. No later commit excuses their absence, wherever
    else such lines came and went."""
    unsure = (hunk.edit for hunk in presence.hunks if hunk.edit and hunk.state == "unsure")
    theirs = (change.evidence(edit, head) for edit in unsure)
    return {
        hunk.edit for hunk in theirs if hunk.edit and (hunk.state == "fixed" or hunk.has_new_lines)
    }


class LaterChanges:
    """The lines that upstream went on to change in commits that the branch holds whole."""

    def __init__(self) -> None:
        self._lines: set[tuple[str | None, bytes, str, bytes]] = set()

    def learn(self, presence: Presence) -> None:
        """Commits must come newest first."""
        for hunk in presence.hunks if presence.state == "fixed" else ():
            if hunk.state == "fixed" and (edit := hunk.edit):
                self._lines.update((hunk.path, edit.function, x.sign, x.key) for x in edit.changed)

    def allow(self, presence: Presence, *states: str) -> Presence:
        """Count as fixed each hunk in these states that differs only as those commits made it."""

        def is_explained(hunk: Evidence) -> bool:
            if not hunk.edit or not hunk.differing or hunk.state not in states:
                return False
            where = hunk.path, hunk.edit.function
            # Flawed code has the old lines even if it spells them otherwise.
            old = (hunk.edit.lines[at] for at in hunk.edit.removed if hunk.state == "flawed")
            lines = *hunk.differing, *old
            return all((*where, _OPPOSITE[x.sign], x.key) in self._lines for x in lines)

        return _fixing(presence, filter(is_explained, presence.hunks))


class Rewrites:
    """Finds the unsure hunks whose code in the branch is all as upstream later wrote it.

    Must be shown upstream's commits oldest first.
    """

    def __init__(self, head: Tree) -> None:
        self._head = head
        self._awaited: dict[bytes, list[tuple[set[bytes], bytes]]] = {}
        self._unexplained: dict[Edit, set[bytes]] = {}

    def watch(self, hunks: Iterable[Evidence]) -> None:
        for hunk in hunks:
            if hunk.state != "unsure" or not (edit := hunk.edit) or not hunk.differing:
                continue
            others = {key for key in hunk.found if key not in edit.indexes and WORD.search(key)}
            if not others and len(hunk.differing) == len(edit.essential):
                continue
            if len(others) + len(hunk.differing) > _LONGEST_REWRITE:
                continue
            # Upstream must come to have each line that is there, and to lose each that is not.
            had = others | {line.key for line in hunk.differing if line.sign == "-"}
            lost = {line.key for line in hunk.differing if line.sign == "+"}
            if latest := self._head.text(edit.file.path):
                had -= {key for key in others if latest.count(key)}
                lost = {key for key in lost if latest.count(key)}
            unexplained = self._unexplained[edit] = had | lost
            for key in unexplained:
                for sign in (b"-",) if key in lost else (b"+", b"-") if key in others else (b"+",):
                    self._awaited.setdefault(sign + key, []).append((unexplained, key))

    def learn(self, commit: Commit) -> None:
        for file in commit.files if self._awaited else ():
            lines = file.patch.replace(b"\n ", b"\n=").translate(None, SPACE).split(b"\n")
            for line in self._awaited.keys() & lines:
                for unexplained, key in self._awaited.pop(line):
                    unexplained.discard(key)

    def allow(self, presence: Presence) -> Presence:
        explained = (h for h in presence.hunks if h.edit and self._unexplained.get(h.edit) == set())
        return _fixing(presence, explained)


class LaterBackports:
    """The lines that the branch took out again while it backported other upstream commits."""

    def __init__(self, backports: Iterable[Fingerprint], kept: Container[Edit]) -> None:
        """`backports` come oldest first. Upstream still has the edits that are `kept`."""
        self._kept = kept
        self._prints = {print_.sha: (at, print_) for at, print_ in enumerate(backports)}
        self._last_change = {x: at for at, print_ in self._prints.values() for x in print_.lines}

    def allow(self, presence: Presence, backport: str) -> Presence:
        """Count as fixed each unsure hunk whose lines came in, and went only in that way."""
        if backport not in self._prints:
            return presence
        order, print_ = self._prints[backport]

        def is_replaced(line: Line) -> bool:
            codes = (hash(line.key), hash(line.written))
            return line.sign == "+" and any(
                code in print_.lines and self._last_change.get(~code, -1) > order for code in codes
            )

        def is_explained(hunk: Evidence) -> bool:
            if not hunk.edit or hunk.state != "unsure" or hunk.edit in self._kept:
                return False
            added = [hunk.edit.lines[at] for at in hunk.edit.added]
            lines = hunk.differing if hunk.line else added
            return bool(lines) and all(map(is_replaced, lines))

        return _fixing(presence, filter(is_explained, presence.hunks))


def allow_merged(presence: Presence, change: Change, upstream: Tree) -> Presence:
    """Count as fixed each hunk whose code is as in the last upstream commit that was merged."""

    def is_same(hunk: Evidence) -> bool:
        if not hunk.edit or hunk.state == "fixed" or hunk.line is None:
            return False
        theirs = change.evidence(hunk.edit, upstream)
        return (theirs.state, theirs.found) == (hunk.state, hunk.found)

    return _fixing(presence, filter(is_same, presence.hunks))


def allow_adaptation(presence: Presence, backport: Presence) -> Presence:
    """Count as fixed each unsure hunk whose backport made a like change that still stands."""
    standing = [hunk for hunk in backport.hunks if hunk.state == "fixed" and hunk.edit]

    def is_adapted(hunk: Evidence) -> bool:
        if not hunk.edit or hunk.state != "unsure":
            return False
        if sum(line.sign == "-" for line in hunk.differing) == len(hunk.edit.removed) > 0:
            return False  # Every old line is still there.
        near = [
            other.edit
            for other in standing
            if other.edit
            and hunk.path in (None, other.path)
            and (hunk.function in (b"", other.function) or not other.function)
            and (hunk.line is None or abs(hunk.line - (other.line or 0)) <= _NEAR)
        ]
        return bool(near) and (hunk.is_similar or resemblance(hunk.edit, near) >= _ALIKE)

    return _fixing(presence, filter(is_adapted, presence.hunks))


def _fixing(presence: Presence, allowed: Iterable[Evidence]) -> Presence:
    ids = set(map(id, allowed))
    return Presence.of(replace(h, state="fixed") if id(h) in ids else h for h in presence.hunks)
