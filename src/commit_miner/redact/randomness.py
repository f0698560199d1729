"""Credentials with no name and no known shape: long runs of characters that spell nothing."""

import string
from collections.abc import Iterator

from commit_miner.redact.search import Span, compiled

_SHORTEST = 20
_ALPHABET = (string.ascii_letters + string.digits + "+/_-").encode()
_RUNS = bytes(ord("x" if byte in _ALPHABET else " ") for byte in range(256))
_LONG_RUN = b"x" * _SHORTEST

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_WORD = r"(?i)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{5}|[aeiou]{4}|q[^ul]|j[^aeious]))[a-z]{4,24}"
_PLAIN_PART = r"[a-z]{0,20}\d{0,2}|[A-Z]{2,12}|(?:[A-Z]?[a-z]{3,12}){1,4}"
# Digests, embedded files, public keys and mail ids are random too, but public.
_PUBLIC_BEFORE = r"""(?ix) (?: \b (?: h1 | sha\d{1,3} | md5 | hash | checksum | digest | integrity )
    [-:="' ]{1,5} | base64, | ssh-\w{3,7}[ ] | message-id:[ ]\S* | /lore\. [\w./=+-]* ) $"""
_HEX = r"(?:0x|[Igx])?[\da-fA-F_/+-]+"
_PREFIXED_HEX = r"""(?x) (?! \w{0,12} (?: sha | md5 | hash | commit | rev | test | id_ ) )
    (?: [a-z]{2,12} _ (?: [a-z\d]{1,8} _ ){0,2} | key- | dapi | SK ) [\da-f]{32,}"""
_CONTEXT = 120


def find(plain: bytes) -> Iterator[Span]:
    runs, end = plain.translate(_RUNS) + b" ", 0
    while (start := runs.find(_LONG_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        before = plain[start - 1 : start]
        # A diff's sign is no part of it, nor is the letter of an escape such as `\n`.
        start += before == b"\\" or (before in (b"", b"\n") and plain[start] in b"+-")
        run = plain[start:end].decode()
        is_call = plain[end : end + 1] == b"("
        if not is_call and compiled(r"\d|[A-Z][a-z]?[A-Z][a-z]").search(run):
            for left, right in _random_parts(run):
                context = plain[max(0, start + left - _CONTEXT) : start + left].decode()
                if not compiled(_PUBLIC_BEFORE).search(context):
                    yield from _with_tail(plain, start + left, start + right)


def is_random(text: str) -> bool:
    """Whether it changes often between cases and digits, and little of it is words."""
    pieces = compiled(_PIECE).findall(text[:200])
    # Random letters change case more often than abbreviations in a name do.
    if len(pieces) < (0.36 * len(text[:200]) if text.isalpha() else 5 + len(text[:200]) // 12):
        return False
    return not is_wordy(text, 0.4)


def is_wordy(text: str, share: float) -> bool:
    """Whether words that can be pronounced make up at least this share of it."""
    words = filter(compiled(_WORD).fullmatch, compiled(_PIECE).findall(text[:200]))
    return sum(map(len, words)) >= share * len(text[:200])


def _random_parts(run: str) -> Iterator[Span]:
    """The run without the plain words at its ends, or else its random parts on their own."""
    if run.startswith(("sha1-", "sha256-", "sha384-", "sha512-", "_ZN", "0x")):
        return
    parts = list(compiled(r"[^\W_]+").finditer(run))
    odd = [part for part in parts if not compiled(_PLAIN_PART).fullmatch(part[0])]
    if not any(len(part[0]) >= 12 for part in odd):
        return
    start, end = odd[0].start(), odd[-1].end()
    if _is_token(run[start:end]):
        # Base64 has short plain parts by chance, which would be left at its ends.
        yield (
            start if start > 3 or run.startswith("//") else 0,
            len(run) if len(run) - end < 5 else end,
        )
    else:
        yield from (part.span() for part in odd if _is_token(part[0]))
        for part in compiled(r"[^/]+").finditer(run):
            if compiled(_PREFIXED_HEX).fullmatch(part[0]):
                yield part.span()


def _is_token(text: str) -> bool:
    if len(text) < _SHORTEST:
        return False
    # Hex is far more often a commit or a digest, so only a name or a prefix makes it a secret.
    rest = compiled(r"[\da-f]{20,}|[\dA-F]{20,}").sub("", text)
    is_mostly_letters = sum(map(str.isalpha, rest)) > 0.55 * len(rest)
    if len(rest) < _SHORTEST or not is_mostly_letters or compiled(_HEX).fullmatch(text):
        return False
    return is_random(rest)


def _with_tail(plain: bytes, start: int, end: int) -> Iterator[Span]:
    """With its padding, and the short last line that follows a full line of a key."""
    tail = compiled(rb"(?m)(=*)(?:\r?\n[-+]? *([A-Za-z\d+/]{2,}=*)\r?$)?").match(plain, end)
    assert tail
    yield start, tail.end(1) if len(tail[1]) <= 2 else end
    if end - start >= 60 and tail[2] and not tail[2].islower():
        yield tail.span(2)
