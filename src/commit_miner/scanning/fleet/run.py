"""A fleet's scan: fetch every repository, then review the commits that they hold between them."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, TypeVar

from commit_miner.engines.interface import Engine
from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.review.records import Review
from commit_miner.scanning.fleet import tasks
from commit_miner.scanning.fleet.cluster import Cluster
from commit_miner.scanning.fleet.tasks import Failed, Fetch, Fetched, Part, Task
from commit_miner.scanning.loop import Scan
from commit_miner.scanning.watching import past_of
from commit_miner.store import Database, Members
from commit_miner.store.members import Member
from commit_miner.tuning import cores
from commit_miner.workers import spread

_COMMITS_PER_PART = 4000  # Large, so that few machines clone each repository.

T = TypeVar("T")
Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Generator[Any, None, None]]
Batches = Generator[Mapping[int, Review], None, None]


class Fleet(Scan):
    """Only this process writes to the store, and only it asks a host.

    So no review is saved twice, and one gate, cache and cost cap hold for the whole fleet.
    """

    def __init__(
        self,
        database: Database,
        id: str,
        engine: Engine,
        scheduler: str | None = None,
        typed: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(database, id, engine)
        self._members = Members(database, self.before.info.key)
        self._options = self.before.options
        self._scheduler = None if engine.sends_code else scheduler
        self._typed = dict(typed or {})  # Credentials in a URL live here alone.
        self._names = {member.name: member.source for member in self._members.all()}
        self._fetched = 0

    @property
    def activity(self) -> str:
        total = len(self._names)
        if self._fetched < total:
            return f"{self._fetched}/{total} repositories fetched"
        return super().activity

    def _work(self) -> Batches:
        for source in self._names.values():
            self._members.set_error(source, None)
        with ExitStack() as stack:
            anywhere: Spread = self._here
            if self._scheduler:
                anywhere = stack.enter_context(closing(Cluster(self._scheduler))).spread
            yield from self._stages(anywhere)

    def _stages(self, anywhere: Spread) -> Batches:
        yield from self._fetch(anywhere)
        yield from self._review_here() if self.engine.sends_code else self._review(anywhere)
        self._verdicts.add_twins(self._reviews.picks())

    def _placed(
        self, anywhere: Spread, function: Callable[[Any], Iterable[T]], work: Sequence[Task]
    ) -> Iterator[T | None]:
        """A path means this machine's folder, whatever a cluster's worker has by that name."""
        away = [replace(task, clones=None) for task in work if self._scheduler and task.source.url]
        near = [task for task in work if not (self._scheduler and task.source.url)]
        for place, share in ((self._here, near), (anywhere, away)):
            with closing(place(function, share)) as results:
                yield from results

    def _here(
        self, function: Callable[[Any], Any], work: Iterable[Any]
    ) -> Generator[Any, None, None]:
        wanted = None if self.engine.sends_code else self._options.workers
        return spread(function, work, cores(wanted))

    def _fetch(self, anywhere: Spread) -> Batches:
        waiting = [member for member in self._members.all() if not member.is_fetched]
        self._fetched = len(self._names) - len(waiting)
        fetches, found = list[Fetch](), dict[str, Fetched]()
        for member in waiting:
            try:
                fetches.append(self._fetch_of(member))
            except MinerError as error:
                found[member.name] = Fetched(member.name, error=str(error))
        waiting.reverse()
        for result in self._placed(anywhere, tasks.fetch, fetches):
            found.update({result.name: result} if result else {})
            self._record_in_order(waiting, found)
            yield {}
        self._record_in_order(waiting, found)

    def _fetch_of(self, member: Member) -> Fetch:
        past = past_of(self._database, member.name, self._options)
        self.new_watches += [member.name] if past and not past.is_watched else []
        where = (self._source(member), self._options, self._database.clones)
        return Fetch(*where, self._scans.links(member.source), member.ranges, past)

    def _record_in_order(self, waiting: list[Member], found: dict[str, Fetched]) -> None:
        """A shared commit belongs to the first repository of the list that holds it."""
        while waiting and waiting[-1].name in found:
            member = waiting.pop()
            result = found.pop(member.name)
            self._fetched += 1
            if result.error:
                self._members.set_error(member.source, result.error)
                continue
            with self._database.transaction():
                self._record(member, result)

    def _record(self, member: Member, result: Fetched) -> None:
        self._scans.source_key(member.name, result.web_url)
        self._watches.begin(member.name, result.watch_starts_with)
        own = self._members.claim(member.source, result.shas)
        self.done += self._entries.add_pending(member.source, own, self._reuse_key)
        self.total += len(own)
        self._save_surroundings(member.source, result.surroundings)

    def _review(self, anywhere: Spread) -> Batches:
        parts = self._parts(_COMMITS_PER_PART)
        if self._scheduler:
            parts = (replace(part, clones=None) for part in parts)
        out_of_sight: list[Part] = []
        for place, work in ((anywhere, parts), (self._here, out_of_sight)):
            with closing(place(tasks.review, work)) as results:
                for result in results:
                    if not isinstance(result, Failed):
                        yield result or {}
                    elif result.rest.clones:
                        self._members.set_error(self._names[result.rest.source.name], result.error)
                    else:
                        out_of_sight.append(replace(result.rest, clones=self._database.clones))

    def _review_here(self) -> Batches:
        for part in self._parts(None):
            source = self._names[part.source.name]
            try:
                repository = tasks.open_holding(part, list(part.positions))
            except MinerError as error:
                self._members.set_error(source, str(error))
                continue
            yield from self._judge(repository, source)

    def _parts(self, size: int | None) -> Iterator[Part]:
        clones, engine = self._database.clones, self.engine.description
        for member in self._members.all():
            for positions in self._entries.unfinished(member.source, size):
                try:
                    source = self._source(member)
                except MinerError as error:
                    self._members.set_error(member.source, str(error))
                    break
                yield Part(source, self._options, clones, positions, engine)

    def _source(self, member: Member) -> Source:
        source = Source.parse(self._typed.get(member.name, member.name))
        return replace(source, may_prompt=False)  # Workers have no terminal.
