"""Prices, what has been spent, and the cap that spending never passes."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from commit_miner.judge.bill import Bill
from commit_miner.judge.errors import JudgeError
from commit_miner.judge.settings import Price, Settings

_USAGE_FIELDS = ("input_tokens", "output_tokens", "cost")


class Spend(NamedTuple):
    requests: int
    bill: Bill


class Budget:
    """Each call holds its highest possible cost until its real cost is known."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.by_model: dict[str, Spend] = {}
        """Replaced whole at each change, so that another thread may read it."""
        self.most_spent = 0.0
        """What counts against the cap: known costs, and the highest of every other call."""
        self.save: Callable[[], None] | None = None
        """Under a cap, this runs before each call is sent, so that a crash forgets no hold."""
        self._seen_prices: dict[str, Price | None] = {}
        self._calls_out = 0
        self._waiters: list[asyncio.Future[None]] = []

    @property
    def total(self) -> Bill:
        return sum((spend.bill for spend in self.by_model.values()), Bill())

    def likely_price(self, asked: str) -> Price | None:
        """What a model name cost when it was last asked, or else what it is expected to."""
        return self._seen_prices.get(asked, self._settings.expected_price(asked))

    async def hold(self, asked: str, most_read: int, most_written: int) -> float:
        """Wait until the cap has room for a call of so many tokens. Then call `release`."""
        while (most := self._try_to_hold(asked, most_read, most_written)) is None:
            self._waiters.append(settled := asyncio.get_running_loop().create_future())
            await settled
        self._calls_out += 1
        self.most_spent += most
        if self.save and self._settings.max_cost is not None:
            try:
                await asyncio.to_thread(self.save)
            except BaseException:
                self.release(most, 0.0)
                raise
        return most

    def release(self, held: float, cost: float | None) -> None:
        """A call whose cost is unknown, such as one that timed out, counts at its highest."""
        self._calls_out -= 1
        if cost is not None:
            self.most_spent = max(0.0, self.most_spent + cost - held)
        while self._waiters:
            if not (waiter := self._waiters.pop(0)).done():
                waiter.set_result(None)

    def record(self, asked: str, model: str, usage: object) -> Bill:
        """Add a reply's `usage`. A host that states the cost itself is believed."""
        usage = usage if isinstance(usage, dict) else {}
        read, written, cost = (_amount(usage.get(key)) for key in _USAGE_FIELDS)
        price = self._settings.price(model)
        if cost is None and price:
            is_counted = (read is not None or not price.input) and (
                written is not None or not price.output
            )
            cost = price.of(read or 0, written or 0) if is_counted else None
        elif cost and read and not (price and cost <= price.of(read, written or 0)):
            price = self._settings.implied_price(cost, read, written or 0)
        self._seen_prices[asked] = price or (None if cost is None else Price(0.0))
        bill = Bill(int(read or 0), int(written or 0), cost)
        before = self.by_model.get(model, Spend(0, Bill()))
        self.by_model = self.by_model | {model: Spend(before.requests + 1, before.bill + bill)}
        return bill

    def _try_to_hold(self, asked: str, most_read: int, most_written: int) -> float | None:
        """The amount to hold, or None if the call must wait for another to end."""
        cap, price = self._settings.max_cost, self.likely_price(asked)
        most = price.of(most_read, most_written) if price else 0.0
        if cap is None:
            return most
        if price is None:
            raise self._settings.cannot_cap(asked)
        # A name may have moved to a dearer model, so its first call goes alone.
        is_known = asked in self._seen_prices or self._settings.has_fixed_price(asked)
        if (is_known or not self._calls_out) and self.most_spent + most <= cap:
            return most
        if self._calls_out:
            return None
        raise JudgeError(
            "cost_cap",
            "Stopped because the next request could pass the cost cap",
            "Raise it with --max-cost, which overrides JEV_MAX_COST.",
        )


def _amount(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None
