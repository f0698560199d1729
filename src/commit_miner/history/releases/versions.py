"""Versions as tags, registries and advisories spell them, in one order."""

import re
from enum import IntEnum
from typing import NamedTuple

LONGEST = 200
NUMBERS = r"\d+(?:\.\d+)+|\d+(?:_\d+)+|\d+(?:[_-]\d+)+"

_VERSION = re.compile(rf"(?:v\.? ?)?({NUMBERS}|\d+)([\w.+~@-]*)", re.ASCII)
_TOKEN = re.compile(r"\d+|[a-z]+")
_DATE = re.compile(r"((?:19|20)\d\d)([01]\d)([0-3]\d)")
_EPOCH = re.compile(r"^\d+[:!]")
_PACKAGING = re.compile(r"[+~.-](?:dfsg|ds|repack|orig|nmu|deb|ubuntu).*|-r?\d[\w.+~]*$")
_GO_PSEUDO = re.compile(r"v?\d+\.\d+\.\d+-(?:[\w.]+\.)?\d{14}-([0-9a-f]{12})(?:\+incompatible)?")


class Stage(IntEnum):
    DEV = 0
    ALPHA = 1
    BETA = 2
    PREVIEW = 3
    CANDIDATE = 4
    FINAL = 5
    LATER = 6
    """A revision, letter, patch level or other suffix: `7.1.0-30`, `1.0.2a`, `7.7p1`."""


_STAGES = {
    word: stage
    for stage, words in {
        Stage.DEV: "dev devel development snapshot nightly canary next test experimental insiders",
        Stage.ALPHA: "alpha ea",
        Stage.BETA: "beta milestone",
        Stage.PREVIEW: "pre preview prerelease pr",
        Stage.CANDIDATE: "rc cr vote",
    }.items()
    for word in words.split()
}
_SHORT_STAGES = {"a": Stage.ALPHA, "b": Stage.BETA, "m": Stage.BETA, "c": Stage.CANDIDATE}
_SILENT = frozenset(("final", "release", "ga", "stable", "rtm", "incompatible", "incubating"))
_SYNONYMS = {"patch": "p", "pl": "p"}


class Version(NamedTuple):
    """Two spellings of one version are equal, and an earlier version is less."""

    numbers: tuple[int, ...]
    """Without trailing zeros, so that 1.2 is 1.2.0."""
    stage: Stage = Stage.FINAL
    suffix: tuple[tuple[str, int], ...] = ()
    """What follows the numbers and the stage: each word as `(word, 0)`, number as `("", n)`."""

    @property
    def is_prerelease(self) -> bool:
        return self.stage < Stage.FINAL


def parse_version(text: str) -> Version | None:
    """Read `1.2.3`, `v1.2.3-rc.1`, `1.10a2`, `0.9.8zb`, `7.1.0-30` and the like; else None."""
    match = len(text) <= LONGEST and _VERSION.fullmatch(_EPOCH.sub("", text.strip().lower()))
    if not match:
        return None
    date = _DATE.fullmatch(match[1])
    numbers = list(map(int, date.groups() if date else re.split("[._-]", match[1])))
    while numbers and not numbers[-1]:
        numbers.pop()
    tokens = [_SYNONYMS.get(t, t) for t in _TOKEN.findall(match[2]) if t not in _SILENT]
    stage = Stage.LATER if tokens else Stage.FINAL
    # A letter without a number counts onwards, as in OpenSSL's `1.0.2a`.
    if tokens[1:] and tokens[0] in _SHORT_STAGES and tokens[1].isdigit():
        stage = _SHORT_STAGES[tokens.pop(0)]
    elif word := next((token for token in tokens if token in _STAGES), None):
        stage = _STAGES[word]
        tokens.remove(word)
    suffix = tuple(("", int(token)) if token.isdigit() else (token, 0) for token in tokens)
    return Version(tuple(numbers), stage, suffix)


def upstream_version(text: str) -> str:
    """A distribution's version without its epoch and packaging: 8.4p1 for `1:8.4p1-5+deb11u1`."""
    text = _EPOCH.sub("", text.strip()[:LONGEST]).rpartition("+really")[2]
    return _PACKAGING.sub("", text)


def pseudo_commit(text: str) -> str | None:
    """The abbreviated commit id in a Go pseudo-version such as `v0.0.0-20210101120000-0123…`."""
    match = _GO_PSEUDO.fullmatch(text.strip()[:LONGEST])
    return match[1] if match else None
