"""Choosing the diffs that a report carries: all if they fit, else those likeliest to be read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import orjson

from commit_miner.report.html.blocks import block
from commit_miner.review.records import Review, Section
from commit_miner.scanning.saved import SavedScan

_SMALLEST_LIMIT = 4_900_000
_LIMIT_PER_COMMIT = 500
_CHARACTERS_PER_COMMIT = 500_000
_BYTES_PER_BLOCK = 200_000
_MOST_FROM_REPOSITORY = 1000
_COMMITS_PER_READ = 250


class Candidate(NamedTuple):
    position: int
    sha: str
    source: str
    risk: float

    @property
    def review(self) -> Review:
        """Enough of it to look the diff up."""
        return Review(self.sha, source=self.source)


def size_limit(commits: int) -> int:
    """The size of file, in bytes, up to which diffs are added."""
    return max(_SMALLEST_LIMIT, _LIMIT_PER_COMMIT * commits)


def candidates(reviews: Sequence[Review], start: int) -> list[Candidate]:
    return [
        Candidate(position, r.sha, r.source, r.probabilities.get("security_fix", -1))
        for position, r in enumerate(reviews, start)
        if r.files or not r.is_reviewed
    ]


def blocks(scan: SavedScan, wanted: Sequence[Candidate], room: int) -> Iterator[str]:
    """Blocks of diffs that together take at most `room` bytes, likely security fixes first."""
    ranks = {review.sha: rank for rank, review in enumerate(scan.security_fixes())}
    ordered = sorted(wanted, key=lambda c: (ranks.get(c.sha, len(ranks)), -c.risk))
    for group in _groups(_read(scan, ordered)):
        text = block("diffs", b"{%s}" % b",".join(group.values()), group)
        if (room := room - len(text)) < 0:
            return
        yield text


def _read(scan: SavedScan, ordered: Sequence[Candidate]) -> Iterator[tuple[int, list[Section]]]:
    """Saved evidence is cheap to read. Asking Git is not, so that has a limit of its own."""
    allowance = _MOST_FROM_REPOSITORY
    for start in range(0, len(ordered), _COMMITS_PER_READ):
        unsaved = []
        for candidate in ordered[start : start + _COMMITS_PER_READ]:
            if (saved := scan.saved_evidence(candidate.review)) is None:
                unsaved.append(candidate)
            else:
                yield candidate.position, saved
        # In history order Git reuses what it has unpacked, and each source is opened once.
        asked = sorted(unsaved[:allowance], key=lambda c: (c.source, c.position))
        allowance -= len(asked)
        for candidate, diff in zip(asked, scan.diffs(c.review for c in asked), strict=True):
            if diff is not None:
                yield candidate.position, diff


def _groups(diffs: Iterable[tuple[int, list[Section]]]) -> Iterator[dict[int, bytes]]:
    """Members of a JSON object, by position."""
    group, size = dict[int, bytes](), 0
    for position, sections in diffs:
        kept = _trimmed(sections)
        diff = {"sections": kept, "omitted": len(sections) - len(kept)}
        group[position] = b'"%d":%s' % (position, orjson.dumps(diff, default=dict))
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
