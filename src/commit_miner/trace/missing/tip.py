"""The branch's files as they stand, asked for by upstream's names for them."""

import re
from collections.abc import Mapping

from commit_miner.history import Commit
from commit_miner.history.code import SPACE, main_files
from commit_miner.history.presence import Tree
from commit_miner.history.presence.text import TELLING
from commit_miner.trace.missing.hunks import padded
from commit_miner.trace.missing.layout import Layout

_CACHE_BYTES = 48 << 20
_ADDED = re.compile(rb"\n\+(.{%d,})" % TELLING)
_OLD = re.compile(rb"\n-(.{%d,})" % TELLING)
_SMALL_PATCH = 2000


class Tip:
    def __init__(self, tree: Tree, renames: Mapping[str, str], layout: Layout) -> None:
        """`renames` are the branch's own."""
        self.tree = tree
        self.layout = layout
        self._files = dict(tree.files)
        self._renames = renames
        self._former: dict[str, str] = {}
        self._born: set[str] = set()
        self._texts: dict[str, bytes | None] = {}
        self._bytes = 0

    def learn(self, commit: Commit) -> None:
        """Follow upstream's renames. Commits must come oldest first."""
        for file in commit.files:
            if file.old_path:
                self._former[file.path] = self._former.get(file.old_path, file.old_path)
            elif file.change == "added":
                self._born.add(file.path)

    def known_path(self, upstream: str) -> str | None:
        """What the branch calls that file, going by the renames of both sides."""
        for name in (upstream, self._former.get(upstream, upstream)):
            path = self.layout.path(name) or ""
            for _ in range(10):  # Renames can go in a circle.
                if path in self._files:
                    return path
                path = self._renames.get(path, "")
        return None

    def path(self, upstream: str) -> str | None:
        """The same, or else the one file whose path ends most like it."""
        if (path := self.known_path(upstream)) or self.is_new_upstream(upstream):
            return path
        former = self._former.get(upstream, upstream)
        namesakes = self.tree.namesakes(former) if self.layout.path(former) else []
        return namesakes[0] if len(namesakes) == 1 else None

    def is_new_upstream(self, upstream: str) -> bool:
        return self._former.get(upstream, upstream) in self._born

    def text(self, upstream: str) -> bytes | None:
        """None if the branch lacks the file, or its content cannot be read."""
        if not (path := self.path(upstream)):
            return None
        if path not in self._texts:
            if self._bytes > _CACHE_BYTES:
                self._texts, self._bytes = {}, 0
            content = self.tree.blobs.content(self._files[path])
            self._texts[path] = None if content is None else padded(content)
            self._bytes += len(content or b"")
        return self._texts[path]

    def is_unreadable(self, upstream: str) -> bool:
        return self.path(upstream) is not None and self.text(upstream) is None

    def may_hold(self, commit: Commit) -> bool:
        """A quick test that spares most commits a search: half of its new lines are somewhere."""
        files = main_files(commit)
        patches = [file.patch.translate(None, SPACE) for file in files]
        old = {line for patch in patches for line in _OLD.findall(patch)}
        added = [set(_ADDED.findall(patch)) - old for patch in patches]
        if not any(added):
            return sum(map(len, patches)) < _SMALL_PATCH
        spare = sum(map(len, added)) / 2
        for file, lines in zip(files, added, strict=True):
            if lines:
                sample = sorted(lines)[:: 1 + len(lines) // 40]
                held = max((held for _, held in self.tree.search(sample, file.path)), default=0)
                if (spare := spare - len(lines) * (1 - held / len(sample))) < 0:
                    return False
        return True
