"""A commit too large for one request: Jev scores every section, and the best are reviewed."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from commit_miner.engines.hosted.asking import Answered
from commit_miner.engines.hosted.payload import Payload, Subject, diff_of, without_trailers
from commit_miner.engines.hosted.pieces import Piece
from commit_miner.engines.jev.asking import Frame, Item, JevAsker
from commit_miner.engines.jev.questions import SUPPORT
from commit_miner.judge import JudgeError
from commit_miner.judge.encoding import size_of
from commit_miner.judge.gate import Priority
from commit_miner.review.records import Section

_MOST_SECTIONS_A_REQUEST = 48
_CANDIDATE_STATES = 4


class _Numbered(NamedTuple):
    number: int
    piece: Piece
    subject: Subject
    size: int


@dataclass
class ScoredSections:
    """A commit's sections with their scores. Only the best are held; the rest are cut again."""

    payload: Payload
    capacity: int
    scores: dict[int, Mapping[str, float]] = field(default_factory=dict)
    in_final: dict[int, Piece] = field(default_factory=dict)
    _best: list[_Numbered] = field(default_factory=list)

    @property
    def identity(self) -> object:
        """What the final review sees, in the form that the cache compares."""
        gist = without_trailers(self.payload.preview(self.capacity))
        return gist, len(self), diff_of(list(self.in_final.values()))

    def add(self, sections: Sequence[_Numbered], scores: Sequence[Mapping[str, float]]) -> None:
        self.scores |= {one.number: given for one, given in zip(sections, scores, strict=True)}
        self._best += sections
        self._best.sort(key=lambda one: (-max(self.scores[one.number].values()), one.number))
        # The section that crosses the limit stays, so that order of arrival never matters.
        starts = accumulate((one.size for one in self._best), initial=0)
        del self._best[sum(start <= _CANDIDATE_STATES * self.capacity for start in starts) :]

    def final(self, capacity: int) -> Subject | None:
        """The best sections that fit in `capacity` bytes, in the commit's order, if any does."""
        message, chosen = self.payload.preview(self.capacity), []
        room = capacity - size_of(without_trailers(message))
        for section in self._best:
            if section.size <= room:
                room -= section.size
                chosen.append(section)
        self.in_final = {one.number: one.piece for one in sorted(chosen)}
        if not chosen:
            return None
        return {
            "message": message,
            "coverage": f"The {len(chosen)} most telling of its {len(self.scores)} sections.",
            "diff": diff_of(list(self.in_final.values())),
        }

    def __iter__(self) -> Iterator[Section]:
        for number, piece in enumerate(self.payload.sections(self.capacity)):
            yield Section(piece.path, piece.text, self.scores[number], number in self.in_final)

    def __len__(self) -> int:
        return len(self.scores)

    def __contains__(self, section: object) -> bool:
        return any(section == own for own in self)


async def score_sections(asker: JevAsker, payload: Payload, capacity: int) -> ScoredSections:
    scored, preview = ScoredSections(payload, capacity), payload.preview(capacity)
    frame = Frame("section", preview, Priority.LATER)
    packs = _packs(payload.sections(capacity), capacity - size_of(preview))
    gist, errors = without_trailers(preview), list[JudgeError]()

    async def score_packs() -> None:
        while not errors and (pack := next(packs, None)):
            items = [Item.of(one.subject, SUPPORT, (gist, one.subject)) for one in pack]
            outcomes = await asker.ask_each(items, frame)
            errors.extend(one for one in outcomes if isinstance(one, JudgeError))
            if not errors:
                scored.add(pack, [one.answers for one in outcomes if isinstance(one, Answered)])
            await asyncio.sleep(0)  # Cached answers never wait, and other commits need turns.

    await asyncio.gather(*(score_packs() for _ in range(2 * asker.client.settings.workers)))
    if errors:
        raise errors[0]
    return scored


def _packs(pieces: Iterable[Piece], capacity: int) -> Iterator[list[_Numbered]]:
    pack, room = list[_Numbered](), capacity
    for number, piece in enumerate(pieces):
        subject = {"from": piece.title, "text": piece.sent_text}
        size = size_of(subject) + len('"section_00":,')
        if pack and (size > room or len(pack) == _MOST_SECTIONS_A_REQUEST):
            yield pack
            pack, room = [], capacity
        pack.append(_Numbered(number, piece, subject, size))
        room -= size
    if pack:
        yield pack
