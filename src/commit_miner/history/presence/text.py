"""A file as lines that compare equal whatever their spacing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, compress, count, pairwise

from commit_miner.history.code import SPACE

TELLING = 12
"""A line of this many bytes, without its spaces, is seldom there by chance."""

_LONGEST_FUNCTION = 600

WORD = re.compile(rb"\w")
_WORDS = re.compile(rb"\w+")
_COMMENT_STARTS = (b"//", b"/*", b"*", b"#")
_HEAD = (
    rb"(?:func \([^)\n]*\)|(?=[A-Za-z_])|[ \t]++(?=(?:async|def|fn|function|pub|public|private|"
    rb"protected) ))([^(\n=;]{4,160}+)\([^;\n]*+$"
)
_DEFINITION, _DEFINITIONS = re.compile(_HEAD), re.compile(b"\n" + _HEAD, re.M)
_LAST_WORD = re.compile(rb"\b(\w{4,}+) ?$", re.M)


class Text:
    """`lines` leaves out blank lines and all spaces. A position is an index into it."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._all = content.translate(None, SPACE).split(b"\n")
        self.lines = list(filter(None, self._all))
        self._words: dict[range, set[bytes]] = {}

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
        code, found, position, counted = b"\n" + b"\n".join(self.written), {}, 0, 0
        for head in _DEFINITIONS.finditer(code):
            position, counted = position + code.count(b"\n", counted, head.start()), head.start()
            if name := _LAST_WORD.search(head[1]):
                found[position] = name[1]
        return found

    def function_at(self, position: int) -> bytes:
        """The name of the function that a position lies in, if that can be told."""
        for at in range(position, max(position - _LONGEST_FUNCTION, -1), -1):
            line = self.written[at]
            if b"(" in line and line[-1:] != b";" and (name := _defined(line)):
                return name
            if at < position and line[:1] == b"}":
                break
        return b""

    def spans_of(self, name: bytes) -> list[range]:
        """The positions of each function of this name, up to the next function."""
        return self._spans.get(name, []) if name and name in self.content else []

    def functions_beyond(self, other: "Text | None") -> list[range]:
        """The positions of the functions that the other text lacks, or has fewer of."""
        theirs = other._spans if other else {}
        more = (s for name, s in self._spans.items() if len(s) > len(theirs.get(name, ())))
        return list(chain.from_iterable(more))

    def words_in(self, span: range) -> set[bytes]:
        """The names and numbers in these lines, but for comments."""
        if span not in self._words:
            code = [
                self.written[at] for at in span if not self.lines[at].startswith(_COMMENT_STARTS)
            ]
            self._words[span] = set(_WORDS.findall(b" ".join(code)))
        return self._words[span]

    @cached_property
    def _spans(self) -> dict[bytes, list[range]]:
        found: dict[bytes, list[range]] = {}
        for start, end in pairwise([*self.functions, len(self.lines)]):
            found.setdefault(self.functions[start], []).append(range(start, end))
        return found

    def count(self, key: bytes) -> int:
        """How often a line is there. Cheaper than `positions`."""
        return self._counts[key]

    @cached_property
    def _counts(self) -> Counter[bytes]:
        return Counter(self.lines)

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


def _defined(line: bytes) -> bytes | None:
    head = _DEFINITION.match(line)
    return name[1] if head and (name := _LAST_WORD.search(head[1])) else None


def defined_names(code: bytes) -> list[bytes]:
    """The functions whose first lines are in `code`."""
    return _LAST_WORD.findall(b"\n".join(_DEFINITIONS.findall(b"\n" + code)))


def search_keys(content: bytes) -> set[bytes]:
    """What a file can be found by: its telling lines, and the functions that it defines."""
    lines = content.translate(None, SPACE).split(b"\n")
    return {*[line for line in lines if len(line) >= TELLING], *defined_names(content)}
