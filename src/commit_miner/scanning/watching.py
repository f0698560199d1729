"""`--new`: every commit is listed until a run has delivered it.

There is no cursor to move, so no failure, force-push or other scan can make a watch skip one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from commit_miner.history import Repository, select
from commit_miner.scanning.options import Options
from commit_miner.store import Database, Entries, Scans, Verdicts, Watches


@dataclass(frozen=True)
class Past:
    """What decides which of a source's commits are news."""

    is_watched: bool
    """False before a watch's first run."""
    start: Sequence[str]
    """History before these commits is not news."""
    settled: frozenset[str]
    """Commits that were reported, or that a person has rejected."""

    def news(self, repository: Repository, options: Options) -> list[str]:
        """All of it, newest first, whatever limit the options set."""
        whole = replace(options, all=True, limit=None)
        owed = set(self.start if self.is_watched else select(repository, options))
        if self.start:
            owed.update(select(repository, whole, after=self.start))
        owed -= self.settled
        return [sha for sha in select(repository, whole) if sha in owed] if owed else []


def past_of(database: Database, source: str, options: Options) -> Past | None:
    """None unless the options ask for new commits."""
    if not options.new:
        return None
    watch = Watches(database, options.watcher).read(source)
    verdicts = Verdicts(database).standing().items()
    settled = frozenset(watch.reported | {sha for sha, v in verdicts if v.decision == "reject"})
    if watch.first:
        return Past(True, watch.first, settled)
    # A first run takes the usual commits, and all that came since the source was first scanned.
    for info in reversed(Scans(database).all(source)):
        earlier = Options(**info.options)
        is_alike = (earlier.range, earlier.paths) == (options.range, options.paths)
        if info.total and is_alike and earlier.commits is None and not earlier.until:
            return Past(False, Entries(database, info.key).shas(), settled)
    return Past(False, (), settled)
