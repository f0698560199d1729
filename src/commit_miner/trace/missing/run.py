"""Which upstream fixes a branch, a fork or a vendored copy lacks."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine, Job
from commit_miner.engines.options import EngineOptions
from commit_miner.history import Commit, Source
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Review
from commit_miner.scanning.saved import DataDir
from commit_miner.store import Answers, Database, Verdicts
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
from commit_miner.trace.missing.comparison import compare
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.sides import Sides, find_sides
from commit_miner.trace.progress import Progress, silent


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
        findings, reviews = _judge_and_compare(sides, judge, on_progress)
        verdicts = Verdicts(database).standing()
    for sha in verdicts.keys() & reviews.keys():
        reviews[sha] = replace(reviews[sha], verdict=verdicts[sha])
    commits = [UpstreamCommit(reviews[f.sha], f, order) for order, f in enumerate(findings, 1)]
    commits.sort(key=lambda commit: commit.urgency)
    return Backlog(tuple(commits), sides, judge.usage)


def _judge_and_compare(
    sides: Sides, engine: Engine, progress: Progress
) -> tuple[list[Finding], dict[str, Review]]:
    reviews: dict[str, Review] = {}
    places = {sha: place for place, sha in enumerate(sides.offered, 1)}

    def judge(job: Job, *, shows_progress: bool = False) -> None:
        with closing(engine.review(job)) as batches:
            for batch in batches:
                reviews.update({r.sha: replace(r, evidence=(), files=()) for r in batch})
                if shows_progress:
                    progress(len(reviews), len(job.shas), "judging")

    def on_read(commits: list[Commit]) -> set[str]:
        if unjudged := [commit for commit in commits if commit.sha not in reviews]:
            judge(Job.of(sides.upstream, unjudged, explain=False))
        if commits:
            progress(places[commits[-1].sha], len(places), "comparing")
        return {commit.sha for commit in commits if is_flagged(reviews[commit.sha])}

    if engine.sends_code or engine.needs_whole_scan:
        judge(Job(sides.upstream, list(sides.offered), explain=False), shows_progress=True)
    findings = compare(sides, on_read)
    if older := [finding.sha for finding in findings if finding.sha not in reviews]:
        judge(Job(sides.upstream, older, explain=False))
    return findings, reviews
