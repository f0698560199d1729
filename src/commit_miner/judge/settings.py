"""Where a hosted judge sends requests, at what price and within what limits."""

import ipaddress
import logging
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import SplitResult, urlsplit

from commit_miner.judge.errors import JudgeError
from commit_miner.tuning import MAX_WORKERS

Numbers = Mapping[str, tuple[str, float, Callable[[float], object]]]
"""By variable: the setting, its lowest usable value, and how to read the number."""

COMMON_NUMBERS: Numbers = {
    "JEV_TIMEOUT_MS": ("timeout", 1, lambda milliseconds: milliseconds / 1000),
    "JEV_MAX_RETRIES": ("retries", 0, int),
    "JEV_REQUESTS_PER_SECOND": ("requests_per_second", 0.001, float),
    "JEV_TOKENS_PER_SECOND": ("tokens_per_second", 1, float),
}


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float = 0.0

    @property
    def is_free(self) -> bool:
        return not (self.input or self.output)

    def of(self, read: float, written: float = 0) -> float:
        return (read * self.input + written * self.output) / 1e6


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every back end has. Each subclass names its variables and knows its prices."""

    url_variable: ClassVar[str]
    model_source: ClassVar[str]
    """Where a user names the model."""
    price_hint: ClassVar[str]
    numbers: ClassVar[Numbers]

    base_url: str
    model: str
    workers: int = 8
    timeout: float = 15
    """Seconds for each attempt."""
    retries: int = 2
    requests_per_second: float | None = None
    tokens_per_second: float | None = None
    usd_per_million: float | None = None
    """The price of input tokens, if the user gave one."""
    max_cost: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.workers <= MAX_WORKERS:
            raise _unusable(f"Cannot make {self.workers} calls at once", f"Use 1 to {MAX_WORKERS}.")
        if self.max_cost is not None and not self.max_cost >= 0:
            raise _unusable(f"Cannot cap the cost at {self.max_cost}", "Give US dollars, from 0.")
        for rate in (self.requests_per_second, self.tokens_per_second):
            if rate is not None and not rate > 0:
                raise _unusable(f"Cannot keep to a rate of {rate}", "Give a number above 0.")

    @classmethod
    def from_env(cls, **defaults: Any) -> Self:
        """`defaults`, overridden by whatever the environment sets."""
        found: dict[str, Any] = {
            "base_url": variable(cls.url_variable) or None,
            "model": variable(cls.model_source) or None,
        }
        for name, (setting, lowest, convert) in cls.numbers.items():
            if (number := number_from_env(name, lowest)) is not None:
                found[setting] = convert(number)
        return cls(**defaults).but(**found)

    def but(self, **changes: Any) -> Self:
        """A copy with each change that is not None."""
        return replace(self, **{name: new for name, new in changes.items() if new is not None})

    @property
    def root(self) -> str:
        """The base URL as the back end's SDK takes it."""
        raise NotImplementedError

    def price(self, model: str) -> Price | None:
        """That of a model as a reply names it; None if it is unknown."""
        raise NotImplementedError

    def expected_price(self, asked: str) -> Price | None:
        """That of a model as a request names it, which may be by an alias."""
        return self.price(asked)

    def has_fixed_price(self, asked: str) -> bool:
        """Whether `expected_price` holds whichever model answers."""
        return self.usd_per_million is not None

    def implied_price(self, cost: float, read: float, written: float) -> Price:
        """The highest prices that a stated cost allows."""
        return Price(cost / read * 1e6, cost / written * 1e6 if written else 0.0)

    def cannot_cap(self, asked: str) -> JudgeError:
        message = f"The cost cannot be capped: the price of the model behind {asked} is unknown"
        return JudgeError("cost_cap", message, self.price_hint)

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.url.hostname or "")

    @cached_property
    def url(self) -> SplitResult:
        """The base URL, once it is known to be a safe place for the key."""
        hint = (
            f"Set {self.url_variable} to the URL that your provider gives, starting with https://."
        )
        try:
            url = urlsplit(self.base_url)
            is_whole = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            is_whole = False
        # The URL is never repeated: it may hold a password.
        if not is_whole or not self.base_url.isprintable() or " " in self.base_url:
            raise _unusable("The API's base URL is not an http or https URL", hint)
        if "@" in url.netloc or url.query or url.fragment:
            raise _unusable("The API's base URL holds credentials, a query or a fragment", hint)
        if url.scheme == "http" and not _is_loopback(url.hostname or ""):
            raise _unusable(
                f"Plain HTTP would expose the key and the content on the way to {url.hostname}",
                f"Use https in {self.url_variable}, or a tunnel that ends on localhost.",
            )
        return url._replace(netloc=url.netloc.lower(), path=url.path.rstrip("/"))


def cap_from_env() -> float | None:
    """`JEV_MAX_COST`. An unusable one is an error, since ignoring it would lift the cap."""
    text = variable("JEV_MAX_COST")
    if (cap := _number(text, 0)) is None and text:
        raise _unusable(f"JEV_MAX_COST is {text!r}", "Give US dollars as a number, such as 0.50.")
    return cap


def number_from_env(name: str, lowest: float) -> float | None:
    """None if the variable is unset, or with a warning if it is unusable."""
    text = variable(name)
    if (number := _number(text, lowest)) is None and text:
        logging.getLogger(__name__).warning(
            "Ignoring %s: it must be a number from %g.", name, lowest
        )
    return number


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(text: str, lowest: float) -> float | None:
    try:
        return number if lowest <= (number := float(text)) < math.inf else None
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _unusable(message: str, hint: str) -> JudgeError:
    return JudgeError("configuration", message, hint)
