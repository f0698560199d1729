"""Which upstream fixes a branch or fork lacks."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.engines.embedded.reviewer import review_commits
from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine, Job
from commit_miner.engines.options import EngineOptions
from commit_miner.history import Commit, Repository, Source
from commit_miner.review.filters import Filters
from commit_miner.review.labels import BUG_FIX, FAILED, NOT_ANALYZED, SECURITY_TYPES
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage
from commit_miner.scanning.saved import DataDir
from commit_miner.store import Answers, Database, Verdicts
from commit_miner.trace.missing.comparison import Comparison, Finding
from commit_miner.trace.missing.sides import find_sides
from commit_miner.trace.progress import Progress, silent


@dataclass(frozen=True)
class UpstreamCommit:
    review: Review
    finding: Finding
    order: int
    """Its place in upstream's history, from 1: pick commits in rising order."""

    @property
    def urgency(self) -> tuple[int, bool, float]:
        """Lowest first: security fixes, unjudged commits, bug fixes, then the rest.

        Within each, what the branch lacks comes before what it has.
        """
        review = self.review
        decision = review.decision
        if decision == "confirm" or (review.type in SECURITY_TYPES and decision is None):
            group = 0
        else:
            group = {FAILED: 1, NOT_ANALYZED: 1, BUG_FIX: 2}.get(review.type, 3)
        return group, not self.finding.is_lacking, -review.probabilities.get("security_fix", 0)


@dataclass(frozen=True)
class Backlog:
    commits: tuple[UpstreamCommit, ...]
    """Every upstream non-merge commit since the fork point, likely security fixes first."""
    base: str
    """The fork point."""
    is_related: bool
    """False if the two share no commit, so that the fork point was judged from their files."""
    usage: Usage

    def select(self, filters: Filters, states: Collection[str] = ()) -> list[UpstreamCommit]:
        wanted = (c for c in self.commits if not states or c.finding.state in states)
        relabelled = (replace(c, review=c.review.at(filters.min_probability)) for c in wanted)
        return [commit for commit in relabelled if filters.matches(commit.review)]

    def trips(self, gate: Filters, threshold: float | None = None) -> list[UpstreamCommit]:
        """The commits that the branch lacks and `gate` matches."""
        lacking = (commit for commit in self.commits if commit.finding.is_lacking)
        return [commit for commit in lacking if gate.trips(commit.review.at(threshold))]

    @property
    def unjudged(self) -> list[UpstreamCommit]:
        """The commits that the branch lacks and the engine failed on: any could be a fix."""
        return [c for c in self.commits if c.finding.is_lacking and not c.review.is_reviewed]


def missing_fixes(
    source: str | os.PathLike[str],
    upstream: str,
    branch: str,
    *,
    fork: str | os.PathLike[str] | None = None,
    filters: Sequence[Filters] = (),
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
    **engine_options: Any,
) -> Backlog:
    """Compare `upstream`, a revision of `source` or `BASE..HEAD`, with `branch`.

    `branch` is looked up in `fork` if that is given. `filters` that will be used on the result
    are checked against the engine before any work.
    """
    options = EngineOptions(**engine_options)
    with Database(data_dir) as database:
        judge = create_engine(options, Answers(database))
        for one in filters:
            one.check(judge.categories)
        repository = Source.parse(source).open(database.clones)
        other = repository if fork is None else Source.parse(fork).open(database.clones)
        sides = find_sides(repository, upstream, other, branch)
        on_notice(judge.description)
        findings, reviews = _compare(Comparison(sides), repository, judge, on_progress)
        verdicts = Verdicts(database).standing()
    for sha in verdicts.keys() & reviews.keys():
        reviews[sha] = replace(reviews[sha], verdict=verdicts[sha])
    commits = [UpstreamCommit(reviews[f.sha], f, order) for order, f in enumerate(findings, 1)]
    commits.sort(key=lambda commit: commit.urgency)
    return Backlog(tuple(commits), sides.base, sides.is_related, judge.usage)


def _compare(
    comparison: Comparison, repository: Repository, engine: Engine, progress: Progress
) -> tuple[list[Finding], dict[str, Review]]:
    reviews: dict[str, Review] = {}
    compared, total = 0, len(comparison.shas)

    def keep(batch: Iterable[Review]) -> None:
        reviews.update({review.sha: replace(review, evidence=(), files=()) for review in batch})

    def on_read(commits: list[Commit]) -> None:
        nonlocal compared
        compared += len(commits)
        if isinstance(engine, EmbeddedEngine):  # Reading the diffs again would double the time.
            keep(review_commits(commits, explain=False))
        progress(compared, total, "comparing")

    findings = comparison.findings(on_read)
    rest = [finding.sha for finding in findings if finding.sha not in reviews]
    with closing(engine.review(Job(repository, rest))) as batches:
        for batch in batches:
            keep(batch)
            progress(len(reviews), len(findings), "judging")
    return findings, reviews
