"""Cutting prose and code into comparable words."""

import re
from collections.abc import Set
from functools import lru_cache

_BREAKS = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
_NAME = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}")
_SMALL = re.compile(r"\b(?:\d\w*|[a-z]|not|and|or)\b|[<>=!]=|&&|\|\||[<>!+-]")
_ENDING = re.compile(r"(?<=\w{3})(?:(?:at)?(?:ions?|ings?|[eo]rs?|e[ds]?)|ie[ds]|l?y|(?<!s)s)$")
_FILLER = frozenset(
    """about after all also an and any are as at be been before but by can could do does for from
    has have if in into is it its may no not of on or other prior should so such than that the
    their then there these they this through to up use used using via was we were when where which
    will with would you""".split()  # noqa: SIM905
)


def names(text: str) -> set[str]:
    """Identifiers and numbers, as they are written."""
    return set(_NAME.findall(text))


def stems(text: str) -> set[str]:
    """Lower-case word roots, so that `parseHeaders` meets "header parsing"."""
    return set().union(*map(stems_of_name, names(text)))


def tokens(code: str) -> set[str]:
    """Stems, with the numbers, letters and operators that a small mistake lies in."""
    return stems(code).union(_SMALL.findall(code.replace("->", " ")))


@lru_cache(maxsize=1 << 16)
def stems_of_name(name: str) -> frozenset[str]:
    parts = [part.lower() for part in _PART.findall(name)]
    return frozenset(stem(part) for part in parts if part not in _FILLER)


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def likeness(one: Set[object], other: Set[object]) -> float:
    """Dice's coefficient: 1 for equal sets, 0 when they share nothing."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def words_in(text: bytes) -> set[bytes]:
    return set(text.translate(_BREAKS).split())


@lru_cache(maxsize=1 << 16)
def terms_of_word(word: bytes) -> frozenset[str]:
    """A term is a stem, or `=` and a whole word in lower case."""
    name = word[:80].decode(errors="replace")
    return stems_of_name(name) | {stem(name.lower()), f"={name.lower()}"}


class Spotter:
    """Finds a few terms in much text."""

    def __init__(self, terms: Set[str]) -> None:
        self._terms = terms
        self._seen: set[bytes] = set()
        self._hits: dict[bytes, frozenset[str]] = {}

    def __call__(self, text: bytes) -> frozenset[str]:
        return self.among(words_in(text))

    def among(self, words: set[bytes]) -> frozenset[str]:
        for word in words - self._seen:
            self._seen.add(word)
            if terms := terms_of_word(word) & self._terms:
                self._hits[word] = terms
        return frozenset().union(*map(self._hits.__getitem__, self._hits.keys() & words))
