"""Asking Jev about subjects, several to a request."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from commit_miner.engines.hosted.asking import Answered, Asker, Outcome
from commit_miner.engines.hosted.cache import fingerprint
from commit_miner.engines.jev.questions import NOTE, PROBE, QuestionSet
from commit_miner.judge import JudgeError, Noul, NoulAnswer
from commit_miner.judge.gate import Priority
from commit_miner.judge.jev.judge import JevJudge


class Item(NamedTuple):
    """A subject and what to ask about it. Items with one `key` have one answer."""

    subject: object
    question_set: QuestionSet
    key: bytes

    @classmethod
    def of(cls, subject: object, question_set: QuestionSet, identity: object) -> "Item":
        return cls(subject, question_set, fingerprint(question_set.digest, identity))


@dataclass(frozen=True)
class Frame:
    """How items are set out in a state. Sections share their commit's `message`."""

    noun: str = "commit"
    message: str | None = None
    priority: Priority = Priority.FIRST


COMMITS = Frame()


class JevAsker(Asker[JevJudge]):
    async def ask(self, item: Item) -> Answered:
        (outcome,) = await self.ask_each([item])
        if isinstance(outcome, JudgeError):
            raise outcome
        return outcome

    async def ask_each(self, items: Sequence[Item], frame: Frame = COMMITS) -> list[Outcome]:
        """One outcome for each item. Those that are not known yet share a request."""
        by_key = {item.key: item for item in items}
        return await self._outcomes(
            [item.key for item in items],
            lambda keys: self._ask_together([by_key[key] for key in keys], frame),
            count_each=frame is COMMITS,  # A request's worth of sections is one hit.
        )

    async def probe(self) -> str:
        return (await self.send({"text": ""}, PROBE.about("text"), Priority.FIRST)).model

    async def send(
        self, state: Mapping[str, Any], questions: Mapping[str, Noul], priority: Priority
    ) -> Answered:
        reply = await self.client.ask(state, questions, priority=priority)
        answers = cast("Mapping[str, NoulAnswer]", reply.answers)
        return Answered(reply.model, {id_: answer.noul for id_, answer in answers.items()})

    async def _ask_together(self, items: Sequence[Item], frame: Frame) -> dict[bytes, Outcome]:
        state, questions, prefixes = _request(items, frame)
        empty = {"note": NOTE, "text": ""}
        try:
            model, scores = await self._watched(
                lambda: self.send(state, questions, frame.priority),
                lambda: self.send(empty, items[0].question_set.about("text"), Priority.URGENT),
            )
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
            for item, prefix in zip(items, prefixes, strict=True)
        }
        await self._keep(model, answers)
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
