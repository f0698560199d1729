"""Which engine to use, and within what limits."""

import os
from dataclasses import dataclass, replace
from typing import Literal, Self, cast, get_args

from commit_miner.errors import MinerError, require
from commit_miner.review.usage import Usage

EngineName = Literal["auto", "jev", "local", "cascade"]
ENGINES: tuple[str, ...] = get_args(EngineName)


def default_engine() -> EngineName:
    """That of `scan`: `JEV_ENGINE`, else `local`. A key in the environment is no request."""
    name = os.environ.get("JEV_ENGINE", "").strip().lower() or "local"
    if name not in ENGINES:
        raise MinerError(f"JEV_ENGINE is {name!r}", f"Set it to one of {', '.join(ENGINES)}.")
    return cast(EngineName, name)


def has_key() -> bool:
    return bool(os.environ.get("TYPESAFE_API_KEY", "").strip())


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    engine: EngineName = "local"
    workers: int | None = None
    """Calls to a host at once (default 8), or local processes (default one a core)."""
    cache: bool = True
    max_cost: float | None = None
    """US dollars for the whole scan, resumed runs included."""
    cascade_share: float = 0.1

    def __post_init__(self) -> None:
        require(self.engine in ENGINES, f"engine must be one of {', '.join(ENGINES)}")
        require(self.workers is None or self.workers >= 1, "workers must be 1 or more")
        require(self.max_cost is None or self.max_cost >= 0, "max_cost must be 0 or more")
        require(0 < self.cascade_share <= 1, "cascade_share must be above 0 and at most 1")

    def resolved(self) -> Self:
        """With `auto` settled. Only the variable opts in: a key file alone never uploads code."""
        if self.engine != "auto":
            return self
        return replace(self, engine="jev" if has_key() else "local")

    def after_spending(self, usage: Usage) -> Self:
        """With the cost cap lowered by what earlier runs of the scan spent."""
        if self.max_cost is None:
            return self
        spent = sum(model.usd or 0 for model in usage.models)
        return replace(self, max_cost=max(0, self.max_cost - spent))
