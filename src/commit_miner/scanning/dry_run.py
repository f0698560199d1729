"""What a scan would send and cost, found without sending or saving anything."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, Self

from commit_miner.engines.factory import build_engine
from commit_miner.engines.interface import Forecast
from commit_miner.history import Source
from commit_miner.scanning.choosing import choose
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import DataDir
from commit_miner.scanning.watching import past_of
from commit_miner.store import Answers, Database


def dry_run(
    source: str | os.PathLike[str] = ".", *, data_dir: DataDir = None, **options: Any
) -> "DryRun":
    """Takes the options of `scan`, and needs no key."""
    return DryRun(Database(data_dir), Source.parse(source), Options.for_scan(**options))


class DryRun:
    """A scan's plan. Use it in `with` to close the store early."""

    def __init__(self, database: Database, source: Source, options: Options) -> None:
        self.source, self.options = source.name, options
        self.engine = build_engine(options, Answers(database))
        self._database = database
        chosen = choose(source, database.clones, options, past_of(database, source.name, options))
        self._job = options.job(chosen.repository, chosen.shas)
        self.total = len(self._job.shas)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def forecast(self) -> Forecast:
        return self.engine.forecast(self._job)

    def requests(self) -> Iterator[Mapping[str, Any]]:
        """The exact bodies that would be sent, except those that depend on an answer."""
        return self.engine.requests(self._job)
