"""What the hosted back ends share: the gate, the budget and retries."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from commit_miner.judge.answers import Model
from commit_miner.judge.bill import Bill
from commit_miner.judge.budget import Budget
from commit_miner.judge.errors import Failure
from commit_miner.judge.gate import Gate, Priority, Ticket
from commit_miner.judge.settings import Settings

if TYPE_CHECKING:  # Its HTTP library is slow to import.
    from commit_miner.judge.connection import Connection, Envelope

T = TypeVar("T")
S = TypeVar("S", bound=Settings, covariant=True)

_OVERLOADED = (429, 503, 529)
_FIRST_BACKOFF, _LONGEST_BACKOFF = 0.25, 8.0
_LONGEST_WAIT = 300


class Sendable(Protocol):
    @property
    def body(self) -> Mapping[str, Any]: ...

    @property
    def tokens(self) -> int:
        """The likely number of input tokens."""

    @property
    def most_tokens(self) -> int:
        """The highest possible number."""


class Client(Generic[S]):
    """Building one needs no key or network. Use it from one event loop."""

    def __init__(self, settings: S, budget: Budget | None = None) -> None:
        self.settings = settings
        self.budget = budget or Budget(settings)
        self.gate = Gate(settings)
        self.retrying = 0
        """How many calls are waiting to be tried again."""
        self._connections: dict[str, Connection] = {}

    @property
    def model(self) -> str:
        return self.settings.model

    def check(self) -> None:
        """Raise `JudgeError` if no call could be made, as without a key. Nothing is sent."""
        self._key()
        if self.settings.max_cost is not None and not self.budget.likely_price(self.model):
            raise self.settings.cannot_cap(self.model)

    def connect(self) -> "Connection":
        """Load the SDK and find the current key. Nothing is sent."""
        key = self._key()
        if key not in self._connections:
            self._connections[key] = self._open(key)
        return self._connections[key]

    async def models(self) -> Sequence[Model]:
        return await self._persist(self.gate.ticket(Priority.FIRST, 0), self.connect().models)

    async def aclose(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].aclose()

    def _key(self) -> str:
        raise NotImplementedError

    def _open(self, key: str) -> "Connection":
        raise NotImplementedError

    async def _call(
        self, request: Sendable, priority: Priority, most_written: int = 0
    ) -> tuple["Envelope", Bill]:
        """Send a request in its turn and within the cap, as often as is worth trying."""
        connection, asked = self.connect(), request.body["model"]

        async def attempt() -> tuple["Envelope", Bill]:
            held = await self.budget.hold(asked, request.most_tokens, most_written)
            cost = None
            try:
                envelope = await connection.send(request.body)
                bill = self.budget.record(asked, envelope.model or asked, envelope.usage)
                cost = bill.cost
            except Failure as failure:
                cost = None if failure.may_be_billed else 0.0
                raise
            finally:
                self.budget.release(held, cost)
            self.gate.succeeded(bill.input_tokens - request.tokens if bill.input_tokens else 0)
            return envelope, bill

        return await self._persist(self.gate.ticket(priority, request.tokens), attempt)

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
                # A host that has never been reached is more likely misnamed than restarting.
                is_absent = error.is_unreachable and not self.gate.answered and failures >= 2
                if not is_passing or is_absent or failures >= self.settings.retries:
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
