"""Which upstream fixes a branch, a fork or a vendored copy lacks."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine, Job
from commit_miner.engines.options import EngineOptions
from commit_miner.errors import MinerError
from commit_miner.history import Commit, Repository, Source, read_headers
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Review
from commit_miner.review.twins import with_twins
from commit_miner.scanning.saved import DataDir
from commit_miner.scanning.shipping.run import shipping_of, with_shipping
from commit_miner.store import Answers, Database, Verdicts
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
from commit_miner.trace.missing.comparison import compare
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.nearest import sides_of_copy
from commit_miner.trace.missing.sides import Sides, find_sides
from commit_miner.trace.progress import Progress, silent


def _raise(error: MinerError) -> None:
    raise error


def missing_fixes(
    source: str | os.PathLike[str],
    upstream: str,
    branch: str | os.PathLike[str],
    *,
    fork: str | os.PathLike[str] | None = None,
    advisories: str | None = None,
    filters: Sequence[Filters] = (),
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
    on_stop: Callable[[MinerError], None] = _raise,
    **engine_options: Any,
) -> Backlog:
    """Compare `upstream`, a revision of `source` or `BASE..HEAD`, with `branch`.

    `branch` is a revision, looked up in `fork` if that is given, or else a folder or tarball: a
    `Path` is always one. `filters` that will be used on the result are checked against the engine
    before any work. If the engine stops and `on_stop` returns, the rest are listed as unjudged.
    """
    with Database(data_dir) as database:
        engine = create_engine(EngineOptions(**engine_options), Answers(database))
        for one in filters:
            one.check(engine.categories)
        parsed = Source.parse(source)
        repository = parsed.open(database.clones)
        if fork is None and _is_copy(repository, branch, on_notice):
            sides = sides_of_copy(repository, upstream, branch)
        else:
            other = (
                repository
                if fork in (None, source)
                else Source.parse(fork or source).open(database.clones)
            )
            sides = find_sides(repository, upstream, other, os.fspath(branch))
        on_notice(f"Judging with {engine.description}")
        judge = _Judge(sides, engine, on_progress, on_stop)
        findings = judge.compare()
        latest, standing = Verdicts(database).latest(), Verdicts(database).standing()
    shas = [finding.sha for finding in reversed(findings)]
    shipping = shipping_of(repository, shas, records=advisories)
    twins = ((sha, shipped.twin_of) for sha, shipped in shipping.items() if shipped.twin_of)
    verdicts = with_twins(latest, twins) | standing
    commits = []
    for order, finding in enumerate(findings, 1):
        review = with_shipping(judge.reviews[finding.sha], shipping.get(finding.sha))
        if finding.sha in verdicts:
            review = replace(review, verdict=verdicts[finding.sha])
        commits.append(UpstreamCommit(review, finding, order))
    commits.sort(key=lambda commit: commit.urgency)
    return Backlog(tuple(commits), sides, engine.usage, parsed.web_url(repository))


def _is_copy(
    repository: Repository, branch: str | os.PathLike[str], on_notice: Callable[[str], None]
) -> bool:
    if not isinstance(branch, str):
        return True
    is_revision = repository.find_commits([branch]) != [None]
    if is_revision and os.path.lexists(branch):
        on_notice(f"{branch} is both a revision and a path. For the path, write ./{branch}")
    return not is_revision and (os.path.lexists(branch) or branch.startswith(("./", "../", "/")))


class _Judge:
    """Has each commit judged while its diff is in hand, unless the engine must see them all."""

    def __init__(
        self,
        sides: Sides,
        engine: Engine,
        progress: Progress,
        on_stop: Callable[[MinerError], None],
    ) -> None:
        self.reviews: dict[str, Review] = {}
        self._sides, self._engine = sides, engine
        self._progress, self._on_stop = progress, on_stop
        self._places = {sha: place for place, sha in enumerate(sides.offered, 1)}
        self._has_stopped = False

    def compare(self) -> list[Finding]:
        upstream = self._sides.upstream
        if self._engine.sends_code or self._engine.needs_whole_scan:
            self._judge(Job(upstream, list(self._places), explain=False))
        findings = compare(self._sides, self._on_read)
        older = [finding.sha for finding in findings if finding.sha not in self.reviews]
        self._judge(Job(upstream, older, explain=False))
        return findings

    def _on_read(self, commits: list[Commit]) -> set[str]:
        unjudged = [commit for commit in commits if commit.sha not in self.reviews]
        self._judge(Job.of(self._sides.upstream, unjudged, explain=False))
        if commits:
            self._progress(self._places[commits[-1].sha], len(self._places), "comparing")
        return {commit.sha for commit in commits if is_flagged(self.reviews[commit.sha])}

    def _judge(self, job: Job) -> None:
        if job.shas and not self._has_stopped:
            try:
                self._collect(job)
            except MinerError as error:
                self._has_stopped = True
                self._on_stop(error)
        pending = read_headers(job.repository, [sha for sha in job.shas if sha not in self.reviews])
        self.reviews.update({commit.sha: Review.of(commit, status="pending") for commit in pending})

    def _collect(self, job: Job) -> None:
        with closing(self._engine.review(job)) as batches:
            for batch in batches:
                self.reviews.update({r.sha: replace(r, evidence=(), files=()) for r in batch})
                if self._engine.sends_code:
                    self._progress(len(self.reviews), len(self._places), "judging")
