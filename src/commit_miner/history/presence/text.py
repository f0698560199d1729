"""A file as lines that compare equal whatever their spacing."""

import re
from functools import cached_property
from itertools import compress, count

SPACE = b" \t\r\f"
TELLING = 12
"""A line of this many bytes, without its spaces, is seldom there by chance."""

WORD = re.compile(rb"\w")
_INDENTED = (".py", ".pyi", ".pyx", ".yml", ".yaml", ".hs", ".coffee", ".nim", ".mk", "Makefile")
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
        found: dict[bytes, list[int]] = {}
        for at, line in enumerate(self.lines):
            found.setdefault(line, []).append(at)
        return found

    @cached_property
    def numbers(self) -> list[int]:
        """Each position's line number in the file."""
        return list(compress(count(1), self._all))

    @cached_property
    def written(self) -> list[bytes]:
        """Each position's line as the file has it."""
        return list(compress(self.content.split(b"\n"), self._all))


def indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def is_indented(path: str) -> bool:
    """Whether indentation has meaning in this kind of file."""
    return path.endswith(_INDENTED)


def defined_names(code: bytes) -> list[bytes]:
    """The functions whose first lines are in `code`."""
    return _DEFINITION.findall(code)


def search_keys(content: bytes) -> set[bytes]:
    """What a file can be found by: its telling lines, and the functions that it defines."""
    lines = set(content.translate(None, SPACE).split(b"\n"))
    return {line for line in lines if len(line) >= TELLING}.union(defined_names(content))
