"""Getting answers about subjects: from the cache if possible, and else several to a request."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from commit_miner.engines.jev.cache import ModelCache, fingerprint
from commit_miner.engines.jev.questions import NOTE, PROBE, QuestionSet
from commit_miner.judge import JudgeError, Noul, NoulAnswer
from commit_miner.judge.gate import Priority
from commit_miner.judge.hosted import HostedJudge

# A host that is down, or a model that does not exist, should not fail a whole scan slowly.
_MOST_FAILURES_IN_A_ROW = 16


class Item(NamedTuple):
    """A subject and what to ask about it. Items with one `key` have one answer."""

    subject: object
    question_set: QuestionSet
    key: bytes

    @classmethod
    def of(cls, subject: object, question_set: QuestionSet, identity: object) -> "Item":
        return cls(subject, question_set, fingerprint(question_set, identity))


class Answered(NamedTuple):
    model: str
    scores: Mapping[str, float]


Outcome = Answered | JudgeError


@dataclass(frozen=True)
class Frame:
    """How items are set out in a state. Sections share their commit's `message`."""

    noun: str = "commit"
    message: str | None = None
    priority: Priority = Priority.FIRST


COMMITS = Frame()


class Asker:
    def __init__(self, judge: HostedJudge, model_cache: ModelCache | None) -> None:
        self.judge = judge
        self.cache_hits = 0
        self.stopped_by: JudgeError | None = None
        self._model_cache = model_cache
        self._in_flight: dict[bytes, asyncio.Event] = {}
        self._probing = asyncio.Lock()
        self._failures = 0

    def stop(self, error: JudgeError) -> None:
        self.stopped_by = self.stopped_by or error
        self.judge.gate.close(error)

    async def ask(self, item: Item) -> Answered:
        (outcome,) = await self.ask_each([item])
        if isinstance(outcome, JudgeError):
            raise outcome
        return outcome

    async def ask_each(self, items: Sequence[Item], frame: Frame = COMMITS) -> list[Outcome]:
        """One outcome for each item. Those that are not known yet share a request."""
        outcomes: dict[bytes, Outcome] = {}
        try:
            await self._resolve_alias(items)
        except JudgeError as error:
            return [error] * len(items)
        while waiting := {item.key: item for item in items if item.key not in outcomes}:
            outcomes |= self._recall(list(waiting), frame)
            unknown = [item for key, item in waiting.items() if key not in outcomes]
            if fresh := [item for item in unknown if item.key not in self._in_flight]:
                outcomes |= await self._ask_once(fresh, frame)
            elif unknown:
                await self._in_flight[unknown[0].key].wait()
        return [outcomes[item.key] for item in items]

    async def send(
        self, state: Mapping[str, Any], questions: Mapping[str, Noul], priority: Priority
    ) -> Answered:
        try:
            reply = await self.judge.ask(state, questions, priority=priority)
        except JudgeError as error:
            self._failures += error.kind not in ("content_blocked", "too_large")
            if error.is_fatal or self._failures >= _MOST_FAILURES_IN_A_ROW:
                self.stop(error)
            raise
        self._failures = 0
        answers = cast("Mapping[str, NoulAnswer]", reply.answers)
        return Answered(reply.model, {id_: answer.noul for id_, answer in answers.items()})

    async def _resolve_alias(self, items: Sequence[Item]) -> None:
        model_cache = self._model_cache
        if not model_cache or not any(model_cache.needs_probe(item.key) for item in items):
            return
        async with self._probing:
            if model_cache.model is None:
                try:
                    probed = await self.send({"text": ""}, PROBE.about("text"), Priority.FIRST)
                except JudgeError as error:
                    # Each commit would otherwise sit through the probe's retries in turn.
                    if error.kind != "malformed_response":
                        self.stop(error)
                    raise
                model_cache.resolved_to(probed.model)

    def _recall(self, keys: Sequence[bytes], frame: Frame) -> dict[bytes, Outcome]:
        model_cache = self._model_cache
        if not model_cache or not model_cache.model:
            return {}
        known = {key: scores for key in keys if (scores := model_cache.recall(key))}
        # A hit is a look at a commit, or a whole request's worth of sections.
        self.cache_hits += len(known) if frame is COMMITS else bool(known)
        return {key: Answered(model_cache.model, scores) for key, scores in known.items()}

    async def _ask_once(self, items: Sequence[Item], frame: Frame) -> dict[bytes, Outcome]:
        """Make the same change elsewhere in the scan wait for this answer."""
        keys, done = [item.key for item in items] if self._model_cache else [], asyncio.Event()
        self._in_flight |= dict.fromkeys(keys, done)
        try:
            return await self._ask_together(items, frame)
        finally:
            for key in keys:
                del self._in_flight[key]
            done.set()

    async def _ask_together(self, items: Sequence[Item], frame: Frame) -> dict[bytes, Outcome]:
        state, questions, ids = _request(items, frame)
        try:
            model, scores = await self.send(state, questions, frame.priority)
        except JudgeError as error:
            # One bad section fails its commit anyway, but one bad commit must not fail another.
            is_worth_splitting = error.kind == "too_large" or frame is COMMITS
            if len(items) == 1 or self.stopped_by or not is_worth_splitting:
                return {item.key: error for item in items}
            halves = items[: len(items) // 2], items[len(items) // 2 :]
            first, second = await asyncio.gather(*(self._ask_together(h, frame) for h in halves))
            return first | second
        answers = {
            item.key: {id_: scores[prefix + id_] for id_ in item.question_set.wording}
            for item, prefix in zip(items, ids, strict=True)
        }
        if self._model_cache:
            self._model_cache.resolved_to(model)
            await asyncio.to_thread(self._model_cache.keep, model, answers)
        return {key: Answered(model, scores) for key, scores in answers.items()}


def _request(
    items: Sequence[Item], frame: Frame
) -> tuple[dict[str, Any], dict[str, Noul], list[str]]:
    """The state, the questions, and the prefix of each item's question ids."""
    state: dict[str, Any] = {"note": NOTE}
    if frame.message is not None:
        state["message"] = frame.message
    questions, prefixes = dict[str, Noul](), []
    for number, item in enumerate(items, 1):
        # Jev follows named keys far better than positions in a list.
        name, prefix = (f"{frame.noun}_{number}", f"{number}.") if items[1:] else (frame.noun, "")
        state[name] = item.subject
        questions |= {prefix + id_: noul for id_, noul in item.question_set.about(name).items()}
        prefixes.append(prefix)
    return state, questions, prefixes
