"""Parsing `git log -p` as it streams."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import IO

from commit_miner.history.limits import check_size
from commit_miner.history.records import Change, Content, FileChange
from commit_miner.history.roles import Role, role_of

# Every line of content starts with a sign, so no file can imitate this.
_SEPARATOR = b"\ndiff --"
LOG_FORMAT = "--format=diff --commit %H"

_LARGEST_IN_MEMORY = 16 << 20
_FIRST_HUNK = b"\n@@"
_NO_BLOB = b"0" * 40
_SPECIAL_MODE = re.compile(rb"^(?:index|mode|new file|deleted file) .*\b1([26])0000\b", re.M)
_BLOBS = re.compile(rb"\nindex (\w+)[\w,]*\.\.(\w+)")
_MODES = re.compile(rb"\nold mode (\d+)\nnew mode (\d+)")
_RENAME = re.compile(rb"\nrename from (.*)\nrename to (.*)")
_PARENT_PATH = re.compile(rb'\n--- ("?a/.*)')
_COMBINED_HEADER = re.compile(rb"(@@+)@ (-\S+) .*?(\+\S+) @+(.*)")

Block = tuple[bytes, bytes]
"""A header, and the hunks under it."""


def parse_log(chunks: Iterable[bytes]) -> Iterator[tuple[str, tuple[FileChange, ...]]]:
    """Yield each commit's sha and files, only once its output is known to be whole."""
    return ((sha, _files(blocks)) for sha, blocks in _commits(chunks))


def parse_plain_merges(chunks: Iterable[bytes]) -> Iterator[tuple[str, tuple[FileChange, ...]]]:
    """The same for a log of merges without renames, but only those that renames cannot alter."""
    for sha, blocks in _commits(chunks):
        # A file that one side lacks may have another name there.
        if not any(_NO_BLOB in header for header, _ in blocks):
            yield sha, _files(blocks)


def hunks_in(chunks: Iterable[bytes]) -> bytes:
    """The hunks of one file's diff."""
    return max((patch for _, patch in _blocks(chunks)), key=len)


def decode_path(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")


def _commits(chunks: Iterable[bytes]) -> Iterator[tuple[str, list[Block]]]:
    sha, blocks, size = "", list[Block](), 0
    for block in _blocks(chunks):
        header, patch = block
        if header.startswith(b"commit "):
            if sha:
                yield sha, blocks
            sha, blocks, size = header.split()[1].decode(), [], 0
        else:
            blocks.append(block)
            size += len(header) + len(patch)
            check_size(len(blocks), size)
    if sha:
        yield sha, blocks


def _files(blocks: list[Block]) -> tuple[FileChange, ...]:
    files = list[FileChange]()
    for header, patch in blocks:
        if header.startswith(b"git "):
            files.append(_file_change(header, patch, _path_in(header.partition(b"\n")[0])))
        elif header.startswith(b"cc "):
            files.extend(_resolution(header, patch))
    blocks.clear()  # A patch that was dropped or rewritten may be huge.
    return tuple(files)


def _blocks(chunks: Iterable[bytes]) -> Iterator[Block]:
    """Cut the stream into headers and their hunks, never holding a huge patch twice."""
    from tempfile import SpooledTemporaryFile

    header, tail = b"", b"\n"
    # A huge patch waits on disk until Git has let go of its own copy.
    with SpooledTemporaryFile(_LARGEST_IN_MEMORY) as patch:
        for chunk in chain(chunks, [_SEPARATOR[1:]]):
            *ended, rest = (tail + chunk).split(_SEPARATOR)
            rest, tail = rest[: -len(_SEPARATOR)], rest[-len(_SEPARATOR) :]
            for index, piece in enumerate((*ended, rest)):
                if 0 < index < len(ended):  # Whole within this chunk, as most are.
                    head, _, hunks = piece.partition(_FIRST_HUNK)
                    yield head, b"@@%b\n" % hunks if hunks else b""
                    continue
                if patch.tell():
                    patch.write(piece)
                else:
                    header += piece
                    if (start := header.find(_FIRST_HUNK)) >= 0:
                        patch.write(memoryview(header)[start + 1 :])
                        header = header[:start]
                if index < len(ended):
                    yield header, _drained(patch)
                    header = b""


def _drained(patch: IO[bytes]) -> bytes:
    if not patch.tell():
        return b""
    patch.write(b"\n")
    patch.seek(0)
    whole = patch.read()
    patch.seek(0)
    patch.truncate()
    return whole


@lru_cache(maxsize=1 << 14)
def _path_in(line: bytes) -> str:
    """Without a rename the line is `git a/PATH b/PATH`, so its second half is the path."""
    both = line[len(b"git ") :]
    return _unquote(both[len(both) // 2 + 1 :])[len("b/") :]


def _unquote(path: bytes) -> str:
    if path.startswith(b'"') and path.endswith(b'"'):
        path = path[1:-1].decode("unicode_escape").encode("latin-1")
    return decode_path(path)


def _file_change(header: bytes, patch: bytes, path: str, old_path: str | None = None) -> FileChange:
    change: Change = "renamed" if old_path else "modified"
    content: Content = "text"
    blobs = tuple[str, ...]()
    if b"\nnew file mode" in header:
        change = "added"
    elif b"\ndeleted file mode" in header:
        change = "deleted"
    elif b"\nrename from" in header and (rename := _RENAME.search(header)):
        change, old_path, path = "renamed", _unquote(rename[1]), _unquote(rename[2])
    if (b"120000" in header or b"160000" in header) and (mode := _SPECIAL_MODE.search(header)):
        content, patch = "symlink" if mode[1] == b"2" else "submodule", b""
    elif not patch and b"\nBinary files " in header:
        content = "binary"
        blobs = _sides(_BLOBS, header)
    sides = _sides(_BLOBS if content == "submodule" else _MODES, header)
    role = Role.SECRET if old_path and role_of(old_path) is Role.SECRET else role_of(path)
    added, removed = patch.count(b"\n+"), patch.count(b"\n-")
    patch = b"" if role is Role.SECRET else patch
    return FileChange(path, role, change, content, old_path, added, removed, patch, blobs, sides)


def _sides(pattern: re.Pattern[bytes], header: bytes) -> tuple[str, ...]:
    found = pattern.search(header)
    return tuple(s.decode() if s.strip(b"0") else "" for s in found.groups()) if found else ()


def _resolution(header: bytes, combined: bytes) -> Iterator[FileChange]:
    """What a merge changed itself in one file: nothing, if its parents explain every line."""
    patch = b"".join(map(_own_hunk, re.split(rb"(?m)^(?=@@@)", combined)[1:]))
    if patch or b"\nBinary files " in header:
        path = _unquote(header.partition(b"\n")[0][len(b"cc ") :])
        before = [_unquote(old)[len("a/") :] for old in _PARENT_PATH.findall(header)]
        yield _file_change(
            header, patch, path, None if path in before else next(iter(before), None)
        )


def _own_hunk(hunk: bytes) -> bytes:
    """Rewrite a combined hunk against the first parent, with merged-in lines as context."""
    first, *lines = hunk.removesuffix(b"\n").split(b"\n")
    header = _COMBINED_HEADER.fullmatch(first)
    assert header, first
    parents = len(header[1])
    new, gone = b"+" * parents, b"-" * parents
    if not any(line.startswith((new, gone)) for line in lines):
        return b""
    kept = [b"@@ %s %s @@%s" % header.group(2, 3, 4)]
    for line in lines:
        signs, text = line[:parents], line[parents:]
        if signs == new or signs.startswith(b"-"):
            kept.append(signs[:1] + text)
        elif b"-" not in signs and not signs.startswith(b"\\"):
            kept.append(b" " + text)
    return b"\n".join(kept) + b"\n"
