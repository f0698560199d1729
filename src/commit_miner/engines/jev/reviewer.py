"""From a payload to a review: a first look, and a second if it may be a security fix."""

import asyncio
from collections.abc import Collection, Generator, Mapping, Sequence
from typing import NamedTuple

from commit_miner.engines.hosted.asking import Answered
from commit_miner.engines.hosted.payload import Payload, Subject, View
from commit_miner.engines.hosted.pieces import Piece
from commit_miner.engines.interface import Job
from commit_miner.engines.jev.asking import Item, JevAsker
from commit_miner.engines.jev.questions import CLEAN_MERGE, FIRST_LOOK, SECOND_LOOK
from commit_miner.engines.jev.reading import for_second_look, read_groups
from commit_miner.engines.jev.sections import ScoredSections, score_sections
from commit_miner.judge import JudgeError
from commit_miner.judge.encoding import size_of
from commit_miner.judge.jev.request import DENSE_BYTES_PER_TOKEN
from commit_miner.judge.jev.settings import JevSettings
from commit_miner.review.records import Review, Scorer, Section
from commit_miner.review.taxonomy import CATEGORIES, CWES, SECURITY_IDS

CUTOFFS = dict.fromkeys(CATEGORIES, 0.65)

# Fixed, so that a threshold never changes what is asked.
_SECOND_LOOK_FROM = 0.5
_FRAMING_BYTES = 700
_SMALLEST_CAPACITY = 1500


class Look(NamedTuple):
    """What Jev was shown of a commit, and what it answered."""

    answered: Answered
    subject: Subject
    shown: View | ScoredSections


def capacity_of(settings: JevSettings) -> int:
    """How many bytes of a commit go in one state. A third of a request is kept for questions."""
    tokens = min(settings.state_tokens, settings.request_tokens * 2 // 3)
    return int(tokens * DENSE_BYTES_PER_TOKEN) - _FRAMING_BYTES


class JevReviewer:
    def __init__(self, job: Job, asker: JevAsker) -> None:
        self._job = job
        self.asker = asker
        self._scorers: dict[str, Scorer] = {}
        self.capacity = capacity_of(asker.client.settings)

    def groups(self) -> Generator[list[Payload], None, None]:
        return read_groups(self._job, self.capacity)

    async def review(self, payloads: Sequence[Payload]) -> list[Review]:
        """Review commits whose first looks share a request. If the run stops, some get none."""
        wholes = [payload.whole(self.capacity) for payload in payloads]
        items = [_item(one, whole) for one, whole in zip(payloads, wholes, strict=True) if whole]
        outcomes = iter(await self.asker.ask_each(items))
        reviews = await asyncio.gather(
            *(
                self._finish(payload, whole, next(outcomes) if whole else None)
                for payload, whole in zip(payloads, wholes, strict=True)
            )
        )
        return [review for review in reviews if review]

    async def conclude(self, payload: Payload, first: Look) -> Look:
        """The first look, corrected by a second if it may be a security fix."""
        scores = first.answered.answers
        suspicion = max(p for id_, p in scores.items() if id_ in SECURITY_IDS)
        if suspicion < _SECOND_LOOK_FROM or payload.is_clean_merge:
            return first
        second = await self._second_look(payload, first)
        merged = {**scores, **second.answered.answers}
        return second._replace(answered=Answered(second.answered.model, merged))

    async def _finish(
        self, payload: Payload, whole: View | None, outcome: Answered | JudgeError | None
    ) -> Review | None:
        try:
            if whole and isinstance(outcome, Answered):
                first = Look(outcome, whole.subject, whole)
            elif isinstance(outcome, JudgeError) and outcome.kind != "too_large":
                raise outcome
            else:
                capacity = min(self.capacity, size_of(whole.subject) * 2 // 3) if whole else None
                first = await self._look_in_sections(payload, capacity or self.capacity)
            return self._reviewed(payload, await self.conclude(payload, first))
        except JudgeError as error:
            return None if self.asker.has_stopped_the_run(error) else payload.failed(error)

    async def _look_in_sections(self, payload: Payload, capacity: int) -> Look:
        """Token counts are estimates, so whatever Jev finds too large is made smaller."""
        try:
            scored, room = await score_sections(self.asker, payload, capacity), capacity
            while subject := scored.final(room):
                try:
                    item = Item.of(subject, FIRST_LOOK, scored.identity)
                    return Look(await self.asker.ask(item), subject, scored)
                except JudgeError as error:
                    if error.kind != "too_large":
                        raise
                    room = size_of(subject) // 2
            raise JudgeError("too_large", "No part of it fits in a request", "Check the limits.")
        except JudgeError as error:
            if error.kind != "too_large" or capacity <= _SMALLEST_CAPACITY:
                raise
        return await self._look_in_sections(payload, max(_SMALLEST_CAPACITY, capacity // 4))

    async def _second_look(self, payload: Payload, first: Look) -> Look:
        identity = first.shown.identity
        if isinstance(first.shown, View):
            wider = await asyncio.to_thread(for_second_look, self._job, payload, self.capacity)
            if wider is not payload and (whole := wider.whole(self.capacity)):
                try:
                    item = Item.of(whole.subject, SECOND_LOOK, identity)
                    return Look(await self.asker.ask(item), whole.subject, whole)
                except JudgeError as error:
                    # The added context is at fault, since the first look got through.
                    if error.kind not in ("too_large", "content_blocked"):
                        raise
        answered = await self.asker.ask(Item.of(first.subject, SECOND_LOOK, identity))
        return first._replace(answered=answered)

    def _reviewed(self, payload: Payload, look: Look) -> Review:
        model, scores = look.answered
        if model not in self._scorers:
            self._scorers[model] = Scorer("jev", model, CUTOFFS).at(self._job.threshold)
        evidence: Collection[Section]
        if isinstance(look.shown, View):
            evidence = tuple(Section(piece.path, piece.text) for piece in look.shown.pieces)
            final: Collection[Piece] = look.shown.pieces
        else:
            evidence, final = look.shown, look.shown.in_final.values()
        is_whole = len(final) == len(evidence)
        in_final = sum(piece.changed for piece in final)
        return payload.review(
            scorer=self._scorers[model],
            probabilities=scores,
            cwe_ranking=_ranking(scores),
            coverage=payload.coverage(payload.lines_to_send, in_final, is_whole=is_whole),
            evidence=evidence,
        )


def _item(payload: Payload, whole: View) -> Item:
    question_set = CLEAN_MERGE if payload.is_clean_merge else FIRST_LOOK
    return Item.of(whole.subject, question_set, whole.identity)


def _ranking(scores: Mapping[str, float]) -> tuple[str, ...]:
    asked = sorted((cwe for cwe in CWES if cwe.id in scores), key=lambda cwe: -scores[cwe.id])
    return tuple(filter(None, (cwe.cwe for cwe in asked[:5])))
