"""A set of files, from wherever they come, and searching it by content."""

import re
from abc import ABC, abstractmethod
from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from heapq import nlargest
from posixpath import basename, splitext

from commit_miner.history.presence.index import LineIndex
from commit_miner.history.presence.text import Text
from commit_miner.history.roles import Role, role_of

_LINES_CACHED = 150_000
_MOST_CANDIDATES = 6
_MOST_NAMESAKES = 20
_LANGUAGES = {
    suffix: suffixes[0]
    for suffixes in map(
        str.split,
        (
            ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .inc .inl .ipp .tcc .m .mm .y .l .xs",
            ".js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte",
            ".py .pyi .pyx",
            ".java .kt .groovy .scala",
            ".php .phtml",
            ".pl .pm",
            ".yml .yaml",
        ),
    )
    for suffix in suffixes
}


class Blobs(ABC):
    """File contents by Git object id. Trees that share one share its caches."""

    def __init__(self) -> None:
        self._kept, self._passing = _Texts(_LINES_CACHED), _Texts(_LINES_CACHED // 5)
        self.indexes: defaultdict[str, LineIndex] = defaultdict(LineIndex)
        """One for each language."""

    @abstractmethod
    def read(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each id with its content, leaving out those that are absent or too large."""

    def content(self, blob: str) -> bytes | None:
        return dict(self.read([blob])).get(blob)

    def text(self, blob: str, *, is_passing: bool = False) -> Text | None:
        """A text that `is_passing` is wanted briefly, and pushes out none of the others."""
        if text := self._kept.get(blob) or self._passing.get(blob):
            return text
        if (content := self.content(blob)) is None:
            return None
        return (self._passing if is_passing else self._kept).add(blob, Text(content))


class _Texts:
    """The texts last used, up to a number of lines."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._texts: OrderedDict[str, Text] = OrderedDict()

    def get(self, blob: str) -> Text | None:
        if blob in self._texts:
            self._texts.move_to_end(blob)
        return self._texts.get(blob)

    def add(self, blob: str, text: Text) -> Text:
        while self._room < 0:
            self._room += len(self._texts.popitem(last=False)[1].lines)
        self._texts[blob] = text
        self._room -= len(text.lines)
        return text


class Tree:
    """The regular files of a commit, a folder or a tarball."""

    def __init__(self, blobs: Blobs, files: Mapping[str, str], *, is_passing: bool = False) -> None:
        self._is_passing = is_passing
        self.blobs = blobs
        self.files = files
        """The object id of each path."""
        self._holders: dict[str, dict[str, list[str]]] = {}

    def text(self, path: str) -> Text | None:
        """None if there is no such file, or it is too large or cannot be read."""
        blob = self.files.get(path)
        return self.blobs.text(blob, is_passing=self._is_passing) if blob else None

    def namesakes(self, path: str) -> list[str]:
        """The files whose paths end most like this one. None, if too many are equally like it."""
        parts = path.split("/")
        for start in range(len(parts)):
            if found := self._by_ending.get("/".join(parts[start:][-4:])):
                return sorted(found) if len(found) <= _MOST_NAMESAKES else []
        return []

    def search(self, keys: Collection[bytes], like: str) -> list[tuple[str, int]]:
        """The files that hold most of these lines or function names, with how many each holds.

        Every file in the language of the path `like` is searched, but tests only for a test.
        """
        holders, hits = self._count(keys, like)
        name, is_test = basename(like), role_of(like) is Role.TEST
        found = (
            (hits[blob], basename(path) == name, path)
            for blob in nlargest(4 * _MOST_CANDIDATES, hits, key=lambda b: (hits[b], b))
            for path in sorted(holders[blob])[:_MOST_CANDIDATES]
            if is_test or role_of(path) is not Role.TEST
        )
        return [(path, held) for held, _, path in nlargest(_MOST_CANDIDATES, found)]

    def unsearched(self, like: str) -> list[str]:
        """The files in the language of the path `like` that a search cannot read."""
        holders, language = self._count((), like)[0], language_of(like)
        blobs = filter(holders.__contains__, self.blobs.indexes[language].unread)
        return sorted(p for blob in blobs for p in holders[blob] if language_of(p) == language)

    def _count(
        self, keys: Collection[bytes], like: str
    ) -> tuple[dict[str, list[str]], dict[str, int]]:
        language = language_of(like)
        index = self.blobs.indexes[language]
        if language not in self._holders:
            holders = self._holders[language] = {}
            for path, blob in self.files.items():
                if language_of(path) in (language, ""):
                    holders.setdefault(blob, []).append(path)
            index.add(holders, self.blobs.read)
        holders = self._holders[language]
        return holders, {blob: held for blob, held in index.holders(keys) if blob in holders}

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.files:
            parts = path.split("/")[-4:]
            for start in range(len(parts)):
                found.setdefault("/".join(parts[start:]), []).append(path)
        return found


@lru_cache(maxsize=1 << 16)
def language_of(path: str) -> str:
    """One suffix for all the kinds of file that code moves between. Empty if it has none."""
    suffix = splitext(re.sub(r"\.in$", "", path))[1].lower()
    return _LANGUAGES.get(suffix, suffix)
