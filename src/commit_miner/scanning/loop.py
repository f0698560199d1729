"""The scan: commits in, reviews out, each saved before it is handed on."""

import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from typing import Self

from commit_miner.digests import digest
from commit_miner.engines.interface import Engine
from commit_miner.history import Repository, Source
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage
from commit_miner.scanning.choosing import Surroundings, surroundings
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import SavedScan
from commit_miner.store import Database, Entries, Reviews, Scans, Verdicts, Watches

_COMMITS_PER_JOB = 40_000
_LONG_HISTORY = 60_000


class Scan:
    """A scan with work left to do. Stopping early loses nothing: `resume` takes it up."""

    def __init__(self, database: Database, id: str, engine: Engine) -> None:
        self.id = id
        self.engine = engine
        self.before = SavedScan(database, id)
        """The scan as it stood before this run."""
        self.total = self.before.info.total
        self.done = self.before.info.statuses["complete"]
        self.new_watches: list[str] = []
        """The sources whose watch has no history, and starts with this run."""
        self._database = database
        self._watches = Watches(database, self.before.options.watcher)
        self._verdicts = Verdicts(database)
        self._looking: Future[None] | None = None
        self._saved_usage = self.before.info.usage
        self._saving_usage = threading.Lock()
        self._scans = Scans(database)
        self._entries = Entries(database, self.before.info.key)
        self._reviews = Reviews(database, self.before.info.key)
        self._reuse_key = reuse_key(self.before.options, engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[Review]:
        """One review for each commit: each as it ends, then those that needed no work."""
        seen = set[int]()
        with closing(self._saved_batches()) as batches:
            for batch in batches:
                if self._looking:  # A review is whole only with its release and reverts.
                    self._looking.result()
                seen.update(batch)
                yield from self._reviews.at(sorted(batch))
        yield from self._reviews.at(p for p in range(self.total) if p not in seen)
        self.mark_reported()

    def batches(self) -> Generator[Sequence[Review], None, None]:
        """Do the work, yielding reviews once they are saved. An empty batch is a sign of life."""
        with closing(self._saved_batches()) as batches:
            yield from (list(batch.values()) for batch in batches)

    def finish(self) -> SavedScan:
        """Do all the work without looking at each review."""
        for _ in self._saved_batches():
            pass
        self.mark_reported()
        return self.saved()

    def mark_reported(self, but: Iterable[str] = ()) -> None:
        """Tell the watch that the result has reached its reader, all `but` these commits.

        Iterating to the end and `finish` do this. An unfinished scan has reported nothing, since
        the run that repeats it will replace its report.
        """
        if self.before.options.new and self._scans.find(self.id).status == "completed":
            self._watches.mark_reported(self.before.info.key, but)

    def saved(self) -> SavedScan:
        """The scan as it stands now."""
        return SavedScan(self._database, self.id)

    @property
    def usage(self) -> Usage:
        return self.before.info.usage + self.engine.usage

    @property
    def activity(self) -> str:
        """What holds the work up at the moment, if anything."""
        return self.engine.activity

    def _saved_batches(self) -> Generator[Mapping[int, Review], None, None]:
        with self._scans.running(self.id):
            batches = self._work()
            try:
                for batch in batches:
                    self._save_usage()
                    self._reviews.save(batch, self._reuse_key)
                    self.done += len(batch)
                    yield batch
            finally:
                batches.close()  # Calls in flight end first, so that their cost is counted.
                self._save_usage()

    def _save_usage(self) -> None:
        with self._saving_usage:
            if (usage := self.usage) != self._saved_usage:
                self._scans.save_usage(self.id, usage)
                self._saved_usage = usage

    def _work(self) -> Generator[Mapping[int, Review], None, None]:
        """Reviews by their position in the scan."""
        source, clones = Source.parse(self.before.info.source), self._database.clones
        repository = source.open(clones, refresh=not source.is_cloned(clones))
        key = self._scans.source_key(self.before.info.source)
        with ThreadPoolExecutor(1) as helper, closing(self._judge(repository, key)) as batches:
            self._looking = helper.submit(self._look_around, repository, key)
            if self.total > _LONG_HISTORY:  # Its walks need the memory that the engine would take.
                self._looking.result()
            yield from batches
            self._looking.result()

    def _look_around(self, repository: Repository, source: int) -> None:
        shas, options = self._entries.shas(), self.before.options
        key = None
        if options.cache and not options.advisories:  # A folder's records may change.
            key = digest(source, shas, options.range, repository.refs_digest())
            if self._entries.reuse_shipping(key):
                return
        found = surroundings(repository, options, shas, self._scans.links(source))
        self._save_surroundings(source, found)
        if key is not None:
            self._entries.offer_shipping(key)

    def _save_surroundings(self, source: int, found: Surroundings) -> None:
        self._scans.add_links(source, found.links)
        self._entries.save_shipping(source, found.shipping)
        shipping = found.shipping.items()
        self._verdicts.add_twins((sha, one.twin_of) for sha, one in shipping if one.twin_of)

    def _judge(
        self, repository: Repository, source: int
    ) -> Generator[Mapping[int, Review], None, None]:
        """Review one source's unfinished commits, a slice at a time to keep memory flat."""
        options = self.before.options
        at_once = self.engine.needs_whole_scan
        finished = self._entries.shas("complete", source=source) if at_once else ()
        for positions in self._entries.unfinished(source, None if at_once else _COMMITS_PER_JOB):
            job = options.job(repository, list(positions), finished)
            if self.engine.sends_code:
                job = replace(job, save_usage=self._save_usage)
            with closing(self.engine.review(job)) as batches:
                for batch in batches:
                    yield {positions[review.sha]: review for review in batch}


def reuse_key(options: Options, engine: Engine) -> int | None:
    """All that a review depends on besides its commit. A host's answers have their own cache."""
    if engine.sends_code or not options.cache:
        return None
    return digest(engine.description, options.whole_merges, options.rules, options.threshold)
