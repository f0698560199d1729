"""Choosing what to show of a commit that is too large for its request."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from commit_miner.engines.hosted.payload import Payload, View, diff_of, pieces_of
from commit_miner.engines.hosted.pieces import Piece
from commit_miner.history import FileChange
from commit_miner.judge.encoding import size_of

Relevance = Callable[[str], float]
_Placed = tuple[tuple[int, int], Piece]

_SMALLEST_PIECE = 500
_FILES_SEARCHED, _BYTES_SEARCHED = 8, 200_000


def excerpt(payload: Payload, capacity: int, relevance: Relevance | None = None) -> View:
    """Everything, if it fits in about `capacity` bytes.

    Otherwise the pieces with the highest `relevance`, or without it a little of many files in turn.
    """
    if whole := payload.whole(capacity):
        return whole
    subject = {"message": payload.message[: capacity // 5], "note": "Only part of it is shown."}
    size = max(_SMALLEST_PIECE, capacity // 12)
    room, chosen = capacity - size_of(subject), list[_Placed]()
    for placed in _best(payload, size, relevance) if relevance else _in_turn(payload, size):
        room -= size_of([placed[1].title, placed[1].sent_text])
        if room < 0 and chosen:
            break
        chosen.append(placed)
    shown = [piece for _, piece in sorted(chosen)]
    return View(subject | {"diff": diff_of(shown)}, shown, is_whole=False)


def _in_turn(payload: Payload, size: int) -> Iterator[_Placed]:
    # Fixes are mostly small edits to files that were there before.
    files = sorted(payload.code, key=lambda f: (f.change in ("added", "deleted"), len(f.patch)))
    lockfiles = (piece._replace(text=piece.text[:size]) for piece in payload.lockfiles)
    turns = deque(_placed([*(pieces_of(file, size) for file in files), lockfiles]))
    while turns:
        if placed := next(turns[0], None):
            yield placed
            turns.rotate(-1)
        else:
            turns.popleft()


def _best(payload: Payload, size: int, relevance: Relevance) -> list[_Placed]:
    def of_file(file: FileChange) -> float:
        return relevance(f"{file.path}\n{file.patch.decode(errors='replace')}")

    starts = (replace(file, patch=_start(file.patch)) for file in payload.code)
    files = sorted(starts, key=of_file, reverse=True)[:_FILES_SEARCHED]
    pieces = (placed for own in _placed(pieces_of(f, size) for f in files) for placed in own)
    return sorted(pieces, key=lambda placed: -relevance(f"{placed[1].path}\n{placed[1].text}"))


def _start(patch: bytes) -> bytes:
    return patch[: patch.rfind(b"\n", 0, _BYTES_SEARCHED) + 1]


def _placed(files: Iterable[Iterable[Piece]]) -> Iterator[Iterator[_Placed]]:
    """Each file's pieces, with keys that sort them back into order."""

    def numbered(number: int, pieces: Iterable[Piece]) -> Iterator[_Placed]:
        return (((number, place), piece) for place, piece in enumerate(pieces))

    return (numbered(number, pieces) for number, pieces in enumerate(files))
