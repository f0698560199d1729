"""A commit's diff as edits: runs of changed lines, each with the lines around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from commit_miner.history.code import SPACE, is_indented
from commit_miner.history.presence.text import TELLING, WORD, defined_names, joined, positions_of
from commit_miner.history.presence.trees import language_of
from commit_miner.history.records import FileChange, Hunk

_CONTEXT = 4
_LONGEST_REDIFF = 300
_HASH_COMMENTS = frozenset(
    ["", ".py", ".rb", ".sh", ".pl", ".yml", ".toml", ".am", ".ac", ".cmake", ".txt", ".mk", ".php"]
)
_COMMENT = re.compile(rb"\s*(?://|/\*(?!.*\*/\s*\S)|\*(?:/?\s*$|\s(?!.*;\s*$)|\*+/?\s*$)|<!--)")
_IMPORT = re.compile(
    rb"""\s*(?: \#\s*include\b | import\b | from\s+\S+\s+import\b | use\s+[\w\\]+(?:::|\\)
        | using\s+[\w.]+; | require(?:_relative)?[ (]['"] | (?:var|let|const)\s.*=\s*require\(
        | (?:\w+\s)?"[\w./-]+"\s*$ )""",
    re.X,
)


class Line(NamedTuple):
    sign: str
    """`+`, `-`, or a space."""
    key: bytes
    """Without its spaces."""
    written: bytes
    number: int
    """In the file as the commit left it. A removed line has that of the next."""


@dataclass(eq=False)
class Edit:
    """The lines of `before` and `after` that have a sign belong to the edits next to this one."""

    file: FileChange
    before: Sequence[Line]
    changed: Sequence[Line]
    after: Sequence[Line]
    function: bytes
    """The name of the function that it lies in, if that is known."""

    @cached_property
    def lines(self) -> list[Line]:
        return [*self.before, *self.changed, *self.after]

    @cached_property
    def essential(self) -> list[int]:
        """The indexes in `lines` of the changes that matter: code, or failing that, all."""
        return self._code or list(self.span)

    @property
    def is_minor(self) -> bool:
        """It changes only comments, imports, brackets or line breaks."""
        return not self._code

    @property
    def is_comment(self) -> bool:
        return all(is_comment(line.written, self.file.path) for line in self.changed)

    @cached_property
    def added(self) -> list[int]:
        return [at for at in self.essential if self.lines[at].sign == "+"]

    @cached_property
    def removed(self) -> list[int]:
        return [at for at in self.essential if self.lines[at].sign == "-"]

    @cached_property
    def weights(self) -> list[float]:
        """How much finding each line says."""
        keys = (line.key for line in self.lines)
        return [1 if len(key) >= TELLING else 0.5 if WORD.search(key) else 0.15 for key in keys]

    @cached_property
    def functions_begun(self) -> list[int]:
        """How many functions have begun by each of its lines."""
        return list(accumulate(len(defined_names(line.written)) for line in self.lines))

    @cached_property
    def indexes(self) -> dict[bytes, list[int]]:
        return positions_of(line.key for line in self.lines)

    @cached_property
    def sides(self) -> list[tuple[list[int], bytes]]:
        """The old lines and the new, as indexes and joined, if there are enough to trust a match.

        Without context on both ends, one side may be a mere part of the other.
        """
        sides = ([at for at, x in enumerate(self.lines) if x.sign != sign] for sign in "+-")
        is_enclosed = bool(self.before and self.after)
        return [
            (side, joined([self.lines[at].key for at in side]))
            for side in sides
            if sum(self.weights[at] for at in side) >= 2
            if (is_enclosed and side[0] < len(self.before) and side[-1] >= self.span.stop)
            or len(side) == len(self.lines)
        ]

    @property
    def span(self) -> range:
        """The indexes in `lines` of its own changes."""
        return range(len(self.before), len(self.before) + len(self.changed))

    @cached_property
    def search_keys(self) -> set[bytes]:
        keys = [line.key for line in self.lines if len(line.key) >= TELLING]
        return {*keys[:30], *keys[-10:]}

    @property
    def patch(self) -> str:
        """Its lines as a diff shows them, without those that its neighbours remove."""
        before, after = (
            [b" " + line.written for line in side if line.sign != "-"]
            for side in (self.before, self.after)
        )
        changed = (line.sign.encode() + line.written for line in self.changed)
        return b"\n".join([*before, *changed, *after]).decode(errors="replace")

    @cached_property
    def _code(self) -> list[int]:
        old, new = (b"".join(x.key for x in self.changed if x.sign == sign) for sign in "-+")
        if old == new and not is_indented(self.file.path):  # Only wrapped otherwise.
            return []
        return [
            at
            for at, line in enumerate(self.changed, len(self.before))
            if WORD.search(line.key)
            and not is_comment(line.written, self.file.path)
            and not _IMPORT.match(line.written)
        ]


def is_comment(line: bytes, path: str) -> bool:
    if line.lstrip().startswith(b"#"):
        return language_of(path) in _HASH_COMMENTS
    return bool(_COMMENT.match(line)) and not is_indented(path)


def edits_of(file: FileChange) -> Iterator[Edit]:
    """Changes of spacing alone are none, unless indentation has meaning."""
    for hunk in file.hunks():
        lines, start = list(_rediffed(_lines(hunk), is_indented(file.path))), 0
        function = defined_names(hunk.function.encode())
        for is_changed, run in groupby(lines, lambda line: line.sign != " "):
            end = start + len(group := list(run))
            if is_changed:
                before = _nearest(lines[at] for at in range(start - 1, -1, -1))[::-1]
                after = _nearest(islice(lines, end, None))
                yield Edit(file, before, group, after, function[-1] if function else b"")
            function += defined_names(b"\n".join(x.written for x in group if x.sign != "+"))
            start = end


def _lines(hunk: Hunk) -> Iterator[Line]:
    number = hunk.new_start
    for row in hunk.body.split(b"\n"):
        sign, written = row[:1].decode("latin-1"), row[1:]
        if sign != "\\" and (key := written.translate(None, SPACE)):
            yield Line(sign, key, written, number)
        number += sign in "+ "


def _rediffed(lines: Iterator[Line], keeps_indent: bool) -> Iterator[Line]:
    """A line that a run removes and adds again with other spacing becomes context."""
    for is_changed, group in groupby(lines, lambda line: line.sign != " "):
        run = list(group)
        old, new = ([line for line in run if line.sign == sign] for sign in "-+")
        if not is_changed or not old or not new or len(run) > _LONGEST_REDIFF:
            yield from run
            continue
        one, other = (
            [x.written[: -len(x.written.lstrip())] * keeps_indent + x.key for x in side]
            for side in (old, new)
        )
        if set(one).isdisjoint(other):
            yield from run
            continue
        for tag, i, j, k, m in SequenceMatcher(None, one, other, autojunk=False).get_opcodes():
            if tag == "equal":
                yield from (line._replace(sign=" ") for line in new[k:m])
            else:
                yield from (*old[i:j], *new[k:m])


def _nearest(outwards: Iterator[Line]) -> list[Line]:
    """The first few lines of the old file, and of the new."""
    found, old, new = [], 0, 0
    for line in islice(outwards, 200):
        old, new = old + (line.sign != "+"), new + (line.sign != "-")
        if (line.sign != "+" and old <= _CONTEXT) or (line.sign != "-" and new <= _CONTEXT):
            found.append(line)
        elif min(old, new) >= _CONTEXT:
            break
    return found
