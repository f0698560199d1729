"""Prices, what has been spent, and the cap that spending never passes."""

import asyncio
from dataclasses import dataclass

from commit_miner.judge.answers import Tokens
from commit_miner.judge.errors import JudgeError
from commit_miner.judge.settings import Settings

# US dollars per million input tokens. Output is free.
_LIST_PRICES = {"jev-1.14.0": 0.042, "jev-1.13.0": 0.042, "jev-1.12": 0.042}
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cost")
_ALIASES = {"jev-latest": "jev-1.14.0", "jev-preview": "jev-1.14.0"}


@dataclass(frozen=True, slots=True)
class Spend:
    requests: int
    tokens: Tokens


class Budget:
    """Each call holds its highest possible cost until its real cost is known."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.by_model: dict[str, Spend] = {}
        """Replaced whole at each change, so that another thread may read it."""
        self._rates: dict[str, float | None] = {}
        self._spent = 0.0
        self._held: list[float] = []
        self._waiters: list[asyncio.Future[None]] = []

    def price(self, model: str) -> float | None:
        """US dollars per million input tokens for a resolved model."""
        given = self._settings.usd_per_million
        return _LIST_PRICES.get(model) if given is None else given

    def likely_price(self, asked: str) -> float | None:
        """What a name cost when last asked, or else when this version was made."""
        return self._rates.get(asked, self.price(_ALIASES.get(asked, asked)))

    async def hold(self, asked: str, most_tokens: int) -> float:
        """Wait until the cap has room for this call. Pass the result to `release`."""
        cap = self._settings.max_cost
        while cap is not None:
            if (price := self.likely_price(asked)) is None:
                raise JudgeError(
                    "cost_cap",
                    f"The cost cannot be capped: the price of the model behind {asked} is unknown",
                    "Set JEV_USD_PER_MILLION to its price for a million input tokens.",
                )
            most = most_tokens * price / 1e6
            # An alias may have moved to a dearer model, so its first call goes alone.
            is_scout_out = self._held and asked in _ALIASES and asked not in self._rates
            if not is_scout_out and self._spent + sum(self._held) + most <= cap:
                self._held.append(most)
                return most
            if not self._held:
                raise JudgeError(
                    "cost_cap",
                    "Stopped because the next request could pass the cost cap",
                    "Raise --max-cost, or JEV_MAX_COST if that set the cap.",
                )
            self._waiters.append(settled := asyncio.get_running_loop().create_future())
            await settled
        return 0.0

    def release(self, held: float, cost: float | None) -> None:
        """A call whose cost is unknown, such as one that timed out, counts at its highest."""
        if self._settings.max_cost is None:
            return
        self._held.remove(held)
        self._spent += held if cost is None else cost
        while self._waiters:
            if not (waiter := self._waiters.pop(0)).done():
                waiter.set_result(None)

    def bill(self, asked: str, model: str, usage: object) -> Tokens:
        """Record the `usage` of a reply. A host that states the cost itself is believed."""
        usage = usage if isinstance(usage, dict) else {}
        read, written, cost = (_amount(usage.get(key)) for key in _USAGE_FIELDS)
        price = self.price(model)
        if cost is not None and read:
            price = cost / read * 1e6
        elif read is not None and price is not None:
            cost = read * price / 1e6
        self._rates[asked] = price
        tokens = Tokens(int(read or 0), int(written or 0), cost)
        before = self.by_model.get(model, Spend(0, Tokens()))
        self.by_model = self.by_model | {model: Spend(before.requests + 1, before.tokens + tokens)}
        return tokens


def _amount(value: object) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None
