"""Everything that can be asked of a scan."""

import os
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self, get_args

from commit_miner.errors import MinerError
from commit_miner.history import PathRules, Selection
from commit_miner.review.usage import Usage

EngineName = Literal["auto", "jev", "local", "cascade"]
ENGINES: tuple[str, ...] = get_args(EngineName)


@dataclass(frozen=True)
class Options(Selection):
    """Which commits to read (see `Selection`), and how to judge them."""

    new: bool = False
    """Only commits that earlier scans of this source have not reported."""
    engine: EngineName = "auto"
    threshold: float | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    workers: int | None = None
    """Jev calls at once (default 8), or local processes (default one a core)."""
    cache: bool = True
    max_cost: float | None = None
    """US dollars for the whole scan, resumed runs included."""
    cascade_share: float = 0.1

    def __post_init__(self) -> None:
        for name in ("commits", "paths", "include", "exclude"):
            if (values := getattr(self, name)) is not None:
                self._set(name, (values,) if isinstance(values, str) else tuple(values))
        for name in ("since", "until"):
            if isinstance(day := getattr(self, name), str):
                self._set(name, parse_date(day))
        super().__post_init__()
        _require(self.engine in ENGINES, f"engine must be one of {', '.join(ENGINES)}")
        _require(
            self.threshold is None or 0 < self.threshold < 1, "threshold must be within 0 to 1"
        )
        _require(self.workers is None or self.workers >= 1, "workers must be 1 or more")
        _require(self.max_cost is None or self.max_cost >= 0, "max_cost must be 0 or more")
        _require(0 < self.cascade_share <= 1, "cascade_share must be above 0 and at most 1")
        _require(not self.new or self.commits is None, "new cannot be combined with named commits")
        PathRules(self.include, self.exclude)

    @property
    def rules(self) -> PathRules:
        return PathRules(self.include, self.exclude)

    def resolved(self) -> Self:
        """With `auto` settled. Only the variable opts in: a key file alone never uploads code."""
        if self.engine != "auto":
            return self
        has_key = os.environ.get("TYPESAFE_API_KEY", "").strip()
        return replace(self, engine="jev" if has_key else "local")

    def after_spending(self, usage: Usage) -> Self:
        """With the cost cap lowered by what earlier runs of the scan spent."""
        if self.max_cost is None:
            return self
        spent = sum(model.usd or 0 for model in usage.models)
        return replace(self, max_cost=max(0, self.max_cost - spent))

    def __str__(self) -> str:
        if self.new:
            return f"new commits of {Selection.__str__(replace(self, all=True))}"
        return super().__str__()

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


def parse_date(text: str) -> date:
    try:
        if len(text) == len("YYYY-MM-DD") and "W" not in text:
            return date.fromisoformat(text)
    except ValueError:
        pass
    raise MinerError(f"{text!r} is not a date", "Write it as YYYY-MM-DD, such as 2026-01-31.")


def _require(condition: bool, rule: str) -> None:
    if not condition:
        raise MinerError(f"Bad option: {rule}", "Correct it and try again.")
