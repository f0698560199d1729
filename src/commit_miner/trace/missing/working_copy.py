"""The branch's or copy's files, with the patches made so far laid over them in memory."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname

from commit_miner.history import Commit, FileChange, Role, role_of
from commit_miner.history.presence import Objects, Tree
from commit_miner.history.presence.edits import edits_of
from commit_miner.history.presence.locator import Locator
from commit_miner.trace.missing.applying import apply_hunk, is_balanced, single_hunks
from commit_miner.trace.missing.hunks import patched
from commit_miner.trace.missing.prerequisites import names_in
from commit_miner.trace.missing.tip import Tip


class WorkingCopy:
    def __init__(self, tip: Tip, upstream: Objects, base: Tree) -> None:
        """`base` is upstream's tree at the fork point."""
        self._tip, self._upstream, self._base = tip, upstream, base
        self.changed = ChainMap[str, bytes | None]()
        """The content of each path that a patch has changed. None means no file."""

    def change(
        self,
        file: FileChange,
        commit: Commit,
        changes: dict[str, bytes | None],
        left_out: list[str],
        *,
        loosely: bool = False,
    ) -> bool:
        """Put one file's change in `changes` if it fits. One never copied is `left_out`."""

        def current(path: str | None) -> bytes | None:
            return changes[path] if path in changes else self.content(path)

        path = self.path(file)
        is_text = file.content == "text" and file.role is not Role.SECRET
        if file.change == "added" and path and self._has_room(path, file.path):
            content = (patched(b"\n", file) or b"")[1:]
            is_new = current(path) in (None, content) and not self._tip.is_unreadable(file.path)
            changes[path] = content or None
            return is_text and is_new and _is_plain(path)
        if not is_text and current(path) is not None:
            return False
        for hunk in single_hunks(file) if file.change != "added" else ():
            for place in self._places(hunk, commit, path, loosely=loosely):
                old = current(place)
                new = old and self.with_hunk(old, hunk, commit, loosely)
                if new is not None and _is_plain(place):
                    changes[place] = new or None
                    break
            else:
                if current(path) is not None or self._is_elsewhere(hunk, commit):
                    return False
        if path and changes.get(path) and not is_balanced(self.content(path), changes[path], file):
            return False
        if current(path) is None and changes.keys().isdisjoint([path]):
            left_out.append(file.path)
        elif path and file.old_path and (new_path := self._tip.layout.path(file.path)):
            changes[path], changes[new_path] = None, current(path)
            return _is_plain(new_path)
        return True

    def _places(
        self, hunk: FileChange, commit: Commit, home: str | None, *, loosely: bool
    ) -> Iterator[str]:
        """The file that should have a hunk's code, and then the one that it was moved to."""
        yield from filter(None, [home])
        result, tree = self._upstream.tree(commit.sha), self._tip.tree
        homes = [home] if home and home in tree.files else []
        for edit in edits_of(hunk) if loosely else ():
            if (seen := Locator(edit, result).locate(tree, homes)) and seen.path != home:
                yield seen.path

    def _is_elsewhere(self, hunk: FileChange, commit: Commit) -> bool:
        """Whether a file that the copy lacks matters: it is yet to come, or its code was moved."""
        path = hunk.old_path or hunk.path
        is_awaited = self._tip.is_new_upstream(path) and self._has_room(self.path(hunk), path)
        is_moved = any(self._places(hunk, commit, None, loosely=True))
        return is_awaited or is_moved or self._tip.is_unreadable(path)

    def with_hunk(
        self, content: bytes, hunk: FileChange, commit: Commit, loosely: bool
    ) -> bytes | None:
        return apply_hunk(content, hunk, self._upstream.tree(commit.sha), loosely=loosely)

    def path(self, file: FileChange) -> str | None:
        """What the copy calls a file, or would call it."""
        name = file.old_path or file.path
        usual = self._tip.layout.path(name)
        is_ours = usual in self.changed or file.change == "added"
        return usual if is_ours else self._tip.path(name) or usual

    def content(self, path: str | None) -> bytes | None:
        if path and path in self.changed:
            return self.changed[path]
        blob = self._tip.tree.files.get(path or "")
        return self._tip.tree.blobs.content(blob) if blob else None

    def _has_room(self, path: str | None, upstream: str) -> bool:
        """A new file is not wanted in a folder of upstream's that the copy left out."""
        if path is None:
            return False
        while upstream and path and dirname(upstream) not in self._base_folders:
            upstream, path = dirname(upstream), dirname(path)
        return dirname(path) in self._folders

    @cached_property
    def _folders(self) -> set[str]:
        return _folders(self._tip.tree.files)

    @cached_property
    def _base_folders(self) -> set[str]:
        return _folders(self._base.files)

    def is_known(self, name: bytes) -> bool:
        changed = (c for p, c in self.changed.items() if c and name in c and _is_shared(p))
        return name in self.names or any(name in names_in(content) for content in changed)

    @cached_property
    def names(self) -> set[bytes]:
        tree = self._tip.tree
        blobs = (blob for path, blob in tree.files.items() if _is_shared(path))
        return set[bytes]().union(*(names_in(text) for _, text in tree.blobs.read(blobs)))


def _folders(paths: Iterable[str]) -> set[str]:
    return {"/".join(path.split("/")[:n]) for path in paths for n in range(path.count("/") + 1)}


def _is_shared(path: str) -> bool:
    """Whether other files can use the names in this one. In C, only a header's."""
    return not path.endswith((".c", ".cc", ".cpp", ".cxx")) and role_of(path) is not Role.DOCS


def _is_plain(path: str) -> bool:
    """Whether `patch` reads this path as written, and stays inside the copy."""
    is_inside = {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))
    return is_inside and path.isprintable() and '"' not in path and "\\" not in path
