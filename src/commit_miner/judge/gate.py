"""Deciding when each call may start."""

import asyncio
import heapq
import itertools
import math
import time
from enum import IntEnum
from typing import NamedTuple

from commit_miner.judge.errors import JudgeError
from commit_miner.judge.settings import Settings

_CALM_SECONDS = 5
_SHORTEST_GAP, _LONGEST_GAP = 0.02, 5.0
# A rate may catch up on this many seconds of lost time, since timers are late and sizes vary.
_REQUEST_CREDIT, _TOKEN_CREDIT = 0.05, 0.5


class Priority(IntEnum):
    URGENT = -1
    FIRST = 0
    LATER = 1


class Ticket(NamedTuple):
    """A place in the queue, which a call keeps through its retries."""

    priority: Priority
    number: int
    tokens: int


class Gate:
    """Lets calls through by priority, then in order, as fast as the host seems able to take."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.limit = settings.workers
        self.active = 0
        self.answered = 0
        self._numbers = itertools.count()
        self._queue: list[tuple[Ticket, asyncio.Future[None]]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._refusal: JudgeError | None = None
        self._gap = 0.0
        self._paused_until = self._next_start = self._request_clock = self._token_clock = 0.0
        self._wave_at = self._cut_at = self._changed_at = -math.inf
        self._successes = 0

    @property
    def pause_left(self) -> float:
        """Seconds left of a wait that the host asked for."""
        return max(0.0, self._paused_until - time.monotonic())

    def ticket(self, priority: Priority, tokens: int) -> Ticket:
        return Ticket(priority, next(self._numbers), tokens)

    async def enter(self, ticket: Ticket) -> float:
        """Wait for a turn, and return when it began. Call `leave` afterwards."""
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (ticket, turn))
        self._admit()
        try:
            await turn
            if self._refusal:
                raise self._refusal
        except BaseException:
            if turn.done() and not turn.cancelled():
                self.leave()
            raise
        return time.monotonic()

    def leave(self) -> None:
        self.active -= 1
        self._admit()

    def close(self, refusal: JudgeError) -> None:
        """Calls in flight finish, and every other gets `refusal`."""
        self._refusal = self._refusal or refusal
        self._admit()

    def succeeded(self, tokens_over_estimate: int) -> None:
        if rate := self._settings.tokens_per_second:
            self._token_clock += tokens_over_estimate / rate
        self._gap = self._gap * 0.85 if self._gap > _SHORTEST_GAP / 4 else 0.0
        self.answered += 1
        self._successes += 1
        now = time.monotonic()
        if self._successes >= max(4, self.limit) and now - self._changed_at >= _CALM_SECONDS:
            self._set_limit(self.limit + max(1, self.limit // 8), now)

    def overloaded(self, began: float, pause: float) -> None:
        """Slow down once for each wave: the calls that were under way together are one wave."""
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause)
        if began <= self._wave_at:
            return
        self._wave_at, self._successes = now, 0
        self._gap = min(max(self._gap * 1.5, _SHORTEST_GAP), _LONGEST_GAP)
        self._next_start = now + self._gap
        # Spacing is quick to undo and a cut is slow, so stray refusals must not pile up cuts.
        if now - self._cut_at >= _CALM_SECONDS:
            self._cut_at = now
            self._set_limit(self.limit - max(1, self.limit // 4), now)

    def _set_limit(self, limit: int, now: float) -> None:
        self.limit = max(1, min(limit, self._settings.workers))
        self._changed_at, self._successes = now, 0

    def _admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while self._queue and (self._refusal or self.active < self.limit):
            now = time.monotonic()
            due = max(self._paused_until, self._next_start, self._request_clock, self._token_clock)
            if due > now and not self._refusal:
                self._timer = asyncio.get_running_loop().call_later(due - now, self._admit)
                return
            ticket, turn = heapq.heappop(self._queue)
            if not turn.cancelled():
                self._charge(ticket, now)
                self.active += 1
                turn.set_result(None)

    def _charge(self, ticket: Ticket, now: float) -> None:
        self._next_start = now + self._gap
        if rate := self._settings.requests_per_second:
            self._request_clock = max(self._request_clock, now - _REQUEST_CREDIT) + 1 / rate
        if rate := self._settings.tokens_per_second:
            self._token_clock = max(self._token_clock, now - _TOKEN_CREDIT) + ticket.tokens / rate
