"""The scan: commits in, reviews out, each saved before it is handed on."""

import hashlib
import os
import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from typing import Any, Self

from commit_miner import __version__
from commit_miner.choosing import aftermath, choose
from commit_miner.engines import create_engine
from commit_miner.history import Repository, Source
from commit_miner.history.reverts import find_links
from commit_miner.options import Options
from commit_miner.review.engine import Engine, Job
from commit_miner.review.records import Review, Usage
from commit_miner.saved import DataDir, SavedScan
from commit_miner.store import Answers, Database, Reviews, Scans


def scan(
    source: str | os.PathLike[str] = ".", *, data_dir: DataDir = None, **options: Any
) -> "Scan":
    """Select commits and save them as pending. Iterate over the result to have them reviewed.

    `options` are the fields of `Options`, such as `limit=100` or `range="v1.0..v1.1"`.
    """
    origin, chosen = Source.parse(source), Options(**options).resolved()
    database = Database(data_dir)
    return Scan.start(database, origin, chosen, create_engine(chosen, Answers(database)))


def resume(
    id: str = "latest",
    *,
    data_dir: DataDir = None,
    max_cost: float | None = None,
    workers: int | None = None,
) -> "Scan":
    """Take up a saved scan's failed, partial and pending commits.

    Its cost cap still holds, over all its runs together, unless `max_cost` sets another.
    """
    database = Database(data_dir)
    saved = SavedScan(database, id)
    options = replace(saved.options, workers=workers or saved.options.workers)
    if max_cost is not None:
        options = replace(options, max_cost=max_cost)
        Scans(database).save_options(saved.info.id, asdict(options))
    engine = create_engine(options.after_spending(saved.info.usage), Answers(database))
    source = Source.parse(saved.info.source)
    repository = source.open(database.clones, refresh=not source.is_cloned(database.clones))
    return Scan(database, saved.info.id, repository, engine)


class Scan:
    """A scan with work left to do. Stopping early loses nothing: `resume` takes it up."""

    def __init__(self, database: Database, id: str, repository: Repository, engine: Engine) -> None:
        self._database = database
        self._repository = repository
        self.id = id
        self.engine = engine
        self.before = SavedScan(database, id)
        """The scan as it stood before this run."""

    @classmethod
    def start(cls, database: Database, source: Source, options: Options, engine: Engine) -> "Scan":
        repository, shas = choose(database, source, options)
        scans, id_ = Scans(database), str(uuid.uuid4())
        with database.transaction():
            source_key = scans.source_key(source.name, source.web_url(repository))
            key = scans.create(id_, source_key, asdict(options), engine.categories)
            recipe = _recipe(source.name, options, engine)
            Reviews(database, key).add_pending(source_key, shas, recipe)
        started = cls(database, id_, repository, engine)
        is_known = (
            started.before.info.classified == len(shas)
            and repository.find_commits(["HEAD"]) == shas[:1]
        )
        if shas and not is_known:
            revisions = aftermath(repository, options, shas)
            scans.add_links(source_key, find_links(repository, revisions, scans.links(source_key)))
        return started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[Review]:
        """One review for each commit: those that were complete already, then each as it ends."""
        yield from (review for review in self.before.reviews() if review.status == "complete")
        reviews = Reviews(self._database, self.before.info.key)
        source = Scans(self._database).source_key(self.before.info.source)
        with closing(self.batches()) as batches:
            for batch in batches:
                finished = (review for review in batch if review.status != "pending")
                yield from (reviews.annotate(review, source) for review in finished)

    def batches(self) -> Generator[Sequence[Review], None, None]:
        """Do the work, yielding reviews once they are saved. An empty batch is a sign of life."""
        info, options = self.before.info, self.before.options
        scans, reviews = Scans(self._database), Reviews(self._database, info.key)
        recipe = _recipe(info.source, options, self.engine)
        with scans.running(self.id):
            positions = reviews.unfinished()
            try:
                with closing(
                    self.engine.review(job_for(self._repository, list(positions), options))
                ) as batches:
                    for batch in batches:
                        if batch:
                            with self._database.transaction():
                                reviews.save({positions[r.sha]: r for r in batch}, recipe)
                                scans.save_usage(self.id, self.usage)
                        yield batch
            finally:
                scans.save_usage(self.id, self.usage)

    def finish(self) -> SavedScan:
        """Do all the work without looking at each review."""
        for _ in self.batches():
            pass
        return self.saved()

    def saved(self) -> SavedScan:
        """The scan as it stands now."""
        return SavedScan(self._database, self.id)

    @property
    def usage(self) -> Usage:
        return self.before.info.usage + self.engine.usage


def job_for(repository: Repository, shas: Sequence[str], options: Options) -> Job:
    return Job(repository, shas, options.whole_merges, options.rules, options.threshold)


def _recipe(source: str, options: Options, engine: Engine) -> int | None:
    """All that a local review depends on besides its commit. Jev's answers have their own cache."""
    if options.engine != "local" or not options.cache:
        return None
    parts = (
        __version__,
        engine.description,
        source,
        options.whole_merges,
        options.rules,
        options.threshold,
    )
    return int.from_bytes(hashlib.sha256(ascii(parts).encode()).digest()[:8], signed=True)
