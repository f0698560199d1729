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
    """US dollars for the whole scan, resumed runs included. By default `JEV_MAX_COST`."""
    llm: str | None = None
    """A language model at `OPENAI_BASE_URL`, which is then a cascade's second stage."""
    cascade_share: float | None = None
    """By default a tenth for Jev, and at most a fifth for a language model."""
    has_own_host: bool = False
    """Set by `resolved` if a variable names the host, which a resumed scan then needs too."""

    def __post_init__(self) -> None:
        require(self.engine in ENGINES, f"engine must be one of {', '.join(ENGINES)}")
        require(self.workers is None or self.workers >= 1, "workers must be 1 or more")
        require(self.max_cost is None or self.max_cost >= 0, "max_cost must be 0 or more")
        share, llm = self.cascade_share, self.llm
        require(share is None or 0 < share <= 1, "cascade_share must be above 0 and at most 1")
        require(llm is None or (llm.isprintable() and bool(llm.strip())), "llm must name a model")
        require(not llm or self.engine != "jev", "llm cannot be combined with the jev engine")

    def resolved(self) -> Self:
        """With the engine and the cap settled. For `auto`, a key file alone uploads nothing."""
        engine = "cascade" if self.llm else self.engine
        if engine == "auto":
            engine = "jev" if has_key() else "local"
        if engine == "local":
            return replace(self, engine=engine)

        from commit_miner.judge.settings import cap_from_env, variable

        host = "OPENAI_BASE_URL" if self.llm else "TYPESAFE_BASE_URL"
        if self.has_own_host and not variable(host):
            raise MinerError(
                f"This scan began with {host} set. Without it, code would go to another host",
                f"Set {host} again.",
            )
        cap = cap_from_env() if self.max_cost is None else self.max_cost
        return replace(self, engine=engine, max_cost=cap, has_own_host=bool(variable(host)))

    def after_spending(self, usage: Usage) -> Self:
        """With the cost cap lowered by the most that earlier runs of the scan can have spent."""
        cap = self.resolved().max_cost
        return self if cap is None else replace(self, max_cost=max(0, cap - usage.most_usd))
