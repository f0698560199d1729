"""An audit: a fleet's scan, with a look-up before it and an assessment after it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from commit_miner.audit import tasks
from commit_miner.audit.assessment import Suspects
from commit_miner.audit.lookup.announced import Announced
from commit_miner.audit.lookup.run import LookedUp, Lookup
from commit_miner.audit.packages import Package
from commit_miner.audit.records import NOT_FINISHED, Record
from commit_miner.audit.results import PackageResult, audited_packages
from commit_miner.audit.tasks import Assess, PinFetch, Records
from commit_miner.audit.upgrades import unmatched, upgrade_by_advisories
from commit_miner.digests import digest
from commit_miner.engines.interface import Engine
from commit_miner.review.filters import Filters
from commit_miner.review.records import Entry
from commit_miner.scanning.fleet.listing import Listed
from commit_miner.scanning.fleet.run import Batches, Fleet, Spread
from commit_miner.scanning.fleet.tasks import Fetch, Fetched
from commit_miner.scanning.saved import EVERYTHING
from commit_miner.store import Database, Packages
from commit_miner.store.members import Member


class Audit(Fleet):
    """A `Scan` of what came after each package's version. `results` gives the packages."""

    def __init__(
        self,
        database: Database,
        id: str,
        engine: Engine,
        scheduler: str | None = None,
        typed: Sequence[Package] = (),
    ) -> None:
        """`typed` are the packages as they were read, with any credentials that are not saved."""
        super().__init__(database, id, engine, scheduler)
        self._store = Packages(database, self.before.info.key)
        self._records = self._store.read(Record.decode)
        self._earlier = {record.package: record for record in self._earlier_records()}
        packages = [
            record.resolved or self._earlier.get(record.package, record).resolved or given
            for record, given in zip(
                self._records, typed or [r.package for r in self._records], strict=True
            )
        ]
        urls = (package.upstream.url for package in typed if package.upstream)
        self._typed |= {Listed(url).name: url for url in urls if "@" in url}
        name = Path(self.before.info.source)
        project = name if name.is_dir() else name.parent
        self._lookup = Lookup(packages, self._options.advisories, self._options.mirrors, project)
        self._by_source = defaultdict[str, list[int]](list)

    @property
    def hosts(self) -> list[str]:
        """Those that may be asked about the packages. Their repositories' hosts come on top."""
        return self._lookup.hosts

    @property
    def activity(self) -> str:
        if self._lookup.done < len(self._records):
            return f"{self._lookup.done}/{len(self._records)} packages looked up"
        return super().activity

    def results(self, filters: Filters = EVERYTHING) -> list[PackageResult]:
        """Do all the work, and give every package, worst first."""
        for _ in self.batches():
            pass
        results = audited_packages(self.saved(), filters)
        self.mark_delivered(results)
        return results

    def mark_reported(self, but: Iterable[str] = ()) -> None:
        """Reviews are not what an audit reports: see `mark_delivered`."""

    def mark_delivered(self, results: Collection[PackageResult]) -> None:
        """Tell the watch that these fixes and advisories have reached their reader."""
        if self._options.new:
            keys = (f"{r.package.without_version} {key}" for r in results for key in r.keys)
            self._watches.add(self.before.info.source, keys)

    def _stages(self, anywhere: Spread) -> Batches:
        try:
            for _ in self._lookup.run():
                yield {}
            self._enlist()
            yield from super()._stages(anywhere)
            for result in self._placed(anywhere, tasks.assess, list(self._assessments())):
                if result and result.error:
                    self._members.set_error(self._names[result.name], result.error)
                elif result:
                    self._save(result.records)
                    self._save_surroundings(self._names[result.name], result.surroundings)
                yield {}
        finally:
            self._explain_failures()

    def _earlier_records(self) -> list[Record]:
        """Those of the last audit of the same manifests: most will not have changed."""
        for info in self._scans.all(self.before.info.source) if self._options.cache else ():
            if info.id != self.id and (packages := Packages(self._database, info.key)):
                return [record for record in packages.read(Record.decode) if not record.reason]
        return []

    def _enlist(self) -> None:
        """Save what the look-up found, and make each repository a member of the fleet."""
        name, reported = self.before.info.source, defaultdict[str, list[str]](list)
        if self._options.new:
            watch = self._watches.read(name)
            self.new_watches += [] if watch.first else [name]
            self._watches.begin(name, [name])
            for package, _, key in (key.partition(" ") for key in watch.reported):
                reported[package].append(key)
        records = {}
        for position, found in enumerate(self._lookup.results):
            record = _looked_up(self._records[position], found)
            earlier = self._earlier.get(record.package)
            records[position] = replace(
                record,
                pin=record.pin or (earlier.pin if earlier else None),
                reported=tuple(reported[record.package.without_version]),
            )
            if record.source:
                self._by_source[record.source].append(position)
        with self._database.transaction():
            self._save(records)
            for source in self._by_source:
                self._names[source] = self._scans.source_key(source)
                self._members.add(self._names[source], [])

    def _fetch_of(self, member: Member) -> Fetch:
        records = {position: self._records[position] for position in self._by_source[member.name]}
        where = (self._source(member), self._options, self._database.clones)
        return PinFetch(*where, known_links=(), ranges=(), past=None, records=records)

    def _record(self, member: Member, result: Fetched) -> None:
        super()._record(member, result)
        self._save(result.details)

    def _assessments(self) -> Iterator[Assess]:
        entries, unjudged = defaultdict[int, list[Entry]](list), Counter[int]()
        for source, entry, is_complete in self._entries.notable():
            entries[source].append(entry)
            unjudged[source] += not is_complete and not entry.verdict
        for member in self._members.all():
            if member.error or not member.is_fetched:
                continue
            suspects = Suspects.among(entries[member.source])
            records, announced = dict[int, Record](), dict[int, Sequence[Announced]]()
            for position in self._by_source[member.name]:
                record = self._records[position]
                announced[position] = self._lookup.results[position].announced or ()
                basis = str(digest(record.pin, suspects, announced[position]))
                earlier = self._earlier.get(record.package)
                if record.pin and earlier and earlier.basis == basis:
                    self._save({position: _with_findings(record, earlier)})
                elif record.pin:
                    records[position] = replace(record, basis=basis)
            if unread := unjudged[member.source]:
                self._members.set_error(member.source, f"{unread:,} commits could not be judged")
            if records:
                where = (self._source(member), self._options, self._database.clones)
                yield Assess(*where, records, announced, suspects)

    def _explain_failures(self) -> None:
        """A package whose repository failed is unchecked, whatever was found before that."""
        for member in (member for member in self._members.all() if member.error):
            for position in self._by_source[member.name]:
                record = self._records[position]
                how = (
                    f"`resume` tries again, and `--source {record.package.name}=URL` names another"
                )
                if record.reason in (None, NOT_FINISHED):
                    self._save(
                        {
                            position: replace(
                                record, reason=f"{(member.error or '').rstrip('.')}. {how}."
                            )
                        }
                    )

    def _save(self, records: Records) -> None:
        self._store.save(records.items())
        fixes = (fix for record in records.values() for fix in record.fixes)
        self._verdicts.add_twins((twin, fix.sha) for fix in fixes for twin in fix.twins)
        for position, record in records.items():
            self._records[position] = record


def _looked_up(record: Record, found: LookedUp) -> Record:
    """Until its history is checked, a package has what an advisory scanner would say of it."""
    package, announced, version = found.package, found.announced or (), found.package.version or ""
    is_pinned = bool(version or (package.upstream and package.upstream.revision))
    reason = package.problem or (None if is_pinned else "It is not pinned to a version or commit.")
    if not reason and not package.upstream:
        cause = "No repository is known for it"
        cause += f", since {found.source_error}" if found.source_error else ""
        reason = f"{cause}: name one with `--source {package.name}=URL`."
    return replace(
        record,
        resolved=package.without_credentials(),
        source=Listed(package.upstream.url).name if package.upstream and not reason else None,
        reason=reason or NOT_FINISHED,
        has_advisories=found.announced is not None,
        advisory_error=found.advisory_error,
        fixes=(),
        advisories=unmatched(announced, version) if version else (),
        upgrade_to=upgrade_by_advisories(announced, version) if version else None,
    )


def _with_findings(record: Record, earlier: Record) -> Record:
    return replace(
        record,
        reason=None,
        fixes=earlier.fixes,
        advisories=earlier.advisories,
        upgrade_to=earlier.upgrade_to,
        basis=earlier.basis,
    )
