"""The trees of one repository, read on demand from one long-lived Git process."""

import re
from collections import OrderedDict
from collections.abc import ItemsView, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import IO, Self, cast

from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.limits import check_size
from commit_miner.history.objects import LARGEST_FILE
from commit_miner.history.patches import decode_path
from commit_miner.history.presence.trees import Blobs, Tree
from commit_miner.history.repository import Repository

_ASKED_AT_ONCE = 50  # The names must fit in a pipe, since nothing is read until all are written.
_ENTRIES_CACHED = 100_000
_LARGEST_FOLDER = 64 << 20

Folder = tuple[dict[str, str], dict[str, str]]
"""The ids of its files and of its subfolders, by name."""


class Objects(Blobs):
    """Use it in a `with` block, from one thread. What its trees have in common is read once."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self.repository = repository
        self._process = repository.start("cat-file", "--batch")
        self._input = cast("IO[bytes]", self._process.stdin)
        self._output = cast("IO[bytes]", self._process.stdout)
        id_bytes = 32 if repository.object_format == "sha256" else 20
        self._entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % id_bytes, re.S)
        self._folders: OrderedDict[str, Folder] = OrderedDict()
        self._entries = 0
        self._last_listed: tuple[str | None, dict[str, str], int] = None, {}, 0
        """Its root, its files and its number of folders."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def tree(self, sha: str, *, is_passing: bool = False) -> Tree:
        """The files of a commit, given its full id. Nothing is read until it is needed."""
        return Tree(self, _Files(self, f"{sha}^{{tree}}"), is_passing=is_passing)

    def read(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        waiting = iter(blobs)
        while names := list(islice(waiting, _ASKED_AT_ONCE)):
            contents = self._ask(names, LARGEST_FILE)
            yield from ((n, c) for n, c in zip(names, contents, strict=True) if c is not None)

    def folder(self, name: str) -> Folder:
        if name not in self._folders:
            while self._entries > _ENTRIES_CACHED:
                self._entries -= sum(map(len, self._folders.popitem(last=False)[1]))
            self._folders[name] = self._read_folder(name)
            self._entries += sum(map(len, self._folders[name]))
        self._folders.move_to_end(name)
        return self._folders[name]

    def listing(self, root: str) -> dict[str, str]:
        """The id of every file under a tree. Only folders that differ from the last are read."""
        last_root, last, folder_count = self._last_listed
        found, files_seen, folders_seen = dict(last), 0, 0
        waiting: list[tuple[str, str | None, str | None]] = [("", last_root, root)]
        while waiting:
            prefix, old, new = waiting.pop()
            old_files, old_folders = self.folder(old) if old else ({}, {})
            files, folders = self.folder(new) if new else ({}, {})
            for name in old_files.keys() - files.keys():
                found.pop(prefix + name, None)
            found.update({prefix + name: blob for name, blob in files.items()})
            waiting += [
                (f"{prefix}{name}/", old_folders.get(name), folders.get(name))
                for name in folders | old_folders
                if old_folders.get(name) != folders.get(name)
            ]
            folder_count += len(folders) - len(old_folders)
            files_seen, folders_seen = files_seen + len(files), folders_seen + len(folders)
            check_size(files=max(files_seen, folders_seen))
        check_size(files=max(len(found), folder_count))  # Only now is all of the last tree out.
        self._last_listed = root, found, folder_count
        return found

    def _read_folder(self, name: str) -> Folder:
        (content,) = self._ask([name], _LARGEST_FOLDER)
        if content is None:
            raise GitError(f"The repository lacks the tree {name}", "Fetch it in full.")
        entries = self._entry.findall(content)
        return (
            {decode_path(path): id_.hex() for mode, path, id_ in entries if mode[:2] == b"10"},
            {decode_path(path): id_.hex() for mode, path, id_ in entries if mode[-5:] == b"40000"},
        )

    def _ask(self, names: list[str], largest: int) -> list[bytes | None]:
        with suppress(BrokenPipeError):  # The lack of an answer reports it.
            self._input.write(git.lines(names))
            self._input.flush()
        return [self._answer(largest) for _ in names]

    def _answer(self, largest: int) -> bytes | None:
        header = self._output.readline().split()
        if len(header) == 2:  # "NAME missing"
            return None
        if header and (size := int(header[2])) > largest:
            for start in range(0, size + 1, largest):
                self._output.read(min(largest, size + 1 - start))
            return None
        content = self._output.read(size) if header else b""
        if not self._output.read(1):
            raise GitError("Git stopped while reading files", "Try `git fsck`.")
        return content


class _Files(Mapping[str, str]):
    """One path costs only the folders above it; the whole tree is listed when it is iterated."""

    def __init__(self, objects: Objects, root: str) -> None:
        self._objects = objects
        self._root = root

    def __getitem__(self, path: str) -> str:
        if "_listing" in self.__dict__:
            return self._listing[path]
        *folders, name = path.split("/")
        tree = self._root
        for folder in folders:
            tree = self._objects.folder(tree)[1][folder]
        return self._objects.folder(tree)[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._listing)

    def __len__(self) -> int:
        return len(self._listing)

    def items(self) -> ItemsView[str, str]:
        return self._listing.items()

    @cached_property
    def _listing(self) -> dict[str, str]:
        return self._objects.listing(self._root)
