"""From a dossier to a review: a first look, and a second if it may be a security fix."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from commit_miner.judge import JudgeError
from commit_miner.judge.request import DENSE_BYTES_PER_TOKEN, size_of
from commit_miner.judge.settings import Settings
from commit_miner.review.engine import Job
from commit_miner.review.jev.asking import Answered, Asker, Item
from commit_miner.review.jev.dossier import Dossier, Subject, Whole
from commit_miner.review.jev.pieces import Piece
from commit_miner.review.jev.reading import for_second_look
from commit_miner.review.jev.sifting import Sifted, sift
from commit_miner.review.jev.surveys import CLEAN_MERGE, FIRST_LOOK, SECOND_LOOK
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
    shown: Whole | Sifted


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

    async def review(self, dossiers: Sequence[Dossier]) -> list[Review]:
        """Review commits whose first looks share a request. If the run stops, some get none."""
        wholes = [dossier.whole(self.capacity) for dossier in dossiers]
        items = [_item(one, whole) for one, whole in zip(dossiers, wholes, strict=True) if whole]
        outcomes = iter(await self._asker.ask_each(items))
        reviews = await asyncio.gather(
            *(
                self._finish(dossier, whole, next(outcomes) if whole else None)
                for dossier, whole in zip(dossiers, wholes, strict=True)
            )
        )
        return [review for review in reviews if review]

    async def conclude(self, dossier: Dossier, first: Look) -> Look:
        """The first look, corrected by a second if it may be a security fix."""
        scores = first.answered.scores
        suspicion = max(p for id_, p in scores.items() if id_ in SECURITY_IDS)
        if suspicion < _SECOND_LOOK_FROM or dossier.is_clean_merge:
            return first
        second = await self._second_look(dossier, first)
        merged = {**scores, **second.answered.scores}
        return second._replace(answered=Answered(second.answered.model, merged))

    async def _finish(
        self, dossier: Dossier, whole: Whole | None, outcome: Answered | JudgeError | None
    ) -> Review | None:
        try:
            if whole and isinstance(outcome, Answered):
                first = Look(outcome, whole.subject, whole)
            elif isinstance(outcome, JudgeError) and outcome.kind != "too_large":
                raise outcome
            else:
                capacity = min(self.capacity, size_of(whole.subject) * 2 // 3) if whole else None
                first = await self._look_in_sections(dossier, capacity or self.capacity)
            return self._reviewed(dossier, await self.conclude(dossier, first))
        except JudgeError as error:
            if error is self._asker.stopped_by or error.is_fatal:
                return None
            return _review(dossier, status="failed", warnings=(f"{error}. {error.hint}",))

    async def _look_in_sections(self, dossier: Dossier, capacity: int) -> Look:
        """Token counts are estimates, so whatever Jev finds too large is made smaller."""
        try:
            sifted, room = await sift(self._asker, dossier, capacity), capacity
            while subject := sifted.final(room):
                try:
                    item = Item.of(subject, FIRST_LOOK, sifted.identity)
                    return Look(await self._asker.ask(item), subject, sifted)
                except JudgeError as error:
                    if error.kind != "too_large":
                        raise
                    room = size_of(subject) // 2
            raise JudgeError("too_large", "No part of it fits in a request", "Check the limits.")
        except JudgeError as error:
            if error.kind != "too_large" or capacity <= _SMALLEST_CAPACITY:
                raise
        return await self._look_in_sections(dossier, max(_SMALLEST_CAPACITY, capacity // 4))

    async def _second_look(self, dossier: Dossier, first: Look) -> Look:
        identity = first.shown.identity
        if isinstance(first.shown, Whole):
            wider = await asyncio.to_thread(for_second_look, self._job, dossier, self.capacity)
            if wider is not dossier and (whole := wider.whole(self.capacity)):
                try:
                    item = Item.of(whole.subject, SECOND_LOOK, identity)
                    return Look(await self._asker.ask(item), whole.subject, whole)
                except JudgeError as error:
                    # The added context is at fault, since the first look got through.
                    if error.kind not in ("too_large", "content_blocked"):
                        raise
        answered = await self._asker.ask(Item.of(first.subject, SECOND_LOOK, identity))
        return first._replace(answered=answered)

    def _reviewed(self, dossier: Dossier, look: Look) -> Review:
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
            dossier,
            scorer=self._scorers[model],
            probabilities=scores,
            cwe_ranking=_ranking(scores),
            coverage=_coverage(dossier, sum(piece.changed for piece in final), look.shown),
            evidence=evidence,
        )


def _item(dossier: Dossier, whole: Whole) -> Item:
    survey = CLEAN_MERGE if dossier.is_clean_merge else FIRST_LOOK
    return Item.of(whole.subject, survey, whole.identity)


def _review(dossier: Dossier, **outcome: Any) -> Review:
    review = Review.of(dossier.commit, files=dossier.files, **outcome)
    return replace(review, is_clean_merge=dossier.is_clean_merge)


def _ranking(scores: Mapping[str, float]) -> tuple[str, ...]:
    asked = sorted((cwe for cwe in CWES if cwe.id in scores), key=lambda cwe: -scores[cwe.id])
    return tuple(filter(None, (cwe.cwe for cwe in asked[:5])))


def _coverage(dossier: Dossier, in_final: int, shown: Whole | Sifted) -> Coverage:
    changed = sum(file.added + file.removed for file in dossier.files)
    if not dossier.has_content:
        return Coverage("unavailable" if dossier.commit.problem else "metadata", changed)
    read = sum(file.added + file.removed for file in dossier.files if not file.left_out)
    is_all = isinstance(shown, Whole) or len(shown.in_final) == len(shown)
    kind: Literal["full", "selected"] = (
        "full" if is_all and not dossier.commit.problem else "selected"
    )
    return Coverage(kind, changed, read, in_final)
