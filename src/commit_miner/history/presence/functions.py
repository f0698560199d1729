"""A function as a whole, for knowing it again after its lines or its names have changed."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from commit_miner.history.presence.text import TELLING, Text

_MOST_KEYS = 60
_VARIABLE = re.compile(rb"\b([A-Za-z_]\w*+)(?!\s*\()")
_GO_BLOCKS = (b"import", b"const", b"type", b"require", b"replace")
"""They begin as a function does."""


class Function(NamedTuple):
    path: str
    name: bytes
    text: Text
    span: range

    @classmethod
    def at(cls, path: str, text: Text, position: int) -> "Function | None":
        name = text.function_at(position)
        spans = () if name in _GO_BLOCKS else text.spans_of(name)
        return next((cls(path, name, text, span) for span in spans if position in span), None)

    @property
    def search_keys(self) -> set[bytes]:
        lines = [self.text.lines[at] for at in self.span if len(self.text.lines[at]) >= TELLING]
        return {self.name, *lines[:: 1 + len(lines) // _MOST_KEYS]}

    @property
    def words(self) -> set[bytes]:
        return self.text.words_in(self.span)

    def holds(self, path: str, line: int | None) -> bool:
        first, last = (self.text.numbers[self.span[end]] for end in (0, -1))
        return path == self.path and first <= (line or 0) <= last

    def likeness(self, other: "Function") -> float:
        """The share of their words that two functions have in common: 0 to 1."""
        return 2 * len(self.words & other.words) / (len(self.words) + len(other.words))

    def respelled(self, other: "Function", kept: Container[bytes]) -> Text:
        """Its lines alone, under their numbers, with the other's names for its variables.

        A variable was renamed if each function lacks the other's name for it, and they have a
        line that differs in nothing else. The names in `kept` stay.
        """
        theirs = dict(other._templates(self))
        votes = Counter(
            (name, theirs[template])
            for template, name in self._templates(other)
            if template in theirs and name not in kept
        )
        names = dict(pair for pair, _ in reversed(votes.most_common()))
        rows = [b""] * self.text.numbers[self.span[-1]]
        for at in self.span:
            rows[self.text.numbers[at] - 1] = self.text.written[at]
        return Text(_VARIABLE.sub(lambda name: names.get(name[0], name[0]), b"\n".join(rows)))

    def _templates(self, other: "Function") -> Iterator[tuple[bytes, bytes]]:
        """Each line with just one variable that the other lacks: without it, and that variable."""
        for at in self.span:
            line = self.text.written[at]
            if len(names := set(_VARIABLE.findall(line)) - other.words) == 1:
                parts = (b"\0" if part in names else part for part in _VARIABLE.split(line))
                if len(template := b"".join(b"".join(parts).split())) >= TELLING:
                    yield template, names.pop()
