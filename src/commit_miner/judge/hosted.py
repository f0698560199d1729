"""The judge that asks Jev, or any other host that speaks `/v1/systemone`."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from commit_miner.judge.answers import Answer, Model, Reply, Tokens, parse_answer
from commit_miner.judge.budget import Budget
from commit_miner.judge.errors import Failure, JudgeError
from commit_miner.judge.gate import Gate, Priority, Ticket
from commit_miner.judge.keys import require_key
from commit_miner.judge.questions import Question, Text
from commit_miner.judge.request import Request
from commit_miner.judge.settings import Settings

if TYPE_CHECKING:
    from commit_miner.judge.connection import Connection

T = TypeVar("T")

_OVERLOADED = (429, 503, 529)
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 8.0
_LONGEST_WAIT = 300


class HostedJudge:
    """Building one needs no key or network. Use it from one event loop."""

    def __init__(self, settings: Settings | None = None, budget: Budget | None = None) -> None:
        self.settings = settings or Settings.from_env()
        self.budget = budget or Budget(self.settings)
        self.gate = Gate(self.settings)
        self.retrying = 0
        """How many calls are waiting to be tried again."""
        self._connections: dict[str, Connection] = {}

    @property
    def model(self) -> str:
        return self.settings.model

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

    async def models(self) -> Sequence[Model]:
        return await self._persist(self.gate.ticket(Priority.FIRST, 0), self.connect().models)

    async def aclose(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].aclose()

    def connect(self) -> "Connection":
        """Load the SDK and find the current key. Nothing is sent."""
        key = require_key()
        if key not in self._connections:
            from commit_miner.judge.connection import Connection

            self._connections[key] = Connection(self.settings, key)
        return self._connections[key]

    async def _ask_all(self, requests: Sequence[Request], priority: Priority) -> Reply:
        if len(requests) == 1:
            return await self._ask(requests[0], priority)
        calls = (self._ask(request, priority) for request in requests)
        return _joined(await asyncio.gather(*calls, return_exceptions=True))

    async def _ask(self, request: Request, priority: Priority) -> Reply:
        attempt = partial(self._attempt, self.connect(), request)
        try:
            return await self._persist(self.gate.ticket(priority, request.tokens), attempt)
        except JudgeError as error:
            if error.kind != "too_large" or not request.is_mostly_questions:
                raise
        return await self._ask_all(list(request.halves()), priority)

    async def _persist(self, ticket: Ticket, attempt: Callable[[], Awaitable[T]]) -> T:
        failures, answered = 0.0, self.gate.answered
        while True:
            began = await self.gate.enter(ticket)
            try:
                return await attempt()
            except Failure as failure:
                error, asked_wait = failure.error, failure.retry_after or 0.0
                if asked_wait > _LONGEST_WAIT:
                    raise error from None
                if error.status in _OVERLOADED:
                    self.gate.overloaded(began, asked_wait)
                # A malformed reply was paid for, and asking again would be paid for too.
                is_passing = error.retryable and error.kind != "malformed_response"
                if not is_passing or failures >= self.settings.retries:
                    raise error from None
            finally:
                self.gate.leave()
            backoff = min(_FIRST_BACKOFF * 2 ** min(failures, 16), _LONGEST_BACKOFF)
            # Losing a race for a busy host, while other calls win it, says little about this one.
            is_crowded_out = error.status in _OVERLOADED and self.gate.answered > answered
            failures, answered = failures + (0.25 if is_crowded_out else 1), self.gate.answered
            self.retrying += 1
            try:
                await asyncio.sleep(max(asked_wait, backoff * random.uniform(0.5, 1)))
            finally:
                self.retrying -= 1

    async def _attempt(self, connection: "Connection", request: Request) -> Reply:
        asked = request.body["model"]
        held = await self.budget.hold(asked, request.most_tokens)
        cost = None
        try:
            envelope = await connection.system_one(request.body)
            model = envelope.model if envelope.model and isinstance(envelope.model, str) else None
            usage = self.budget.bill(asked, model or asked, envelope.usage)
            cost = usage.cost
        except Failure as failure:
            cost = None if failure.may_be_billed else 0.0
            raise
        finally:
            self.budget.release(held, cost)
        self.gate.succeeded(usage.input_tokens - request.tokens if usage.input_tokens else 0)
        try:
            if model is None:
                raise ValueError("it names no model")
            return Reply(model, _answers(request, envelope.answers), usage)
        except ValueError as fault:
            raise connection.error(
                "malformed_response", str(fault), request_id=connection.request_id, usage=usage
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
    model, answers, usage, errors = "", dict[str, Answer](), Tokens(), list[JudgeError]()
    for outcome in outcomes:
        if isinstance(outcome, Reply):
            model = outcome.model
            answers |= outcome.answers
        elif isinstance(outcome, JudgeError):
            errors.append(outcome)
        else:
            raise outcome
        usage += outcome.usage or Tokens()
    if errors:
        error = max(errors, key=lambda error: error.is_fatal)
        error.usage = usage
        raise error
    return Reply(model, answers, usage)
