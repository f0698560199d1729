"""A saved audit as its reader sees it: packages, worst first, with verdicts and filters applied."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from commit_miner.audit.packages import Package
from commit_miner.audit.records import KnownAdvisory, Lacking, Record
from commit_miner.engines.combining import SURE
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import security_order
from commit_miner.review.records import Review
from commit_miner.scanning.saved import EVERYTHING, SavedScan


@dataclass(frozen=True)
class Fix:
    review: Review
    """With the release, advisories and twins that hold for this package."""
    state: str
    """What the pinned version's files show: `flawed`, `partly_fixed` or `unsure`."""

    @property
    def is_vouched_for(self) -> bool:
        """An advisory, a twin or a person made it a fix, whatever its own scores are."""
        return bool(self.review.advisories) or self.review.decision == "confirm"

    @property
    def is_doubtful(self) -> bool:
        """Only a middling score speaks for it."""
        return not self.is_vouched_for and (self.review.security or 0) < SURE


@dataclass(frozen=True)
class PackageResult:
    package: Package
    reason: str | None
    """Why it is unchecked, and what to do about it."""
    source: str | None
    tag: str | None
    commit: str | None
    upgrade_to: str | None
    """The lowest version that has every released fix, hidden ones too."""
    fixes: tuple[Fix, ...]
    """Likeliest first."""
    advisories: tuple[KnownAdvisory, ...]
    """Those that apply to it and match none of its fixes."""
    has_advisories: bool
    """Whether advisories were consulted. If not, no fix is known to be unannounced."""
    advisory_error: str | None
    hidden: int
    """How many fixes and advisories a filter, a verdict or an earlier `new` run took away."""

    @property
    def status(self) -> str:
        return "unchecked" if self.reason else "checked"

    @property
    def has_findings(self) -> bool:
        return bool(self.fixes or self.advisories)

    @property
    def is_complete(self) -> bool:
        return not (self.reason or self.advisory_error)

    @property
    def keys(self) -> Iterator[str]:
        """Every sha and advisory id that it lists."""
        for fix in self.fixes:
            yield from (fix.review.sha, *fix.review.twins, *fix.review.advisories)
        yield from (id_ for advisory in self.advisories for id_ in advisory.ids)

    @property
    def weight(self) -> float:
        """How many real flaws to expect: an advisory counts as one, and a fix as its score."""
        ids = {fix.review.advisories[0] for fix in self.fixes if fix.review.advisories}
        silent = (fix.review for fix in self.fixes if not fix.review.advisories)
        chances = (1 if r.decision == "confirm" else r.security or 0 for r in silent)
        return len(ids) + len(self.advisories) + sum(chances)


def audited_packages(scan: SavedScan, filters: Filters = EVERYTHING) -> list[PackageResult]:
    """Every package of a saved audit, worst first. A filter hides fixes, never a package."""
    scan.check(filters)
    records = scan.packages.read(Record.decode)
    wanted = {fix.sha for record in records for fix in record.fixes}
    entries = (entry for entry in scan.entries() if entry.sha in wanted)
    reviews = {review.sha: review for review in scan.reviews_of(entries, filters.min_probability)}
    results = [_result(record, reviews, filters) for record in records]
    return sorted(results, key=lambda r: (-r.weight, not r.reason, r.package.purl))


def _result(record: Record, reviews: dict[str, Review], filters: Filters) -> PackageResult:
    reported = set(record.reported)
    fixes = [
        fix
        for lacking in record.fixes
        if _is_news(lacking, reported) and _passes(fix := _fix(lacking, reviews), filters)
    ]
    advisories = [
        advisory
        for advisory in record.advisories
        if reported.isdisjoint(advisory.ids) and _is_wanted(filters, advisory.cwes, "none")
    ]
    return PackageResult(
        record.package,
        record.reason,
        record.source,
        record.pin.tag if record.pin else None,
        record.pin.sha if record.pin else None,
        record.upgrade_to,
        tuple(sorted(fixes, key=lambda fix: security_order(fix.review))),
        tuple(advisories),
        record.has_advisories,
        record.advisory_error,
        len(record.fixes) + len(record.advisories) - len(fixes) - len(advisories),
    )


def _fix(lacking: Lacking, reviews: dict[str, Review]) -> Fix:
    own = lacking._asdict()
    review = reviews[own.pop("sha")]
    state = own.pop("state")
    return Fix(replace(review, **own), state)


def _is_news(fix: Lacking, reported: set[str]) -> bool:
    """A fix that was reported in silence is news again when it gets an advisory."""
    is_announced = fix.advisories and reported.isdisjoint(fix.advisories)
    return bool(is_announced or reported.isdisjoint([fix.sha, *fix.twins]))


def _passes(fix: Fix, filters: Filters) -> bool:
    review = fix.review
    if review.decision == "reject" and "reject" not in filters.verdicts:
        return False
    if filters.matches(review):
        return True
    cwes = [review.verdict.cwe] if review.verdict and review.verdict.cwe else []
    unannounced = replace(filters, unannounced=filters.unannounced and bool(review.advisories))
    return fix.is_vouched_for and _is_wanted(unannounced, cwes, review.decision or "none")


def _is_wanted(filters: Filters, cwes: Iterable[str], decision: str) -> bool:
    """Whether filters keep something that is known to be a security flaw."""
    is_decided = not filters.verdicts or decision in filters.verdicts
    return is_decided and not filters.unannounced and filters.wants_flaw(cwes)
