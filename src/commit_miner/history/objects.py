"""Reading logs, trees and file contents in bulk."""

from collections.abc import Iterable, Iterator

from commit_miner.history import git
from commit_miner.history.patches import decode_path
from commit_miner.history.repository import Repository

LARGEST_FILE = 4 << 20


def read_log(repository: Repository, tips: Iterable[str], *options: str) -> Iterator[bytes]:
    """Each commit's entry in `git log`, as it comes."""
    command = ("log", "--stdin", "--ignore-missing", "-z", *options)
    return git.split(repository.stream(*command, stdin=git.lines(tips)), b"\0")


def read_tree(repository: Repository, commit: str) -> dict[str, str]:
    """The object id of every path in a commit."""
    entries = (
        entry.partition(b"\t") for entry in repository.run("ls-tree", "-rz", commit).split(b"\0")
    )
    return {decode_path(path): about.split()[2].decode() for about, _, path in entries if path}


def read_blobs(repository: Repository, names: Iterable[str]) -> dict[str, bytes]:
    """Contents by id or `commit:path`, leaving out what is absent or over `LARGEST_FILE`."""
    asked = [name for name in dict.fromkeys(names) if "\n" not in name]
    if not asked:
        return {}
    answers = repository.run("cat-file", "--batch-check", stdin=git.lines(asked)).splitlines()
    found = {
        name: (fields[0].decode(), int(fields[2]))
        for name, fields in zip(asked, map(bytes.split, answers), strict=True)
        if fields[1:-1] == [b"blob"] and fields[2].isdigit() and int(fields[2]) <= LARGEST_FILE
    }
    output = repository.run(
        "cat-file", "--batch=", stdin=git.lines(blob for blob, _ in found.values())
    )
    contents, start = {}, 1  # Each content has an empty header line before it and a newline after.
    for name, (_, size) in found.items():
        contents[name] = output[start : start + size]
        start += size + 2
    return contents
