"""Hiding an author's prefix from an engine: it often is the label, and would be copied."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from commit_miner.history import Repository, git, read_headers
from commit_miner.review.prefixes import without_prefixes


@contextmanager
def blinded(
    repository: Repository, shas: Sequence[str]
) -> Iterator[tuple[Repository, dict[str, str]]]:
    """A repository with a copy of each prefixed commit, less its prefixes, and the copies' shas.

    It borrows every other object, so the original is only read.
    """
    messages = {
        commit.sha: plain
        for commit in read_headers(repository, shas)
        if (plain := without_prefixes(commit.message)) != commit.message
    }
    if not messages:
        yield repository, {}
        return
    with TemporaryDirectory(prefix="commit-miner-") as name:
        folder = Path(name)
        kind = f"--object-format={repository.object_format}"
        git.run(["init", "--bare", "--template=", kind, name], {})
        borrowed = os.fsencode(repository.common_dir / "objects")
        (folder / "objects" / "info" / "alternates").write_bytes(borrowed + b"\n")
        copy = Repository(folder, folder, repository.object_format)
        for sha, header in zip(messages, _headers(repository, list(messages)), strict=True):
            (folder / sha).write_bytes(header + f"original {sha}\n\n{messages[sha]}\n".encode())
        write = ("hash-object", "-w", "--literally", "-t", "commit", "--stdin-paths")
        written = copy.run(*write, stdin=git.lines(str(folder / sha) for sha in messages))
        copies = dict(zip(messages, written.decode().split(), strict=True))
        if cut_off := repository.cut_off:
            ends = cut_off | {copies[sha] for sha in cut_off if sha in copies}
            (folder / "shallow").write_bytes(git.lines(ends))
        yield copy, copies


def _headers(repository: Repository, shas: Sequence[str]) -> Iterator[bytes]:
    """Each commit's tree, parents and people: its encoding and signature no longer apply."""
    objects, end = repository.run("cat-file", "--batch=%(objectsize)", stdin=git.lines(shas)), 0
    for _ in shas:
        start = objects.index(b"\n", end) + 1
        end = start + int(objects[end:start]) + 1
        lines = objects[start:end].partition(b"\n\n")[0].split(b"\n")
        kept = (b"tree ", b"parent ", b"author ", b"committer ")
        yield b"".join(line + b"\n" for line in lines if line.startswith(kept))
