"""What a commit is, once read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from commit_miner.history.roles import Role

Change = Literal["added", "modified", "deleted", "renamed"]
Content = Literal["text", "binary", "symlink", "submodule", "unreadable"]

_FORGE_SUBJECT = re.compile(r"Merge (?:commit from fork|pull request (?:#\d+ )?from \S+)\s*$")
_TRAILER = re.compile(r"[\w-]+-by:|-{3,}|\(cherry picked", re.IGNORECASE)
_HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)\n", re.MULTILINE)


def headline_of(message: str) -> str:
    """The subject; or, where a forge wrote one that says nothing, the first line of the body."""
    subject, _, body = message.partition("\n")
    if not _FORGE_SUBJECT.match(subject):
        return subject
    lines = (line.strip().removeprefix("* ") for line in body.split("\n", 20))
    return next((line for line in lines if line and not _TRAILER.match(line)), subject)


class Line(NamedTuple):
    """One line of a hunk; `sign` is `+`, `-` or a space, and a trailing CR is kept."""

    sign: str
    text: str
    old: int | None
    new: int | None


@dataclass(frozen=True, slots=True)
class Hunk:
    """`header` is the whole `@@` line, and `function` Git's guess at the enclosing one."""

    header: str
    function: str
    old_start: int
    new_start: int
    body: bytes

    @classmethod
    def split(cls, patch: bytes) -> Iterator["Hunk"]:
        header = _HUNK_HEADER.search(patch)
        while header:
            following = _HUNK_HEADER.search(patch, header.end())
            yield cls(
                header[0][:-1].decode(errors="replace"),
                header[3].decode(errors="replace"),
                int(header[1]),
                int(header[2]),
                patch[header.end() : following.start() if following else None],
            )
            header = following

    def lines(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for line in self.body.decode(errors="replace").removesuffix("\n").split("\n"):
            sign = line[:1] or " "
            if sign != "\\":  # "\ No newline at end of file"
                yield Line(
                    sign, line[1:], None if sign == "+" else old, None if sign == "-" else new
                )
                old += sign != "+"
                new += sign != "-"


@dataclass(frozen=True, slots=True)
class FileChange:
    """One file's part in a commit.

    `patch` holds its unified hunks, each starting with an `@@` line. It is empty for a pure
    rename, for content that is not text, and for a secret file. Bytes of a path that are not
    UTF-8 are written as `\\xe9`.
    """

    path: str
    role: Role
    change: Change = "modified"
    content: Content = "text"
    old_path: str | None = None
    added: int = 0
    removed: int = 0
    patch: bytes = b""
    blobs: tuple[str, ...] = ()
    """For binary content, the object ids before and after; empty on a side that has no file."""
    before_and_after: tuple[str, ...] = ()
    """A submodule's commits, or a file's modes if they differ."""

    def hunks(self) -> Iterator[Hunk]:
        return Hunk.split(self.patch)


@dataclass(frozen=True, slots=True)
class Commit:
    """`timestamp` is the committer's, in Unix seconds. `problem` says what could not be read."""

    sha: str
    parents: tuple[str, ...] = ()
    author: str = ""
    timestamp: int | None = None
    message: str = ""
    files: tuple[FileChange, ...] = ()
    problem: str | None = None
    is_missing: bool = False
    """Not even the message could be read."""

    def with_diff(self, files: tuple[FileChange, ...], problem: str | None) -> "Commit":
        about = (self.sha, self.parents, self.author, self.timestamp, self.message)
        return Commit(*about, files, problem)

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_clean_merge(self) -> bool:
        return len(self.parents) > 1 and not self.files and not self.problem
