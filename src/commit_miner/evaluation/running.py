"""Putting labelled commits to an engine."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine
from commit_miner.errors import MinerError
from commit_miner.evaluation import scores
from commit_miner.evaluation.blinding import blinded
from commit_miner.evaluation.cases import Case, Places, Skipped, read_cases
from commit_miner.evaluation.scores import Answer, BugFixScores, ChangeScores, SecurityScores
from commit_miner.history import Repository
from commit_miner.review.records import Review
from commit_miner.review.usage import Usage
from commit_miner.scanning.options import Options
from commit_miner.store import Answers, Database

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Evaluation:
    """Each of the table's `rows` is behind one of the `answers`, or is `skipped`."""

    rows: int
    models: tuple[str, ...]
    usage: Usage
    hidden_prefixes: int
    """How many messages the engine saw without their prefix."""
    unfinished: int
    """How many commits the engine failed on or never reached."""
    stopped: MinerError | None
    security: SecurityScores | None
    bug_fix: BugFixScores | None
    change: ChangeScores | None
    answers: list[Answer]
    skipped: list[Skipped]


def evaluate(
    labels: StrPath,
    *,
    source: StrPath | None = None,
    repos: StrPath | None = None,
    budget: float = 0.05,
    keep_prefixes: bool = False,
    data_dir: StrPath | None = None,
    on_start: Callable[[Engine], object] = lambda engine: None,
    on_progress: Callable[[int, int, Usage], object] = lambda done, total, usage: None,
    **options: Any,
) -> Evaluation:
    """Score an engine on a CSV table of labelled commits. No scan is saved.

    `options` are those of `Options` that say how to judge; the engine is `local` unless named.
    """
    if not 0 < budget <= 1:
        raise MinerError("Bad option: budget must be above 0 and at most 1", "Try 0.05.")
    if repos is not None and not Path(repos).is_dir():
        raise MinerError(f"No such folder: {repos}", "Name the folder that holds the clones.")
    chosen = Options(**options).resolved()
    with Database(data_dir) as database:
        engine = create_engine(chosen, Answers(database))
        on_start(engine)
        folder = None if repos is None else Path(repos)
        cases = read_cases(labels, Places(database.clones, os.fspath(source or ""), folder))
        if not cases.by_repository:
            raise _nothing_to_score(labels, cases.skipped)
        trial = _Trial(engine, chosen, keep_prefixes)
        everything = [case for group in cases.by_repository.values() for case in group]
        stopped = None
        try:
            for repository, group in cases.by_repository.items():
                for _ in trial.run(repository, group):
                    on_progress(
                        len(trial.answers) + len(trial.failures), len(everything), engine.usage
                    )
        except MinerError as error:
            if not trial.answers:
                raise
            stopped = error

    answers = sorted(trial.answers.values(), key=lambda answer: answer.case.lines)
    unfinished = [case for case in everything if case not in trial.answers]
    for case in unfinished:
        cases.skipped += case.skipped(trial.failures.get(case, "the engine stopped before it"))
    return Evaluation(
        cases.rows,
        tuple(sorted(trial.models)),
        engine.usage,
        trial.hidden_prefixes,
        len(unfinished),
        stopped,
        scores.security_scores(answers, budget),
        scores.bug_fix_scores(answers),
        scores.change_scores(answers),
        answers,
        sorted(cases.skipped),
    )


class _Trial:
    """One engine's answers so far."""

    def __init__(self, engine: Engine, options: Options, keep_prefixes: bool) -> None:
        self._engine, self._options, self._keep_prefixes = engine, options, keep_prefixes
        self.answers: dict[Case, Answer] = {}
        self.failures: dict[Case, str] = {}
        self.models: set[str] = set()
        self.hidden_prefixes = 0

    def run(self, repository: Repository, cases: Sequence[Case]) -> Iterator[None]:
        """Yields after each batch of reviews."""
        typed = [case.sha for case in cases if case.truth.is_bug_fix is not None]
        with blinded(repository, [] if self._keep_prefixes else typed) as (readable, copies):
            asked = {copies.get(case.sha, case.sha): case for case in cases}
            job = replace(self._options.job(readable, list(asked)), first_parent=True)
            with closing(self._engine.review(job)) as batches:
                for batch in batches:
                    for review in batch:
                        self._record(asked[review.sha], review)
                    yield

    def _record(self, case: Case, review: Review) -> None:
        if review.is_reviewed and review.scorer and not review.is_unconfirmed:
            score = review.probabilities["security_fix"]
            self.answers[case] = Answer(
                case, review.subject, review.type, score, review.cwe_ranking
            )
            self.models.add(review.scorer.model)
            self.hidden_prefixes += review.sha != case.sha
        elif review.status != "pending":
            self.failures[case] = " ".join(["the review failed.", *review.warnings])


def _nothing_to_score(labels: StrPath, skipped: Sequence[Skipped]) -> MinerError:
    if not skipped:
        return MinerError(f"{labels} has no rows", "Add a row for each labelled commit.")
    first = min(skipped)
    return MinerError(
        f"No row of {labels} can be scored. Line {first.line}: {first.reason}",
        "A row needs a sha, a label such as 1, 0, fix or feat, and a repo or --source.",
    )
