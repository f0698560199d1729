"""A file as lines that compare equal whatever their spacing."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, count

from commit_miner.history.code import SPACE

TELLING = 12
"""A line of this many bytes, without its spaces, is seldom there by chance."""

_LONGEST_FUNCTION = 400

WORD = re.compile(rb"\w")
_DEFINITION = re.compile(
    rb"^(?:[ \t]*(?:async )?(?:def|fn|function|pub|public|private|protected)\b|(?=[A-Za-z_]))"
    rb"(?:func \([^)\n]*\))?[^(\n=;]{0,120}?(\w{4,}) ?\([^;\n]*$",
    re.M,
)


class Text:
    """`lines` leaves out blank lines and all spaces. A position is an index into it."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._all = content.translate(None, SPACE).split(b"\n")
        self.lines = list(filter(None, self._all))

    @cached_property
    def positions(self) -> dict[bytes, list[int]]:
        return positions_of(self.lines)

    @cached_property
    def numbers(self) -> list[int]:
        """Each position's line number in the file."""
        return list(compress(count(1), self._all))

    @cached_property
    def written(self) -> list[bytes]:
        """Each position's line as the file has it."""
        return list(compress(self.content.split(b"\n"), self._all))

    @cached_property
    def functions(self) -> dict[int, bytes]:
        """The name of the function that begins at each position where one does, in order."""
        likely = [at for at, key in enumerate(self.lines) if b"(" in key and key[-1:] != b";"]
        matches = ((at, _DEFINITION.match(self.written[at])) for at in likely)
        return {at: match[1] for at, match in matches if match}

    def function_at(self, position: int) -> bytes:
        """The name of the function that a position lies in, if that can be told."""
        for at in range(position, max(position - _LONGEST_FUNCTION, -1), -1):
            line = self.written[at]
            if b"(" in line and (match := _DEFINITION.match(line)):
                return match[1]
            if at < position and line.startswith(b"}"):
                break
        return b""

    def occurrences(self, needle: bytes) -> Iterator[int]:
        """The positions at which some `joined` lines begin."""
        at, position, counted = -1, 0, 0
        while (at := self._joined.find(needle, at + 1)) >= 0:
            position, counted = position + self._joined.count(b"\n", counted, at), at
            yield position

    @cached_property
    def _joined(self) -> bytes:
        return joined(self.lines)


def joined(lines: list[bytes]) -> bytes:
    """Every line between two newlines, so that only whole lines match."""
    return b"\n%b\n" % b"\n".join(lines)


def positions_of(lines: Iterable[bytes]) -> dict[bytes, list[int]]:
    found: dict[bytes, list[int]] = {}
    for at, line in enumerate(lines):
        found.setdefault(line, []).append(at)
    return found


def indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def defined_names(code: bytes) -> list[bytes]:
    """The functions whose first lines are in `code`."""
    return _DEFINITION.findall(code)


def search_keys(content: bytes) -> set[bytes]:
    """What a file can be found by: its telling lines, and the functions that it defines."""
    lines = set(content.translate(None, SPACE).split(b"\n"))
    return {line for line in lines if len(line) >= TELLING}.union(defined_names(content))
