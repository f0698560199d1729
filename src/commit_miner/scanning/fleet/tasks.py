"""The work that a fleet hands out. Each task brings all that a machine needs to do it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from commit_miner.engines.factory import create_engine
from commit_miner.errors import MinerError
from commit_miner.history import Repository, Source
from commit_miner.history.reverts import Link
from commit_miner.review.records import Review
from commit_miner.scanning.choosing import Surroundings, choose, surroundings
from commit_miner.scanning.options import Options
from commit_miner.scanning.watching import Past
from commit_miner.store.database import folders


@dataclass(frozen=True)
class Task:
    source: Source
    options: Options
    clones: Path | None
    """None on a cluster, where each machine has a clone cache of its own."""

    @property
    def cache(self) -> Path:
        return self.clones or folders()[1]


class Fetched(NamedTuple):
    name: str
    shas: Sequence[str] = ()
    surroundings: Surroundings = Surroundings()
    web_url: str | None = None
    watch_starts_with: Sequence[str] = ()
    error: str | None = None
    details: Any = None
    """What another kind of fetch has to add."""


@dataclass(frozen=True)
class Fetch(Task):
    known_links: Sequence[Link]
    ranges: Sequence[str]
    past: Past | None

    def run(self) -> Fetched:
        """Fetch the repository and select its commits."""
        chosen = choose(self.source, self.cache, self.options, self.past, self.ranges)
        repository, shas = chosen.repository, chosen.shas
        options = replace(self.options, range=" ".join(self.ranges).strip() or self.options.range)
        found = surroundings(repository, options, shas, self.known_links)
        web_url = self.source.web_url(repository)
        return Fetched(self.source.name, shas, found, web_url, chosen.watch_starts_with)


@dataclass(frozen=True)
class Part(Task):
    positions: dict[str, int]
    engine: str
    """The description that the worker's engine must share, so that all rows have one model."""


@dataclass(frozen=True)
class Failed:
    rest: Part
    error: str


Done = dict[int, Review]
"""Reviews by their position in the scan."""


def fetch(task: Fetch) -> Iterator[Fetched]:
    try:
        yield task.run()
    except (MinerError, OSError) as error:
        yield Fetched(task.source.name, error=str(error))


def review(part: Part) -> Iterator[Done | Failed]:
    engine = create_engine(replace(part.options, workers=1))
    if engine.description != part.engine:
        raise MinerError("A worker has another model", "Install one release on every machine.")
    left = dict(part.positions)
    try:
        for batch in engine.review(part.options.job(open_holding(part, list(left)), list(left))):
            yield {left.pop(review.sha): review for review in batch}
    except (MinerError, OSError) as error:
        yield Failed(replace(part, positions=left), str(error))


def open_holding(task: Task, shas: Sequence[str]) -> Repository:
    """This machine's copy of the repository, fetched if it lacks these commits."""
    with suppress(MinerError):
        repository = task.source.open(task.cache, refresh=False)
        is_whole = not task.source.url or repository.cut_off.isdisjoint(shas)
        if is_whole and all(repository.find_commits(shas)):
            return repository
    if not task.source.url and not task.clones:
        raise MinerError(f"This worker cannot see {task.source.name}")
    return task.source.open(task.cache)
