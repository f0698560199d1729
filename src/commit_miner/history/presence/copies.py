"""Trees without Git history: a folder, or a tarball, which is read in memory and never unpacked."""

import hashlib
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from commit_miner.errors import MinerError
from commit_miner.history.limits import MOST_FILES
from commit_miner.history.objects import LARGEST_FILE
from commit_miner.history.patches import decode_path
from commit_miner.history.presence.trees import Blobs, Tree

MOST_UNPACKED = 2 << 30
MOST_HELD = 256 << 20
_LONGEST_PATH = 4096
_UNREAD = "unread"
_NARROW = "Unpack it, and give the folder that holds the copy."

Loader = Callable[[], bytes]


class _Contents(Blobs):
    def __init__(self, object_format: str) -> None:
        super().__init__()
        self._object_format = object_format
        self._loaders: dict[str, Loader] = {}

    def add(self, content: bytes, loader: Loader) -> str:
        """The id that Git would give it."""
        header = b"blob %d\0" % len(content)
        blob = hashlib.new(self._object_format, header + content, usedforsecurity=False).hexdigest()
        self._loaders[blob] = loader
        return blob

    def read(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return ((blob, self._loaders[blob]()) for blob in blobs if blob in self._loaders)


def read_copy(path: str | os.PathLike[str], object_format: str = "sha1") -> Tree:
    """The files of a folder or tarball. A symbolic link is never followed, and has no content.

    If all of a tarball lies in one folder, as a release does, paths start inside that folder.
    """
    contents, place = _Contents(object_format), Path(path)
    if place.exists() and not (place.is_dir() or place.is_file()):
        raise MinerError(f"{place} is neither a folder nor a file", "Save the tarball first.")
    try:
        files = dict(_walk(place, contents)) if place.is_dir() else _unpack(place, contents)
    except OSError as error:
        raise MinerError(
            f"Cannot read {error.filename or place}: {error.strerror or error}",
            "Check the path and its permissions.",
        ) from None
    return Tree(contents, files)


def _walk(root: Path, contents: _Contents) -> Iterator[tuple[str, str]]:
    waiting, seen = [root], 0
    while waiting:
        for entry in sorted(os.scandir(waiting.pop()), key=lambda entry: entry.name):
            if (seen := seen + 1) > MOST_FILES:
                raise MinerError(
                    f"{root} is over the limit of {MOST_FILES:,} files",
                    "Give the subfolder that holds the copy.",
                )
            path = Path(entry)
            if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                waiting.append(path)
            elif entry.is_symlink() or entry.is_file():
                is_read = not entry.is_symlink() and entry.stat().st_size <= LARGEST_FILE
                blob = contents.add(path.read_bytes(), path.read_bytes) if is_read else _UNREAD
                yield decode_path(os.fsencode(path.relative_to(root).as_posix())), blob


def _unpack(path: Path, contents: _Contents) -> dict[str, str]:
    import lzma
    import tarfile

    files, held = dict[str, str](), 0
    try:
        with _decompressed(path) as stream:
            bounded = _Bounded(stream, path)
            with tarfile.open(fileobj=bounded, mode="r|") as archive:  # type: ignore[call-overload]
                for seen, member in enumerate(archive, 1):
                    bounded.allow(member.size)
                    if seen > MOST_FILES or held > MOST_HELD:
                        limit = f"{MOST_FILES:,} files or {MOST_HELD >> 20} MB compressed"
                        raise MinerError(f"{path} is over the limit of {limit}", _NARROW)
                    name = _inside(member.name)
                    held += len(member.name) + sum(map(len, member.pax_headers.values()))
                    if name and member.islnk() and _inside(member.linkname) in files:
                        files[name] = files[_inside(member.linkname)]
                    elif name and (member.issym() or member.size > LARGEST_FILE):
                        files[name] = _UNREAD
                    elif name and member.isfile():
                        content = archive.extractfile(member).read()
                        bounded.spend(member.size if member.issparse() else 0)
                        held += len(packed := zlib.compress(content, 1))
                        files[name] = contents.add(content, partial(zlib.decompress, packed))
                bounded.finish(archive.offset)
    except (
        tarfile.TarError,
        EOFError,
        zlib.error,
        lzma.LZMAError,
        ValueError,
        RecursionError,
    ) as e:
        raise MinerError(
            f"{path} is not a readable tarball: {e}",
            "Give a folder, or a whole .tar, .tar.gz, .tar.bz2 or .tar.xz file.",
        ) from None
    tops = {name.partition("/")[0] for name in files}
    is_wrapped = len(tops) == 1 and tops.isdisjoint(files)
    return {name.partition("/")[2]: blob for name, blob in files.items()} if is_wrapped else files


def _decompressed(path: Path) -> IO[bytes]:
    import bz2
    import gzip
    import lzma

    with path.open("rb") as file:
        magic = file.read(6)
    openers: dict[bytes, Callable[..., IO[bytes]]] = {
        b"\x1f\x8b": gzip.open,  # type: ignore[dict-item]
        b"BZh": bz2.open,
        b"\xfd7zXZ\0": lzma.open,
    }
    return next((opener for m, opener in openers.items() if magic.startswith(m)), open)(path, "rb")


def _inside(name: str) -> str:
    """The member's path, or nothing if it points outside the archive or into Git's own files."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    is_refused = ".." in parts or ".git" in parts or len(name) > _LONGEST_PATH
    return "" if is_refused else decode_path(os.fsencode("/".join(parts)))


class _Bounded:
    """A stream that refuses a decompression bomb, in a member or in the headers before one."""

    _HEADERS = 1 << 20

    def __init__(self, stream: IO[bytes], path: Path) -> None:
        self._stream = stream
        self._path = path
        self._position = self._end_of_data = self._holes = 0
        self._allowed = self._HEADERS

    def allow(self, size: int) -> None:
        """Make room for a member of this size, and for the headers of the next."""
        self._allowed = self._position + size + self._HEADERS
        if self._allowed + self._holes > MOST_UNPACKED:
            limit = f"{MOST_UNPACKED >> 30} GB unpacked"
            raise MinerError(f"{self._path} is over the limit of {limit}", _NARROW)

    def spend(self, size: int) -> None:
        """Count a sparse member, whose holes are not in the stream."""
        self._holes += size

    def read(self, size: int) -> bytes:
        chunk = self._stream.read(size)
        if data := chunk.rstrip(b"\0"):
            self._end_of_data = self._position + len(data)
        self._position += len(chunk)
        if self._position > self._allowed:
            raise ValueError("a header is over 1 MB")
        return chunk

    def finish(self, end: int) -> None:
        """`tarfile` takes a damaged header for the end, which would hide the files after it."""
        while self.read(1 << 16):
            pass
        if self._end_of_data > end:
            raise ValueError("it is damaged")
