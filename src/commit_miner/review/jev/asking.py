"""Getting answers about subjects: from the cache if possible, and else several to a request."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from commit_miner.judge import JudgeError, Noul, NoulAnswer
from commit_miner.judge.gate import Priority
from commit_miner.judge.hosted import HostedJudge
from commit_miner.review.jev.memory import Memory, fingerprint
from commit_miner.review.jev.surveys import NOTE, PROBE, Survey

# A host that is down, or a model that does not exist, should not fail a whole scan slowly.
_MOST_FAILURES_IN_A_ROW = 16


class Item(NamedTuple):
    """A subject and what to ask about it. Items with one `key` have one answer."""

    subject: object
    survey: Survey
    key: bytes

    @classmethod
    def of(cls, subject: object, survey: Survey, identity: object) -> "Item":
        return cls(subject, survey, fingerprint(survey, identity))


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
    def __init__(self, judge: HostedJudge, memory: Memory | None) -> None:
        self.judge = judge
        self.cache_hits = 0
        self.stopped_by: JudgeError | None = None
        self._memory = memory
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
        memory = self._memory
        if not memory or not any(memory.needs_probe(item.key) for item in items):
            return
        async with self._probing:
            if memory.model is None:
                try:
                    probed = await self.send({"text": ""}, PROBE.about("text"), Priority.FIRST)
                except JudgeError as error:
                    # Each commit would otherwise sit through the probe's retries in turn.
                    if error.kind != "malformed_response":
                        self.stop(error)
                    raise
                memory.resolved_to(probed.model)

    def _recall(self, keys: Sequence[bytes], frame: Frame) -> dict[bytes, Outcome]:
        memory = self._memory
        if not memory or not memory.model:
            return {}
        known = {key: scores for key in keys if (scores := memory.recall(key))}
        # A hit is a look at a commit, or a whole request's worth of sections.
        self.cache_hits += len(known) if frame is COMMITS else bool(known)
        return {key: Answered(memory.model, scores) for key, scores in known.items()}

    async def _ask_once(self, items: Sequence[Item], frame: Frame) -> dict[bytes, Outcome]:
        """Make the same change elsewhere in the scan wait for this answer."""
        keys, done = [item.key for item in items] if self._memory else [], asyncio.Event()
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
            item.key: {id_: scores[prefix + id_] for id_ in item.survey.wording}
            for item, prefix in zip(items, ids, strict=True)
        }
        if self._memory:
            self._memory.resolved_to(model)
            await asyncio.to_thread(self._memory.keep, model, answers)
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
        questions |= {prefix + id_: noul for id_, noul in item.survey.about(name).items()}
        prefixes.append(prefix)
    return state, questions, prefixes
