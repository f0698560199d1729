"""Reading a saved scan. This needs no key, model or network."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import Self

from commit_miner.errors import MinerError
from commit_miner.history import Commit, Source, read_commits
from commit_miner.history.clones import Clone
from commit_miner.history.sources import commit_url
from commit_miner.review.evidence import Diff, covers, diff_of, saved_diff
from commit_miner.review.filters import Filters
from commit_miner.review.labels import TYPES
from commit_miner.review.ranking import rank, security_order
from commit_miner.review.records import Entry, Review, Section
from commit_miner.scanning.options import Options
from commit_miner.store import (
    Database,
    Entries,
    Members,
    Packages,
    Reviews,
    ScanInfo,
    Scans,
    Verdicts,
)

DataDir = str | os.PathLike[str] | None
EVERYTHING = Filters()


class NotInScan(MinerError):
    """The scan holds no such commit."""


def list_scans(*, data_dir: DataDir = None) -> list[ScanInfo]:
    """Saved scans, newest first."""
    with Database(data_dir) as database:
        return Scans(database).all()


def open_scan(id: str = "latest", *, data_dir: DataDir = None) -> "SavedScan":
    """The scan with this id or unique prefix, or the newest."""
    return SavedScan(Database(data_dir), id)


def forget_scan(id: str, *, data_dir: DataDir = None) -> ScanInfo:
    """Delete a scan, and what only it used. Verdicts, watches and paid answers stay."""
    with Database(data_dir) as database:
        scans = Scans(database)
        sources = {name for name, _ in scans.sources().values()}
        scans.forget(info := scans.find(id))
        for name in sources - {name for name, _ in scans.sources().values()}:
            Clone(database.clones, name).delete()
        return info


class SavedScan:
    """A scan as it stood when it was opened. Use it in `with` to close the store early."""

    def __init__(self, database: Database, id: str, allows: Callable[[str], bool] = bool) -> None:
        self._database = database
        self.info = Scans(database).find(id, allows)
        with database.decoding():
            self.options = Options(**self.info.options)
        self._reviews = Reviews(database, self.info.key)
        self._entries = Entries(database, self.info.key)
        self.packages = Packages(database, self.info.key)
        """Empty unless it is an audit: `audited_packages` reads them."""
        self._totals: dict[float, Counter[str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def check(self, filters: Filters) -> None:
        """Refuse a filter that this scan holds nothing for: its result would mislead."""
        filters.check(self.info.categories)
        if filters.unannounced and "advisories" not in self.info.options:
            raise MinerError("This scan is from before advisories were recorded", "Scan again.")

    def reviews(self, filters: Filters = EVERYTHING) -> Iterator[Review]:
        """The reviews that pass, in history order; without filters, failed and pending too."""
        if not filters:
            return self._reviews.read()
        return self.reviews_of(self.entries(filters), filters.min_probability)

    def entries(self, filters: Filters = EVERYTHING) -> Iterator[Entry]:
        """The same commits as `reviews` gives, in outline and several times faster."""
        self.check(filters)
        if filters.min_probability is None:
            return filter(filters.matches, self._entries.read(filters.needed_labels))
        return filter(filters.matches, self._relabelled(filters.min_probability))

    def reviews_of(self, entries: Iterable[Entry], threshold: float | None) -> Iterator[Review]:
        found = self._reviews.at(entry.position for entry in entries)
        return (review.at(threshold) for review in found)

    def tripping(self, gate: Filters, threshold: float | None = None) -> list[Entry]:
        """The commits that fail a `--fail-on` gate. A `threshold` can only add to them."""
        views = [
            self._entries.read(),
            *([] if threshold is None else [self._relabelled(threshold)]),
        ]
        found = {
            entry.position: entry for view in reversed(views) for entry in view if gate.trips(entry)
        }
        return sorted(found.values(), key=security_order)

    def review(self, prefix: str, filters: Filters = EVERYTHING) -> Review:
        """The one review whose sha starts with `prefix`, among those that pass."""
        self.check(filters)
        found = self._reviews.starting_with(prefix.strip().lower() or " ")
        relabelled = (review.at(filters.min_probability) for review in found)
        match list(islice(filter(filters.matches, relabelled), 2)):
            case [review]:
                return review
            case []:
                passing = f" and passes {filters}" if filters else ""
                raise NotInScan(
                    f"No commit of this scan starts with {prefix!r}{passing}",
                    f"`commit-miner show {self.info.id[:8]}` lists its commits.",
                )
        raise MinerError(f"Several commits start with {prefix}", "Type more of the sha.")

    def unfinished(self) -> Iterator[Review]:
        """Failed reviews, then partial ones, then pending ones."""
        for status in ("failed", "partial", "pending"):
            if self.info.statuses[status]:
                yield from self._reviews.with_status(status)

    def totals(self, threshold: float | None = None) -> dict[str, int]:
        """Every commit of the scan counted by Type, at its own cutoffs or at `threshold`."""
        if threshold is None:
            return dict(self.info.types)
        if threshold not in self._totals:
            deque(self._relabelled(threshold), 0)
        counts = self._totals[threshold]
        return {type_: counts[type_] for type_ in TYPES if counts[type_]}

    def security_fixes(self, filters: Filters = EVERYTHING) -> list[Review]:
        """Commits of a security Type or confirmed by a person, likeliest first.

        Rejected ones are included, last: whoever hides them must say how many.
        """
        return rank(self.reviews(filters) if filters else self._reviews.flagged())

    def saved_evidence(self, review: Review) -> list[Section] | None:
        """What the engine saw, where that was stored."""
        return self._reviews.evidence(review.sha)

    def evidence(self, review: Review) -> list[Section] | None:
        """The sections of its diff, with any scores; None if it is unsaved and cannot be read."""
        diff = next(self.diffs([review]))
        return diff.sections if diff.sections or diff.is_whole else None

    def diffs(self, reviews: Iterable[Review]) -> Iterator[Diff]:
        """Each commit's diff: as saved if that is all of it, else from its repository if it can."""
        rules = self.options.rules
        for source, group in groupby(reviews, key=lambda review: review.source):
            saved = [(review, self.saved_evidence(review) or []) for review in group]
            unsaved = [review.sha for review, evidence in saved if not covers(evidence, review)]
            commits = self._commits(source, unsaved)
            for review, evidence in saved:
                commit = None if covers(evidence, review) else next(commits, None)
                # A commit that was whole when it was scanned may have lost content since.
                if commit and not (commit.problem and (evidence or not commit.files)):
                    yield diff_of(commit, rules, evidence)
                else:
                    yield saved_diff(review, rules, evidence)

    def undone_verdicts(self) -> dict[str, list[str]]:
        """By sha, the time of each verdict that was taken back."""
        undone = Verdicts(self._database).undone()
        return {sha: [verdict.at for verdict in calls] for sha, calls in undone.items()}

    @cached_property
    def members(self) -> list[str]:
        """The sources of a fleet; empty for a scan of one repository."""
        return [member.name for member in Members(self._database, self.info.key).all()]

    def web_url(self, source: str) -> str | None:
        """A source's page on its forge, if known."""
        return self._web_urls.get(source)

    def link(self, review: Review) -> str | None:
        """The commit's page on its forge, if known."""
        if not (project := self.web_url(review.source)):
            return None
        return commit_url(project, review.sha)

    def _relabelled(self, threshold: float) -> Iterator[Entry]:
        """Totals are nearly always wanted next, so they are counted on the way."""
        counts = Counter[str]()
        for entry in self._entries.relabelled(threshold):
            counts[entry.type] += 1
            yield entry
        self._totals[threshold] = counts

    def _commits(self, source: str, shas: Sequence[str]) -> Iterator[Commit]:
        """None at all if the repository is gone."""
        try:
            repository = Source.parse(source).open(self._database.clones, refresh=False)
        except MinerError:
            return
        yield from read_commits(repository, shas, first_parent=self.options.whole_merges)

    @cached_property
    def _web_urls(self) -> dict[str, str | None]:
        return dict(Scans(self._database).sources().values())
