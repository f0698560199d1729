"""What the model sees of a commit. Training and scanning both read commits through this."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from commit_miner.engines.embedded.tokens import (
    CODE,
    PROSE,
    Hashes,
    Indices,
    Tokenized,
    digest,
    pairs,
)
from commit_miner.history import Commit, Role

Floats = NDArray[np.float32]
_Number = TypeVar("_Number", bound=np.integer)

HASH_BITS = 28
_SLICE = 1 << 19
_NEWLINE = ord("\n")


class Field(IntEnum):
    """Where a word stands. A feature's id is its field followed by `HASH_BITS` of hash."""

    SUBJECT = 0
    MESSAGE = 1
    PATH = 2
    FUNCTION = 3
    """Git's guess at the function around a hunk of source."""
    ADDED = 4
    """Source holds the word more often than before, so moved code adds nothing."""
    REMOVED = 5
    EDITED = 6
    """On changed lines of source, as often before as after."""
    CONTEXT = 7
    TEST = 8
    DOCS = 9
    OTHER = 10


_FIELD_OF = {Role.SOURCE: Field.CONTEXT, Role.TEST: Field.TEST, Role.DOCS: Field.DOCS}
_FROM_CONTEXT = np.array(
    [Field.CONTEXT - field << HASH_BITS for field in (Field.REMOVED, Field.EDITED, Field.ADDED)],
    np.uint64,
)
_GROUP_OF = {Role.SOURCE: 0, Role.TEST: 1, Role.DOCS: 2}
_MEASURES = ("files", "added", "removed", "new_files", "deleted_files", "hunks")
SHAPE = (
    *(f"{role}_{what}" for role in ("source", "test", "docs", "other") for what in _MEASURES),
    *("renames", "subject_length", "message_length", "message_lines"),
)


class _Text(NamedTuple):
    owner: int
    field: Field
    data: bytes


def shapes(commits: Sequence[Commit]) -> Floats:
    """The logarithm of each count in `SHAPE`, a row for each commit."""
    rows = []
    for commit in commits:
        row = [0] * (len(SHAPE) - 3)
        for file in commit.files:
            at = _GROUP_OF.get(file.role, 3) * len(_MEASURES)
            row[at] += 1
            row[at + 1] += file.added
            row[at + 2] += file.removed
            row[at + 3] += file.change == "added"
            row[at + 4] += file.change == "deleted"
            row[at + 5] += file.patch.count(b"\n@@", 0, 12_000) + bool(file.patch)
            row[-1] += file.change == "renamed"
        rows.append([*row, len(commit.subject), len(commit.message), commit.message.count("\n")])
    return np.log1p(np.array(rows, np.float32).reshape(-1, len(SHAPE)))


def extract(commits: Sequence[Commit]) -> Iterator[Hashes]:
    """Yield arrays of keys: a commit's index in the high 32 bits, and a feature id in the low.

    Each array comes from a bounded amount of text. Keys may repeat, and come in any order.
    """
    prose, code, size = list[_Text](), list[_Text](), 0
    for owner, commit in enumerate(commits):
        own = 0
        for text in _texts(owner, commit):
            (prose if text.field <= Field.PATH else code).append(text)
            own += len(text.data)
            # Where a huge commit is cut depends on it alone, never on the rest of its batch.
            if own >= _SLICE:
                yield _keys(prose, code)
                prose, code, size, own = [], [], 0, 0
        size += own
        if size >= _SLICE:
            yield _keys(prose, code)
            prose, code, size = [], [], 0
    yield _keys(prose, code)


def _texts(owner: int, commit: Commit) -> Iterator[_Text]:
    paths = "\n".join(f"{file.path} {file.role} {file.change}" for file in commit.files)
    prose = {Field.SUBJECT: commit.subject, Field.MESSAGE: commit.message, Field.PATH: paths}
    for field, text in prose.items():
        data = text.encode(errors="replace")
        for start in range(0, len(data), _SLICE):
            yield _Text(owner, field, data[start : start + _SLICE])
    for file in commit.files:
        field, patch, sign = _FIELD_OF.get(file.role, Field.OTHER), file.patch, b""
        for start in range(0, len(patch), _SLICE):
            part = sign + patch[start : start + _SLICE]
            yield _Text(owner, field, part if part.endswith(b"\n") else part + b"\n")
            # A line that is cut in two keeps its sign.
            last = part.rfind(b"\n") + 1
            sign = part[last : last + 1]


def _join(texts: Sequence[_Text]) -> tuple[bytes, Indices, Hashes]:
    """One buffer with a line break before each text, where each starts, and its key's top bits."""
    sizes = np.array([0, *(len(text.data) + 1 for text in texts)])
    tops = np.array([text.owner << 4 | text.field for text in texts], np.uint64)
    joined = b"\n".join([b"", *(text.data for text in texts)])
    return joined, np.cumsum(sizes), tops << np.uint64(HASH_BITS)


def _keys(prose: Sequence[_Text], code: Sequence[_Text]) -> Hashes:
    return np.concatenate([_prose_keys(prose), _code_keys(code)])


def prose_features(tokens: Tokenized) -> tuple[Hashes, Hashes, Hashes]:
    """The hashes of each word, of its stem, and of its pair with the next word."""
    words, stems = tokens.words, ~tokens.stems(4)
    return (
        digest(words, HASH_BITS),
        digest(stems, HASH_BITS),
        digest(pairs(tokens.stems(5)), HASH_BITS),
    )


def _prose_keys(texts: Sequence[_Text]) -> Hashes:
    joined, offsets, tops = _join(texts)
    tokens = Tokenized.of(joined, PROSE)
    tops = np.repeat(tops, np.diff(np.searchsorted(tokens.starts, offsets)))
    words, stems, couples = prose_features(tokens)
    return np.concatenate([tops | words, tops | stems, (tops[1:] | couples)[tops[1:] == tops[:-1]]])


def _code_keys(texts: Sequence[_Text]) -> Hashes:
    if not texts:
        return np.empty(0, np.uint64)
    joined, offsets, tops = _join(texts)
    tokens = Tokenized.of(joined, CODE, has_signs=True)

    breaks = np.flatnonzero(tokens.words == _NEWLINE)
    line_starts = tokens.starts[breaks]
    signs = np.frombuffer(joined + b" ", np.uint8)[line_starts + 1]
    tops = np.repeat(tops, np.diff(np.searchsorted(line_starts, offsets)))
    is_source = _fields(tops) == Field.CONTEXT
    is_added, is_removed = signs == ord("+"), signs == ord("-")
    tops[is_source & (signs == ord("@"))] -= np.uint64(Field.CONTEXT - Field.FUNCTION << HASH_BITS)
    # Two low bits say whether the line was added or removed, so that one sort groups each word.
    marks = tops << np.uint64(2) | is_added.astype(np.uint64) | is_removed.astype(np.uint64) * 2

    lengths = np.diff(breaks, append=len(tokens.words))
    marks = np.repeat(marks, lengths)
    is_changed = np.repeat(is_added | is_removed, lengths)
    words = marks | digest(tokens.words, HASH_BITS) << np.uint64(2)
    couples = marks[:-1] | digest(pairs(tokens.words), HASH_BITS) << np.uint64(2)
    is_read = is_changed | np.repeat(is_source, lengths)
    return _net(np.concatenate([words[is_read], couples[is_changed[:-1]]]))


def _net(marked: Hashes) -> Hashes:
    """Give each word of source its field, by how often it was added and removed."""
    marked.sort()
    keys, marks = marked >> np.uint64(2), marked.astype(np.uint8) & 3
    lasts = np.flatnonzero(np.roll(starts_run(keys), -1))
    keys = keys.take(lasts)
    steps = (marks == 1).view(np.int8) - (marks == 2).view(np.int8)
    gain = np.diff(np.cumsum(steps, dtype=np.int32).take(lasts), prepend=np.int32(0))
    # Marks sort within a word, so its last one tells whether any line with it changed.
    is_edited = (marks.take(lasts) > 0) & (_fields(keys) == Field.CONTEXT)
    moved: Hashes = keys - _FROM_CONTEXT.take(np.sign(gain) + 1) * is_edited
    return moved


def _fields(keys: Hashes) -> NDArray[np.uint32]:
    return keys.astype(np.uint32) >> np.uint32(HASH_BITS)


def starts_run(values: NDArray[np.integer]) -> NDArray[np.bool]:
    """Whether each value differs from the one before it."""
    flags = np.ones(len(values), np.bool)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def distinct(keys: NDArray[_Number]) -> NDArray[_Number]:
    """Like `np.unique`, which is several times slower."""
    keys = np.sort(keys)
    return keys.compress(starts_run(keys))
