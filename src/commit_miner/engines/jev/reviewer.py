"""From a payload to a review: a first look, and a second if it may be a security fix."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from commit_miner.engines.interface import Job
from commit_miner.engines.jev.asking import Answered, Asker, Item
from commit_miner.engines.jev.payload import Payload, Subject, Whole
from commit_miner.engines.jev.pieces import Piece
from commit_miner.engines.jev.questions import CLEAN_MERGE, FIRST_LOOK, SECOND_LOOK
from commit_miner.engines.jev.reading import for_second_look
from commit_miner.engines.jev.sections import ScoredSections, score_sections
from commit_miner.judge import JudgeError
from commit_miner.judge.request import DENSE_BYTES_PER_TOKEN, size_of
from commit_miner.judge.settings import Settings
from commit_miner.review.records import Coverage, Review, Scorer, Section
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
    shown: Whole | ScoredSections


def capacity_of(settings: Settings) -> int:
    """How many bytes of a commit go in one state. A third of a request is kept for questions."""
    tokens = min(settings.state_tokens, settings.request_tokens * 2 // 3)
    return int(tokens * DENSE_BYTES_PER_TOKEN) - _FRAMING_BYTES


class Reviewer:
    def __init__(self, job: Job, asker: Asker) -> None:
        self._job = job
        self._asker = asker
        self._scorers: dict[str, Scorer] = {}
        self.capacity = capacity_of(asker.judge.settings)

    async def review(self, payloads: Sequence[Payload]) -> list[Review]:
        """Review commits whose first looks share a request. If the run stops, some get none."""
        wholes = [payload.whole(self.capacity) for payload in payloads]
        items = [_item(one, whole) for one, whole in zip(payloads, wholes, strict=True) if whole]
        outcomes = iter(await self._asker.ask_each(items))
        reviews = await asyncio.gather(
            *(
                self._finish(payload, whole, next(outcomes) if whole else None)
                for payload, whole in zip(payloads, wholes, strict=True)
            )
        )
        return [review for review in reviews if review]

    async def conclude(self, payload: Payload, first: Look) -> Look:
        """The first look, corrected by a second if it may be a security fix."""
        scores = first.answered.scores
        suspicion = max(p for id_, p in scores.items() if id_ in SECURITY_IDS)
        if suspicion < _SECOND_LOOK_FROM or payload.is_clean_merge:
            return first
        second = await self._second_look(payload, first)
        merged = {**scores, **second.answered.scores}
        return second._replace(answered=Answered(second.answered.model, merged))

    async def _finish(
        self, payload: Payload, whole: Whole | None, outcome: Answered | JudgeError | None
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
            if error is self._asker.stopped_by or error.is_fatal:
                return None
            return _review(payload, status="failed", warnings=(f"{error}. {error.hint}",))

    async def _look_in_sections(self, payload: Payload, capacity: int) -> Look:
        """Token counts are estimates, so whatever Jev finds too large is made smaller."""
        try:
            scored, room = await score_sections(self._asker, payload, capacity), capacity
            while subject := scored.final(room):
                try:
                    item = Item.of(subject, FIRST_LOOK, scored.identity)
                    return Look(await self._asker.ask(item), subject, scored)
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
        if isinstance(first.shown, Whole):
            wider = await asyncio.to_thread(for_second_look, self._job, payload, self.capacity)
            if wider is not payload and (whole := wider.whole(self.capacity)):
                try:
                    item = Item.of(whole.subject, SECOND_LOOK, identity)
                    return Look(await self._asker.ask(item), whole.subject, whole)
                except JudgeError as error:
                    # The added context is at fault, since the first look got through.
                    if error.kind not in ("too_large", "content_blocked"):
                        raise
        answered = await self._asker.ask(Item.of(first.subject, SECOND_LOOK, identity))
        return first._replace(answered=answered)

    def _reviewed(self, payload: Payload, look: Look) -> Review:
        model, scores = look.answered
        if model not in self._scorers:
            self._scorers[model] = Scorer("jev", model, CUTOFFS).at(self._job.threshold)
        evidence: Collection[Section]
        if isinstance(look.shown, Whole):
            evidence = tuple(Section(piece.path, piece.text) for piece in look.shown.pieces)
            final: Iterable[Piece] = look.shown.pieces
        else:
            evidence, final = look.shown, look.shown.in_final.values()
        return _review(
            payload,
            scorer=self._scorers[model],
            probabilities=scores,
            cwe_ranking=_ranking(scores),
            coverage=_coverage(payload, sum(piece.changed for piece in final), look.shown),
            evidence=evidence,
        )


def _item(payload: Payload, whole: Whole) -> Item:
    question_set = CLEAN_MERGE if payload.is_clean_merge else FIRST_LOOK
    return Item.of(whole.subject, question_set, whole.identity)


def _review(payload: Payload, **outcome: Any) -> Review:
    review = Review.of(payload.commit, files=payload.files, **outcome)
    return replace(review, is_clean_merge=payload.is_clean_merge)


def _ranking(scores: Mapping[str, float]) -> tuple[str, ...]:
    asked = sorted((cwe for cwe in CWES if cwe.id in scores), key=lambda cwe: -scores[cwe.id])
    return tuple(filter(None, (cwe.cwe for cwe in asked[:5])))


def _coverage(payload: Payload, in_final: int, shown: Whole | ScoredSections) -> Coverage:
    changed = sum(file.added + file.removed for file in payload.files)
    if not payload.has_content:
        return Coverage("unavailable" if payload.commit.problem else "metadata", changed)
    read = sum(file.added + file.removed for file in payload.files if not file.left_out)
    is_all = isinstance(shown, Whole) or len(shown.in_final) == len(shown)
    kind: Literal["full", "selected"] = (
        "full" if is_all and not payload.commit.problem else "selected"
    )
    return Coverage(kind, changed, read, in_final)
