"""Asking Jev typed questions."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from commit_miner.judge.answers import Answer, Reply, parse_answer
from commit_miner.judge.bill import Bill
from commit_miner.judge.client import Client
from commit_miner.judge.errors import JudgeError
from commit_miner.judge.gate import Priority
from commit_miner.judge.jev.request import Request
from commit_miner.judge.jev.settings import JevSettings
from commit_miner.judge.keys import require_key
from commit_miner.judge.questions import Question, Text

if TYPE_CHECKING:
    from commit_miner.judge.connection import Connection


class JevJudge(Client[JevSettings]):
    async def ask(
        self,
        state: Text,
        questions: Mapping[str, Question],
        *,
        model: str | None = None,
        priority: Priority = Priority.FIRST,
    ) -> Reply:
        """Too many questions for one request go in several. Too large a state is an error."""
        request = Request.of(model or self.model, state, questions)
        return await self._ask_all(request.partition(self.settings), priority)

    def _key(self) -> str:
        return require_key()

    def _open(self, key: str) -> "Connection":
        from commit_miner.judge.jev.connection import JevConnection

        return JevConnection(self.settings, key)

    async def _ask_all(self, requests: Sequence[Request], priority: Priority) -> Reply:
        if len(requests) == 1:
            return await self._ask(requests[0], priority)
        calls = (self._ask(request, priority) for request in requests)
        return _joined(await asyncio.gather(*calls, return_exceptions=True))

    async def _ask(self, request: Request, priority: Priority) -> Reply:
        try:
            envelope, bill = await self._call(request, priority)
        except JudgeError as error:
            if error.kind != "too_large" or not request.is_mostly_questions:
                raise
            return await self._ask_all(list(request.halves()), priority)
        try:
            if envelope.model is None:
                raise ValueError("it names no model")
            return Reply(envelope.model, _answers(request, envelope.content), bill)
        except ValueError as fault:
            raise self.connect().error(
                "malformed_response", str(fault), request_id=envelope.request_id, usage=bill
            ) from None


def _answers(request: Request, raw: object) -> dict[str, Answer]:
    given = request.as_asked(raw if isinstance(raw, dict) else {})
    answers = {}
    for id_, question in request.questions.items():
        try:
            answers[id_] = parse_answer(question, given.get(id_))
        except ValueError as fault:
            raise ValueError(f"the answer to {id_!r} {fault}") from None
    return answers


def _joined(outcomes: Iterable[Reply | BaseException]) -> Reply:
    """One reply from the parts of a request, or else its gravest error with the whole bill."""
    model, answers, usage, errors = "", dict[str, Answer](), Bill(), list[JudgeError]()
    for outcome in outcomes:
        if isinstance(outcome, Reply):
            model = outcome.model
            answers |= outcome.answers
        elif isinstance(outcome, JudgeError):
            errors.append(outcome)
        else:
            raise outcome
        usage += outcome.usage or Bill()
    if errors:
        error = max(errors, key=lambda error: error.is_fatal)
        error.usage = usage
        raise error
    return Reply(model, answers, usage)
