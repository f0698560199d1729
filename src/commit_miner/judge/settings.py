"""Where the hosted judge sends requests, and within what limits."""

import ipaddress
import logging
import math
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from commit_miner.judge.errors import JudgeError
from commit_miner.tuning import MAX_WORKERS

# Variable: the setting, the lowest usable value, and how to read the number.
_NUMBERS: dict[str, tuple[str, float, Any]] = {
    "JEV_TIMEOUT_MS": ("timeout", 1, lambda milliseconds: milliseconds / 1000),
    "JEV_MAX_RETRIES": ("retries", 0, int),
    "JEV_REQUESTS_PER_SECOND": ("requests_per_second", 0.001, float),
    "JEV_TOKENS_PER_SECOND": ("tokens_per_second", 1, float),
    "JEV_REQUEST_QUESTIONS": ("request_questions", 1, int),
    "JEV_REQUEST_TOKENS": ("request_tokens", 1024, int),
    "JEV_STATE_TOKENS": ("state_tokens", 1024, int),
    "JEV_USD_PER_MILLION": ("usd_per_million", 0, float),
}


@dataclass(frozen=True)
class Settings:
    base_url: str = "https://api.typesafe.ai"
    model: str = "jev-latest"
    workers: int = 8
    timeout: float = 15
    """Seconds for each attempt."""
    retries: int = 2
    requests_per_second: float | None = None
    tokens_per_second: float | None = None
    request_questions: int = 1000
    request_tokens: int = 65_536
    """For the state and all questions."""
    state_tokens: int = 32_768
    """For the state and the longest question."""
    usd_per_million: float | None = None
    """The price of input tokens, in place of the list price."""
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
    def from_env(cls, **defaults: Any) -> "Settings":
        """`defaults`, overridden by whatever the environment sets."""
        found: dict[str, Any] = {
            "base_url": _variable("TYPESAFE_BASE_URL") or None,
            "model": _variable("JEV_MODEL") or None,
        }
        for name, (setting, lowest, convert) in _NUMBERS.items():
            if (number := number_from_env(name, lowest)) is not None:
                found[setting] = convert(number)
        return cls(**defaults).but(**found)

    def but(self, **changes: Any) -> "Settings":
        """A copy with each change that is not None."""
        return replace(self, **{name: new for name, new in changes.items() if new is not None})

    @cached_property
    def root(self) -> str:
        """The base URL up to `/v1`, once it is known to be a safe place for the key."""
        hint = "Set TYPESAFE_BASE_URL to a URL such as https://api.typesafe.ai."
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
                "Use https in TYPESAFE_BASE_URL, or a tunnel that ends on localhost.",
            )
        prefix = url.path.rstrip("/").removesuffix("/systemone").removesuffix("/v1")
        return f"{url.scheme}://{url.netloc.lower()}{prefix}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def number_from_env(name: str, lowest: float) -> float | None:
    """None if the variable is unset, or with a warning if it is unusable."""
    if not (text := _variable(name)):
        return None
    try:
        if lowest <= (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    logging.getLogger(__name__).warning("Ignoring %s: it must be a number from %g.", name, lowest)
    return None


def _unusable(message: str, hint: str) -> JudgeError:
    return JudgeError("configuration", message, hint)
