"""Text that Git calls binary: code with a NUL byte in it, and any very large file.

Git needs over 100 bytes a line to diff a file, so it is not asked to diff a large new one.
"""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

from commit_miner.history import git
from commit_miner.history.limits import check_size
from commit_miner.history.patches import hunks_in
from commit_miner.history.records import FileChange
from commit_miner.history.repository import Repository
from commit_miner.history.roles import Role

_LARGE = 16 << 20
LEAVE_LARGE_FILES = ("-c", f"core.bigFileThreshold={_LARGE}")

_SNIFFED = 8000  # As Git does.
_CODE = """asm asp aspx bash bat c cc cfm cgi cjs clj cmake cmd cpp cs css cxx dart dockerfile ejs
    erb erl ex exs go gradle groovy h hh hpp hs htm html inc java js json jsp jsx kt kts lua m
    makefile mjs ml mm nim php phtml pl pm ps1 py pyx r rb rs scala sh sol sql svelte swift tcl tf
    toml ts tsx twig vb vim vue xml yaml yml zig zsh"""
_MEDIA = "eot gif gz ico jar jpeg jpg mo mp3 mp4 otf pcap pdf png tif tiff ttf webp woff woff2 zip"
_KINDS = dict.fromkeys(_CODE.split(), "code") | dict.fromkeys(_MEDIA.split(), "media")


def reveal(
    repository: Repository, files: tuple[FileChange, ...], context: int
) -> tuple[FileChange, ...]:
    """`files`, with a patch for each that is text after all."""
    suspects = [f for f in files if f.blobs and f.role is not Role.SECRET and _kind(f) != "media"]
    if not suspects:
        return files
    blobs = [blob for file in suspects for blob in file.blobs if blob]
    answers = repository.run("cat-file", "--batch-check=%(objectsize)", stdin=git.lines(blobs))
    if b"missing" in answers:
        raise git.GitFailed("an object is missing")
    sizes = dict(zip(blobs, map(int, answers.split()), strict=True))
    large = {blob for blob, size in sizes.items() if size > _LARGE}
    texts = {
        file
        for file in suspects
        if _kind(file) == "code"
        or (
            large.intersection(file.blobs) and all(_is_text(repository, b) for b in file.blobs if b)
        )
    }
    check_size(size=sum(sizes.get(blob, 0) for file in texts for blob in file.blobs))
    return tuple(_as_text(repository, file, context) if file in texts else file for file in files)


def _kind(file: FileChange) -> str | None:
    return _KINDS.get(PurePosixPath(file.path).name.rpartition(".")[2].lower())


def _is_text(repository: Repository, blob: str) -> bool:
    with closing(_content(repository, blob)) as chunks:
        return b"\0" not in next(chunks, b"")[:_SNIFFED]


def _as_text(repository: Repository, file: FileChange, context: int) -> FileChange:
    old, new = file.blobs
    if old and new:
        patch = hunks_in(repository.stream("diff", "--patch", "--text", f"-U{context}", old, new))
    else:
        patch = hunks_in(chain([b"diff --git\n"], _one_sided(repository, old or new, bool(new))))
    added, removed = patch.count(b"\n+"), patch.count(b"\n-")
    return replace(file, content="text", added=added, removed=removed, patch=patch, blobs=())


def _one_sided(repository: Repository, blob: str, is_added: bool) -> Iterator[bytes]:
    """The hunk that adds or removes a whole file."""
    lines, last = 0, b"\n"
    for chunk in _content(repository, blob):
        lines, last = lines + chunk.count(b"\n"), chunk[-1:]
    lines += last != b"\n"
    sign = b"+" if is_added else b"-"
    yield b"@@ -0,0 +1,%d @@\n" % lines if is_added else b"@@ -1,%d +0,0 @@\n" % lines
    start = sign
    for chunk in _content(repository, blob):
        yield start + chunk[:-1].replace(b"\n", b"\n" + sign) + chunk[-1:]
        start = sign if chunk.endswith(b"\n") else b""
    if last != b"\n":
        yield b"\n\\ No newline at end of file\n"


def _content(repository: Repository, blob: str) -> Generator[bytes, None, None]:
    return repository.stream(*LEAVE_LARGE_FILES, "cat-file", "blob", blob)
