"""Whether an upstream commit would apply to the branch, and after which others."""

from collections.abc import Iterable
from typing import NamedTuple

from commit_miner.history import Commit, FileChange
from commit_miner.trace.missing.findings import Applies
from commit_miner.trace.missing.hunks import hunks_of, patched
from commit_miner.trace.missing.tip import Tip

_LONGEST_CHAIN = 6
_LARGEST_LINK = 30_000


class Fit(NamedTuple):
    applies: Applies
    after: tuple[str, ...] = ()
    """Upstream commits to take first, in order."""


class _Pick(NamedTuple):
    order: int
    files: tuple[FileChange, ...]
    after: tuple[str, ...]


class Picker:
    """Must be shown upstream's commits oldest first, as it remembers who wrote which line."""

    def __init__(self, tip: Tip) -> None:
        self._tip = tip
        self._picks: dict[str, _Pick] = {}
        self._last_touch: dict[int, str] = {}

    def fit(self, commit: Commit) -> Fit:
        is_small = sum(len(file.patch) for file in commit.files) < _LARGEST_LINK
        if commit.problem:
            return Fit("unknown")
        if self._apply(commit.files, {}):
            is_read = all(file.patch or file.change != "modified" for file in commit.files)
            fit = Fit("clean" if is_read else "unknown")
        elif any(self._tip.is_unreadable(file.path) for file in commit.files):
            return Fit("unknown")
        elif is_small and (chain := self._chain(commit)):
            fit = Fit("after", chain)
        else:
            return Fit("conflicts")
        if is_small:
            self._remember(commit, fit.after)
        return fit

    def _chain(self, commit: Commit) -> tuple[str, ...]:
        """The commits that wrote what its hunks fail to find, if it applies once they have."""
        needed: set[str] = set()
        for file in commit.files:
            path = file.old_path or file.path
            text = self._tip.text(path)
            blocked = [[hash(path)]] if text is None and file.change != "added" else []
            for hunk in hunks_of(file) if file.change != "added" else ():
                if not hunk.locate(text or b"\n"):
                    blocked.append([hash(path), *_keys(path, hunk.narrowed().old)])
            for keys in blocked:
                if not (writers := set(filter(None, map(self._last_touch.get, keys)))):
                    return ()
                needed = needed.union(writers, *(self._picks[sha].after for sha in writers))
                if len(needed) > _LONGEST_CHAIN:
                    return ()
        chain = sorted(needed, key=lambda sha: self._picks[sha].order)
        texts: dict[str, bytes | None] = {}
        steps = [*(self._picks[sha].files for sha in chain), commit.files]
        return tuple(chain) if all(self._apply(files, texts) for files in steps) else ()

    def _apply(self, files: Iterable[FileChange], texts: dict[str, bytes | None]) -> bool:
        """Apply a commit to `texts`, which overlay the tip."""
        for file in files:
            path = file.old_path or file.path
            text = texts[path] if path in texts else self._tip.text(path)
            if (text is None) != (file.change == "added"):
                return False
            text = patched(text or b"\n", file)
            if text is None or (file.change == "deleted" and file.patch and text != b"\n"):
                return False
            texts[path] = None
            texts[file.path] = None if file.change == "deleted" else text
        return True

    def _remember(self, commit: Commit, after: tuple[str, ...]) -> None:
        self._picks[commit.sha] = _Pick(len(self._picks), commit.files, after)
        for file in commit.files:
            keys = [hash(file.path)] if file.change in ("added", "renamed") else []
            for hunk in hunks_of(file) if file.change != "added" else ():
                keys += _keys(file.path, hunk.narrowed().new)
            self._last_touch.update(dict.fromkeys(keys, commit.sha))


def _keys(path: str, side: bytes) -> list[int]:
    """Lines too short to tell apart, such as a lone brace, are nobody's."""
    salt = hash(path)
    return [hash(line) ^ salt for line in side.split(b"\n") if len(line.strip()) > 3]
