"""Everything that can be asked of a scan."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Self

from commit_miner.engines.interface import Job
from commit_miner.engines.options import EngineName, EngineOptions, default_engine
from commit_miner.errors import MinerError, require
from commit_miner.history import PathRules, Repository, Selection


@dataclass(frozen=True)
class Options(Selection, EngineOptions):
    """Which commits a scan reads, which engine judges them, and how."""

    new: bool = False
    """Only commits that no earlier run with `new` has delivered."""
    watcher: str = "user"
    """Whom `new` reports to. Each watcher is told of every commit."""
    advisories: str | None = None
    """A folder of OSV records, which say what has been announced."""
    mirrors: tuple[str, ...] = ()
    """For an audit, indexes that only copy a public one."""
    threshold: float | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("commits", "paths", "include", "exclude", "mirrors"):
            if (values := getattr(self, name)) is not None:
                self._set(name, (values,) if isinstance(values, str) else tuple(values))
        if self.advisories is not None:
            self._set("advisories", os.fspath(Path(self.advisories).absolute()))
        for name in ("since", "until"):
            if isinstance(day := getattr(self, name), str):
                self._set(name, parse_date(day))
        Selection.__post_init__(self)
        EngineOptions.__post_init__(self)
        require(self.threshold is None or 0 < self.threshold < 1, "threshold must be within 0 to 1")
        require(not self.new or self.commits is None, "new cannot be combined with named commits")
        PathRules(self.include, self.exclude)

    @classmethod
    def for_scan(cls, engine: EngineName | None = None, **options: Any) -> Self:
        """What was asked of `scan`, with its engine settled."""
        engine = engine or ("local" if options.get("llm") else default_engine())
        return cls(engine=engine, **options).resolved()

    @property
    def rules(self) -> PathRules:
        return PathRules(self.include, self.exclude)

    def job(self, repository: Repository, shas: Sequence[str], finished: Sequence[str] = ()) -> Job:
        return Job(repository, shas, self.whole_merges, self.rules, self.threshold, finished)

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
