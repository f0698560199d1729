"""Choosing the diffs that a report carries: all if they fit, else those likeliest to be read."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import orjson

from commit_miner.report.html.blocks import block
from commit_miner.review.evidence import Diff
from commit_miner.review.ranking import is_flagged, security_order
from commit_miner.review.records import Review, Section
from commit_miner.scanning.saved import SavedScan

_SMALLEST_LIMIT = 4_900_000
_LIMIT_PER_COMMIT = 500
_CHARACTERS_PER_COMMIT = 500_000
_BYTES_PER_BLOCK = 200_000
_MOST_UNFLAGGED = 1000
_COMMITS_PER_READ = 250


class Candidate(NamedTuple):
    is_unflagged: bool
    order: tuple[int, float]
    position: int
    review: Review


def size_limit(commits: int) -> int:
    """The size of file, in bytes, up to which diffs are added."""
    return max(_SMALLEST_LIMIT, _LIMIT_PER_COMMIT * commits)


def shortlist(
    earlier: Sequence[Candidate], reviews: Sequence[Review], start: int
) -> list[Candidate]:
    """All flagged commits so far, then the likeliest of the others. `start` numbers `reviews`."""
    found = [
        Candidate(not is_flagged(review), security_order(review), position, review)
        for position, review in enumerate(reviews, start)
        if review.files or review.status != "complete"
    ]
    ordered = sorted([*earlier, *found])
    return ordered[: _MOST_UNFLAGGED + bisect(ordered, False, key=lambda c: c.is_unflagged)]


def blocks(scan: SavedScan, wanted: Sequence[Candidate], room: int) -> Iterator[str]:
    """Blocks of diffs that together take at most `room` bytes."""
    for group in _groups(_read(scan, wanted)):
        text = block("diffs", b"{%s}" % b",".join(group.values()), group)
        if (room := room - len(text)) < 0:
            return
        yield text


def _read(scan: SavedScan, ordered: Sequence[Candidate]) -> Iterator[tuple[int, Diff]]:
    for start in range(0, len(ordered), _COMMITS_PER_READ):
        part = ordered[start : start + _COMMITS_PER_READ]
        # In history order Git reuses what it has unpacked, and each source is opened once.
        asked = sorted(part, key=lambda c: (c.review.source, c.position))
        read = zip(asked, scan.diffs(candidate.review for candidate in asked), strict=True)
        diffs = {candidate.position: diff for candidate, diff in read}
        yield from ((candidate.position, diffs[candidate.position]) for candidate in part)


def _groups(diffs: Iterable[tuple[int, Diff]]) -> Iterator[dict[int, bytes]]:
    """Members of a JSON object, by position."""
    group, size = dict[int, bytes](), 0
    for position, diff in diffs:
        kept = _trimmed(diff.sections)
        data = {
            "sections": kept,
            "omitted": len(diff.sections) - len(kept),
            "remarks": diff.remarks,
            "isWhole": diff.is_whole,
        }
        group[position] = b'"%d":%s' % (position, orjson.dumps(data, default=dict))
        if (size := size + len(group[position])) >= _BYTES_PER_BLOCK:
            yield group
            group, size = {}, 0
    if group:
        yield group


def _trimmed(sections: list[Section]) -> list[Section]:
    """One huge commit must not crowd out the others: keep its best sections that fit."""
    if sum(len(section.text) for section in sections) <= _CHARACTERS_PER_COMMIT:
        return sections
    room, kept = _CHARACTERS_PER_COMMIT, set()
    for section in sorted(sections, key=lambda s: -max(s.scores.values(), default=0)):
        if len(section.text) <= room:
            room -= len(section.text)
            kept.add(id(section))
    return [section for section in sections if id(section) in kept]
