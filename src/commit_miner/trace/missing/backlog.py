"""The result of `missing`: every upstream commit, judged and with its state in the branch."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from commit_miner.history.sources import commit_url
from commit_miner.review.filters import Filters
from commit_miner.review.labels import BUG_FIX, FAILED, NOT_ANALYZED
from commit_miner.review.ranking import fold_twins, is_flagged, security_order
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.sides import Sides


@dataclass(frozen=True)
class UpstreamCommit:
    review: Review
    finding: Finding
    order: int
    """Its place in upstream's history, from 1: pick commits in rising order."""
    needed_by: str | None = None
    """In a selection that would hide it, the commit that it must come before."""
    repairs: str | None = None
    """In a selection that would hide it, the commit that it repairs."""

    @property
    def urgency(self) -> tuple[int, bool, tuple[int, float]]:
        """Lowest first: security fixes, unjudged commits, bug fixes, then the rest.

        Within each, what the branch lacks comes before what it has.
        """
        review = self.review
        if is_flagged(review) and review.decision != "reject":
            group = 0
        else:
            group = {FAILED: 1, NOT_ANALYZED: 1, BUG_FIX: 2}.get(review.type, 3)
        return group, not self.finding.is_lacking, security_order(review)


@dataclass(frozen=True)
class Backlog:
    commits: tuple[UpstreamCommit, ...]
    """Every upstream commit since the fork point but clean merges, likely security fixes first."""
    sides: Sides
    usage: Usage
    web_url: str | None = None

    @property
    def base(self) -> str:
        """The fork point."""
        return self.sides.base

    @property
    def is_related(self) -> bool:
        """False if the two share no commit, so that the fork point was judged from their files."""
        return self.sides.is_related and self.sides.copy is None

    def link(self, sha: str) -> str | None:
        """An upstream commit's page on its forge, if known."""
        return commit_url(self.web_url, sha) if self.web_url else None

    def select(self, filters: Filters, states: Collection[str] = ()) -> list[UpstreamCommit]:
        """The commits that match, each followed by the prerequisites and repairs that do not."""
        wanted = (c for c in self.commits if not states or c.finding.state in states)
        relabelled = (replace(c, review=c.review.at(filters.min_probability)) for c in wanted)
        chosen = [commit for commit in relabelled if filters.matches(commit.review)]
        listed, selection = {commit.finding.sha for commit in chosen}, []
        for commit in chosen:
            selection.append(commit)
            if commit.finding.is_lacking or (commit.finding.match and not states):
                selection += sorted(self._companions(commit, listed), key=lambda c: c.order)
        return selection

    def trips(self, gate: Filters, threshold: float | None = None) -> list[UpstreamCommit]:
        """The commits that the branch lacks and `gate` matches.

        A `threshold` can add to them, but never takes away what the engine's own cutoffs match.
        """
        return [
            commit
            for commit in self.commits
            if commit.finding.is_lacking
            and (gate.trips(commit.review) or gate.trips(commit.review.at(threshold)))
        ]

    @property
    def unjudged(self) -> list[UpstreamCommit]:
        """The commits that the branch lacks and the engine failed on: any could be a fix."""
        return [
            c
            for c in self.commits
            if c.finding.is_lacking and (not c.review.is_reviewed or c.review.is_unconfirmed)
        ]

    @cached_property
    def by_sha(self) -> dict[str, UpstreamCommit]:
        return {commit.finding.sha: commit for commit in self.commits}

    def _companions(self, fix: UpstreamCommit, listed: set[str]) -> Iterable[UpstreamCommit]:
        """What it needs and is not in `listed`, which grows. A repair may need its own."""
        waiting = [fix.finding]
        while waiting:
            finding = waiting.pop()
            for sha in (*finding.after, *finding.follow_ups):
                if sha in listed:
                    continue
                listed.add(sha)
                other = self.by_sha[sha]
                if sha in finding.follow_ups:
                    waiting.append(other.finding)
                    yield replace(other, repairs=finding.sha)
                else:
                    yield replace(other, needed_by=finding.sha)


def with_twins_folded(commits: Sequence[UpstreamCommit]) -> list[UpstreamCommit]:
    """One row for the copies of a change that the branch has, or lacks, in the same way."""
    by_state = defaultdict[object, list[Review]](list)
    for commit in commits:
        by_state[commit.finding.state, commit.finding.is_lacking].append(commit.review)
    kept = {review.sha: review for alike in by_state.values() for review in fold_twins(alike)}
    return [replace(c, review=kept[c.review.sha]) for c in commits if c.review.sha in kept]
