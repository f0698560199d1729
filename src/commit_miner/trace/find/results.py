"""What `find` answers."""

from dataclasses import dataclass

from commit_miner.advisories.model import Advisory
from commit_miner.advisories.ranges import Range
from commit_miner.review.records import Review
from commit_miner.trace.find.windows import Window

CONVINCING = 0.5


@dataclass(frozen=True)
class Copy:
    """Another commit that makes the same change: its merge, a backport, or the original."""

    sha: str
    is_merge: bool
    released_in: str | None


@dataclass(frozen=True)
class Candidate:
    """One change, by the commit that an advisory would most likely link."""

    review: Review
    score: float
    """The chance that this change is the fix."""
    reasons: tuple[str, ...]
    released_in: str | None = None
    copies: tuple[Copy, ...] = ()

    @property
    def sha(self) -> str:
        return self.review.sha


@dataclass(frozen=True)
class Found:
    advisory: Advisory
    ranges: tuple[Range, ...]
    """The affected versions, as they were understood."""
    candidates: tuple[Candidate, ...]
    """Best first."""
    is_only_mentioned: bool
    """The repository only mentions the advisory's package, which may be a dependency."""
    windows: tuple[Window, ...]
    """The tags that the advisory's versions point to. Commits outside them were searched too."""
    searched: int
    """How many commits' messages were read."""
    read: int
    """How many commits' diffs were read."""
    notes: tuple[str, ...]
    cost: float | None
    """In US dollars, with the advisories before it in the run; None if the price is unknown."""

    @property
    def is_convincing(self) -> bool:
        return not self.is_only_mentioned and self.candidates[0].score >= CONVINCING


@dataclass(frozen=True)
class Skipped:
    """One of several advisories that was not searched for."""

    name: str
    reason: str
    is_failure: bool
    """False if there is nothing to find: it is withdrawn, or about another project."""
