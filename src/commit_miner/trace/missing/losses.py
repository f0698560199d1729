"""The lines that a branch lost or gained since the fork point, traced to who wrote them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import accumulate, pairwise

from commit_miner.history import Commit, FileChange
from commit_miner.history.code import SPACE, main_files
from commit_miner.history.presence import Change, Tree
from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.text import TELLING, WORD, Text
from commit_miner.history.roles import Role, role_of
from commit_miner.trace.missing.tip import Tip

_LARGEST = 300
_ADDED = re.compile(rb"\n\+(.{%d,})" % TELLING)
_REMOVED = re.compile(rb"\n-(.{%d,})" % TELLING)

_Pair = tuple[bytes, tuple[bytes, bytes]]


class Losses:
    """Must be shown commits newest first, as it follows the lines back through moves and edits."""

    def __init__(self, base: Tree, head: Tree, tip: Tip) -> None:
        self._signs = _signs(base, head, tip)

    @property
    def paths(self) -> Collection[str]:
        return self._signs.keys()

    def touching(self, commits: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """Those that changed a file which has such lines, or is known to have had them."""
        watched = self._signs.keys()
        return {sha: paths for sha, paths in commits.items() if not watched.isdisjoint(paths)}

    def suspects(self, change: Change) -> list[Edit]:
        """Its edits whose added lines were all lost, or whose removed ones were all gained."""
        is_small = sum(f.added + f.removed for f in main_files(change.commit)) <= _LARGEST
        edits = [e for e in change.edits if e.file.path in self._signs] if is_small else []
        found = [edit for edit in edits if self._is_suspect(edit)]
        for edit in found:  # Before it, other lines stood in the place of the lost ones.
            earlier = (line for line in edit.changed if line.sign == "-")
            lines = *edit.before[-1:], *earlier, *edit.after[:1]
            self._signs[edit.file.path].update(b"+" + line.key for line in lines)
        self._follow_moves(change.commit)
        return [edit for edit in found if not edit.is_minor]

    def _is_suspect(self, edit: Edit) -> bool:
        added, removed = (
            {edit.lines[at].key for at in side} for side in (edit.added, edit.removed)
        )
        # Code that was moved to another file has lost its context here, and gained nothing.
        lost = added or {line.key for line in (*edit.before[-1:], *edit.after[:1])}
        sides = [{b"+" + key for key in lost if WORD.search(key)}, {b"-" + key for key in removed}]
        return any(side and side <= self._signs[edit.file.path] for side in sides)

    def _follow_moves(self, commit: Commit) -> None:
        """Watch the files that lost lines came from, for these and for their earlier spellings."""
        files = [file for file in commit.files if file.role is Role.SOURCE]
        removed = cache(lambda at: _lines(_REMOVED, files[at]))
        for file in files:
            if not (signs := self._signs.get(file.path)):
                continue
            if file.old_path:
                self._signs.setdefault(file.old_path, set()).update(signs)
            added = _lines(_ADDED, file)
            if signs.isdisjoint(b"+" + line for line in added):
                continue
            for at, other in enumerate(files):
                if other is not file and len(removed(at) & added) >= max(2, len(removed(at)) / 4):
                    earlier = (b"+" + line for line in removed(at) - added)
                    self._signs.setdefault(other.old_path or other.path, set()).update(
                        signs, earlier
                    )


def _lines(pattern: re.Pattern[bytes], file: FileChange) -> set[bytes]:
    return set(pattern.findall(file.patch.translate(None, SPACE)))


def _signs(base: Tree, head: Tree, tip: Tip) -> dict[str, set[bytes]]:
    """For each file, the lines that the branch lost (`+`), and those that only it gained (`-`)."""
    signs = {}
    for path, blob in base.files.items():
        ours = tip.known_path(path) or ""
        if tip.tree.files.get(ours) == blob or role_of(path) is not Role.SOURCE:
            continue
        if not tip.layout.path(path) or not (before := _pairs(base.text(path))):
            continue
        if ours or _is_elsewhere(before, path, tip):
            after = _pairs(tip.tree.text(ours))
            lost, gained = _beyond(before, after), _beyond(after, before)
            if gained:
                gained -= _beyond(_pairs(head.text(path)), before)
            lines = {b"+" + line for _, pair in lost for line in pair}
            lines |= {b"-" + line for _, pair in gained for line in pair}
            signs[path] = set(filter(WORD.search, lines))
    return {path: lines for path, lines in signs.items() if lines}


def _is_elsewhere(pairs: Collection[_Pair], path: str, tip: Tip) -> bool:
    """Whether a file that the branch lacks was moved, and not left out."""
    lines = sorted({line for _, (line, _) in pairs if len(line) >= TELLING})
    sample = lines[:: 1 + len(lines) // 40]
    return any(4 * held >= len(sample) for _, held in tip.tree.search(sample, path))


def _pairs(text: Text | None) -> Counter[_Pair]:
    """Lines count with their neighbour and their function, so that no move hides a loss."""
    lines, names = (text.lines, text.functions) if text else ([], {})
    starts = (names.get(at, b"") for at in range(len(lines)))
    functions: Iterator[bytes] = accumulate(starts, lambda last, name: name or last)
    return Counter(zip(functions, pairwise(lines), strict=False))


def _beyond(pairs: Counter[_Pair], others: Counter[_Pair]) -> Counter[_Pair]:
    """`pairs - others`, but quick when they are nearly the same."""
    return +Counter({pair: n - others[pair] for pair, n in pairs.items() - others.items()})
