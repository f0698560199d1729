"""The earlier upstream commits that a commit may need before it applies and builds."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from posixpath import basename

from commit_miner.history import Commit, FileChange
from commit_miner.history.code import SPACE, main_files
from commit_miner.history.presence.text import defined_names
from commit_miner.history.presence.trees import language_of
from commit_miner.trace.missing.hunks import hunks_of

_ADDED = re.compile(rb"\n\+(.*)")
_PROSE = re.compile(
    rb'/\*.*?(?:\*/|\Z)|//[^\n]*|^\s*(?:\* |# )[^\n]*|"(?:\\.|[^"\n])*"', re.S | re.M
)
_NAME = re.compile(rb"[A-Za-z_]\w{2,}")
_MEMBER = re.compile(rb"(?:->|\.)([A-Za-z_]\w{2,})")
_INCLUDED = re.compile(rb'^#\s*include\s*"(?:[^"]*/)?([^"]+)"', re.M)
_FIELD = re.compile(rb"^[ \t]+(?!return)(?:\w+[ *]+){1,4}(\w{3,});", re.M)
_DECLARED = re.compile(
    rb"""^[ \t]*(?: \#\s*define\s+ | (?:class|struct|enum|type|trait|interface)\s+ | \}\s*
           | (?!return|goto|else|case|throw)(?:[\w:<>]+[ \t*&]+){1,6} (?=\w+\s*[;=\[,)])
           | (?=\w+\s*:= | [A-Z_0-9]+\s*(?:=|,|$)) ) ([A-Za-z_]\w{2,})""",
    re.M | re.X,
)
_HEADERS = {
    b"stdint.h": rb"SIZE_MAX|PTRDIFF_MAX|U?INT\d+_M(?:AX|IN)|u?int(?:\d+|ptr)_t",
    b"limits.h": rb"U?(?:INT|LONG|SHRT|CHAR)_M(?:AX|IN)",
    b"assert.h": rb"assert",
    b"stdbool.h": rb"bool",
}
_INCLUDE = re.compile(rb"^#\s*include\s*<[^\r\n]*(\r?\n)", re.M)
_IF, _ENDIF = re.compile(rb"^#\s*if", re.M), re.compile(rb"^#\s*endif", re.M)
_SHORTEST_LINE = 6


class Prerequisites:
    def __init__(self, commits: Iterable[Commit]) -> None:
        """`commits` are those that the copy has not taken, oldest first."""
        self._order: dict[str, int] = {}
        self._writers = defaultdict[int, list[str]](list)
        self._declarers = defaultdict[bytes, list[tuple[str, str]]](list)
        for commit in commits:
            self._order[commit.sha] = len(self._order)
            for file in main_files(commit):
                self._learn(commit.sha, file)

    def writers(self, sha: str, hunk: FileChange, content: bytes | None) -> list[str]:
        """Oldest first, those that last changed the lines that a hunk does not find."""
        path = hunk.old_path or hunk.path
        if content is None:
            return self._last(sha, [hash(path)])
        lines = [line for one in hunks_of(hunk) for line in _lines(one.narrowed().old)]
        there = set(_lines(content))
        # If every line is there, then one was removed between them, or they were moved.
        wanted = [line for line in lines if line not in there]
        keys = [hash((path, line)) for line in wanted] or [hash((path, b"", x)) for x in lines]
        return self._last(sha, keys)

    def declarers(
        self, sha: str, file: FileChange, content: bytes, is_known: Callable[[bytes], bool]
    ) -> Iterator[tuple[str, bytes]]:
        """Those that declare a name which the file's new lines use and the copy does not have."""
        for name in sorted(names_in(_added(file)) - names_in(content)):
            earlier = [one for one in self._declarers.get(name, ()) if self._precedes(one[0], sha)]
            in_file = [other for other, path in earlier if path == file.path]
            if name in _declared(_added(file)) or not earlier:
                continue
            if not is_known(name):
                yield (in_file or [earlier[0][0]])[0], name
            included = basename(earlier[0][1]).encode()
            for other, path in self._declarers.get(included, ()) if not in_file else ():
                if path == file.path and self._precedes(other, sha) and included not in content:
                    yield other, name

    def _learn(self, sha: str, file: FileChange) -> None:
        keys = {hash(file.path)} if file.change in ("added", "renamed") else set()
        added = _added(file)
        keys.update(hash((file.path, line)) for line in _lines(added))
        for hunk in hunks_of(file) if file.change != "added" else ():
            keys.update(hash((file.path, b"", line)) for line in _lines(hunk.narrowed().new))
        for key in keys:
            self._writers[key].append(sha)
        for name in _declared(added):
            self._declarers[name].append((sha, file.path))

    def _last(self, sha: str, keys: Iterable[int]) -> list[str]:
        earlier = (
            [s for s in self._writers.get(key, ()) if self._precedes(s, sha)] for key in keys
        )
        return sorted({shas[-1] for shas in earlier if shas}, key=self._order.__getitem__)

    def _precedes(self, one: str, other: str) -> bool:
        return self._order[one] < self._order.get(other, -1)


def with_headers(path: str, before: bytes, after: bytes, copied: Container[bytes]) -> bytes:
    """A C file with the standard headers for the names that it has begun to use.

    Upstream's file often gets them through some other header, by an unrelated commit. `copied`
    holds the copy's names: if `bool` is among them, the project may define it.
    """
    if language_of(path) != ".c" or not (first := _INCLUDE.search(after)):
        return after
    new = {x for x in names_in(after) - names_in(before) if x != b"bool" or x not in copied}
    lacking = [
        b"#include <%b>%b" % (header, first[1])
        for header, names in _HEADERS.items()
        if any(map(re.compile(names).fullmatch, new)) and b"<%b>" % header not in after
    ]
    # An include under an `#if` other than a header's guard may not be reached.
    for match in _INCLUDE.finditer(after) if lacking else ():
        above = after[: match.start()]
        if len(_IF.findall(above)) - len(_ENDIF.findall(above)) <= path.endswith(".h"):
            return above + b"".join(lacking) + after[match.start() :]
    return after


@lru_cache(maxsize=8)
def names_in(code: bytes) -> set[bytes]:
    """The identifiers outside comments and strings. A member counts again with its `->`."""
    code = _PROSE.sub(b"", code)
    return {*_NAME.findall(code), *(b"->" + name for name in _MEMBER.findall(code))}


def _added(file: FileChange) -> bytes:
    return b"\n".join(_ADDED.findall(file.patch))


def _declared(code: bytes) -> set[bytes]:
    members = (b"->" + name for name in _FIELD.findall(code))
    return {*_DECLARED.findall(code), *defined_names(code), *members, *_INCLUDED.findall(code)}


def _lines(text: bytes) -> list[bytes]:
    return [x for x in text.translate(None, SPACE).split(b"\n") if len(x) >= _SHORTEST_LINE]
