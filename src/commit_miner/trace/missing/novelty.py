"""Telling code that the branch never had from code that it has in an older shape.

Only the first is safe to call not applicable, so any sign of descent from older code counts.
"""

import re

from commit_miner.history import Commit, FileChange
from commit_miner.history.code import main_files
from commit_miner.trace.missing.hunks import HEADING, ExactHunk, hunks_of
from commit_miner.trace.missing.tip import Tip

_ADDED = re.compile(rb"\n\+[ \t]*(.{16,})")
_REMOVED = re.compile(rb"\n-[ \t]*(.{16,})")
_NEW_HEADING = re.compile(rb"\n\+([A-Za-z_$].*)")
_OLD_HEADING = re.compile(rb"\n-([A-Za-z_$].*\(.*)")
_NAME = re.compile(rb"(?:func \(.*?\) )?(?:.*?)(\w+) ?[(:{]")


class Novelty:
    """Must be shown upstream's commits oldest first."""

    def __init__(self, tip: Tip) -> None:
        self._tip = tip
        self._files: set[str] = set()
        self._functions: set[tuple[str, bytes]] = set()

    def is_foreign(self, commit: Commit) -> bool:
        """Whether all the code that it changes is such that the branch never had."""
        changed = [file for file in main_files(commit) if file.change != "added"]
        return bool(changed) and not commit.problem and all(map(self._is_novel, changed))

    def learn(self, commit: Commit) -> None:
        growing = [f for f in commit.files if f.change == "added" or _NEW_HEADING.search(f.patch)]
        self._files.update(file.path for file in commit.files if file.old_path in self._files)
        if not growing:
            return
        older = [file for file in commit.files if file.removed and not self._is_novel(file)]
        taken = {line for file in older for line in _REMOVED.findall(file.patch)}
        for file in growing:
            added = set(_ADDED.findall(file.patch)) if taken else set()
            lost = sum(other.removed for other in older if other.role is file.role)
            is_rewrite = lost > file.added / 3 or (
                file in older and _OLD_HEADING.search(file.patch)
            )
            if len(added & taken) > len(added) / 20 or is_rewrite:
                if added & taken:
                    self._files.discard(file.path)
            elif file.change == "added":
                self._files.add(file.path)
            else:
                headings = _NEW_HEADING.findall(file.patch)
                self._functions.update((file.path, _name(heading)) for heading in headings)

    def _is_novel(self, file: FileChange) -> bool:
        path = file.old_path or file.path
        if not self._tip.path(path):
            # A file that upstream did not add since the fork was left out, or deleted, on purpose.
            return path in self._files or not self._tip.is_new_upstream(path)
        text = self._tip.text(path)
        return bool(text and file.patch) and all(
            (path, name) in self._functions and name not in (text or b"")
            for hunk in hunks_of(file)
            for name in _functions_changed(hunk)
        )


def _functions_changed(hunk: ExactHunk) -> list[bytes]:
    heading, names = hunk.heading, []
    for line in hunk.body.split(b"\n")[1:]:
        if line[:1] != b"+" and HEADING.match(b"\n" + line[1:2]):
            heading = line[1:]
        if line[:1] != b" " and heading not in names:
            names.append(heading)
    return list(map(_name, names))


def _name(heading: bytes) -> bytes:
    return match[1] if (match := _NAME.match(heading[:80])) else heading[:40]
