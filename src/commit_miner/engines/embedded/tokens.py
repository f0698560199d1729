"""Cutting text into hashed words, a whole buffer at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

_SPACE, _LOWER, _UPPER, _DIGIT, _OPERATOR, _BRACKET, _NEWLINE = range(7)
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(8)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PAIR = np.uint64(0xC2B2AE3D27D4EB4F)
_WORD = 8


def _alphabet(operators: bytes, brackets: bytes) -> bytes:
    """A `bytes.translate` table from each byte to its kind."""
    table = bytearray(128) + bytearray([_LOWER] * 128)
    for kind, members in (
        (_LOWER, range(ord("a"), ord("z") + 1)),
        (_UPPER, range(ord("A"), ord("Z") + 1)),
        (_DIGIT, b"0123456789"),
        (_OPERATOR, operators),
        (_BRACKET, brackets),
        (_NEWLINE, b"\n"),
    ):
        for member in members:
            table[member] = kind
    return bytes(table)


PROSE = _alphabet(b"#:", b"")
CODE = _alphabet(b"!%&*+-/<=>?\\^|~.:#", b"()[]{}\"'`")


class Tokenized(NamedTuple):
    """`words` holds each token's first seven bytes, in lower case, as one number.

    So `sanitize` and `sanitizing` are one word. Identifiers are split at `_` and at capitals, a
    run of operators is one token, and so is each line break. Long numbers keep only their length.
    """

    starts: Indices
    ends: Indices
    words: Hashes

    @classmethod
    def of(cls, text: bytes, alphabet: bytes, *, has_signs: bool = False) -> "Tokenized":
        """`has_signs` leaves out the first byte of each line, as a patch needs."""
        padded = bytearray().join((b" ", text, b" " * _WORD))
        kinds = np.frombuffer(padded.translate(alphabet), np.uint8)
        lowered = np.frombuffer(padded, np.uint8) | (kinds == _UPPER).view(np.uint8) * 32
        if has_signs:
            signs = np.flatnonzero(kinds == _NEWLINE) + 1
            kinds[signs[kinds[signs] != _NEWLINE]] = _SPACE
        before, here = kinds[:-1], kinds[1:]
        is_edge = ((here != before) & ((here != _LOWER) | (before != _UPPER))) | (here >= _BRACKET)
        edges = np.flatnonzero(is_edge)
        kept = np.flatnonzero(here.take(edges[:-1]) != _SPACE)
        starts, ends = edges.take(kept), edges[1:].take(kept)
        sizes = np.minimum(ends - starts, _WORD - 1)
        # Overlapping eight-byte windows, one for each offset.
        windows = np.ndarray(len(text) + 1, "<u8", lowered, offset=1, strides=(1,))
        words = windows.take(starts) & _MASKS.take(sizes)
        numbers = np.flatnonzero((here.take(starts) == _DIGIT) & (sizes > 1))
        words[numbers] = sizes[numbers]
        return cls(starts, ends, words)

    def stems(self, size: int) -> Hashes:
        stems: Hashes = self.words & _MASKS[size]
        return stems


def pairs(words: Hashes) -> Hashes:
    """One number for each word and its successor."""
    first: Hashes = words[:-1] * _PAIR
    first ^= first >> np.uint64(29)
    first += words[1:]
    return first


def digest(words: Hashes, bits: int) -> Hashes:
    mixed: Hashes = words * _MIXER
    mixed >>= np.uint64(64 - bits)
    return mixed
