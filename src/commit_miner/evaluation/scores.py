"""The figures of an evaluation. One that its labels cannot support is None."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from commit_miner.evaluation import metrics
from commit_miner.evaluation.cases import Case
from commit_miner.evaluation.metrics import Array, Bin, Hits
from commit_miner.evaluation.truth import CLASS_OF_TYPE
from commit_miner.review.labels import SECURITY_FIX, SECURITY_TYPES

Range = tuple[float, float] | None


@dataclass(frozen=True)
class Answer:
    """What the engine said of a case."""

    case: Case
    subject: str
    type: str
    security_fix: float
    cwe_ranking: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    commits: int
    fixes: int
    average_precision: float
    range: Range
    budget: float
    recall_at_budget: float


@dataclass(frozen=True)
class CweScores:
    fixes: int
    top_1: float
    top_3: float


@dataclass(frozen=True)
class SecurityScores:
    commits: int
    flagged: Hits
    """Typed `Security fix` or `Security review`."""
    typed_as_fix: Hits
    ranking: Ranking | None
    silent: Ranking | None
    suggested_threshold: float | None
    at_suggested_threshold: Hits | None
    calibration: list[Bin]
    calibration_error: float
    cwe: CweScores | None


@dataclass(frozen=True)
class BugFixScores:
    commits: int
    hits: Hits
    range: Range


@dataclass(frozen=True)
class ChangeScores:
    commits: int
    macro_f1: float
    range: Range
    accuracy: float
    classes: dict[str, Hits]


def security_scores(answers: Sequence[Answer], budget: float) -> SecurityScores | None:
    if not (answers := [a for a in answers if a.case.truth.is_security_fix is not None]):
        return None
    truth, scores = _security_columns(answers)
    types = np.array([answer.type for answer in answers])
    ranking = _ranking(answers, budget)
    threshold = metrics.best_threshold(truth, scores) if ranking else None
    bins = metrics.calibration(truth, scores)
    return SecurityScores(
        len(answers),
        metrics.hits(truth, np.isin(types, SECURITY_TYPES)),
        metrics.hits(truth, types == SECURITY_FIX),
        ranking,
        _ranking([answer for answer in answers if answer.case.truth.is_silent], budget),
        threshold,
        metrics.hits(truth, scores >= threshold) if threshold else None,
        bins,
        metrics.calibration_error(bins),
        _cwe_scores([answer for answer in answers if answer.case.truth.cwes]),
    )


def bug_fix_scores(answers: Sequence[Answer]) -> BugFixScores | None:
    if not (answers := [a for a in answers if a.case.truth.is_bug_fix is not None]):
        return None
    truth = np.array([answer.case.truth.is_bug_fix for answer in answers])
    flagged = _classes(answers) == "fix"
    f1_range = metrics.interval(lambda r: metrics.hits(truth[r], flagged[r]).f1, _repos(answers))
    return BugFixScores(len(answers), metrics.hits(truth, flagged), f1_range)


def change_scores(answers: Sequence[Answer]) -> ChangeScores | None:
    if not (answers := [answer for answer in answers if answer.case.truth.change_class]):
        return None
    truth, given = np.array([a.case.truth.change_class for a in answers]), _classes(answers)
    return ChangeScores(
        len(answers),
        metrics.macro_f1(truth, given),
        metrics.interval(lambda rows: metrics.macro_f1(truth[rows], given[rows]), _repos(answers)),
        float(np.mean(truth == given)),
        metrics.class_hits(truth, given),
    )


def _ranking(answers: Sequence[Answer], budget: float) -> Ranking | None:
    truth, scores = _security_columns(answers)
    if truth.all() or not truth.any():
        return None

    def precision(rows: Array) -> float | None:
        return metrics.average_precision(truth[rows], scores[rows]) if truth[rows].any() else None

    repos = _repos(answers)
    return Ranking(
        len(answers),
        int(truth.sum()),
        metrics.average_precision(truth, scores),
        metrics.interval(precision, repos),
        budget,
        metrics.recall_at(truth, scores, budget, repos),
    )


def _cwe_scores(fixes: Sequence[Answer]) -> CweScores | None:
    def top(count: int) -> float:
        right = sum(not fix.case.truth.cwes.isdisjoint(fix.cwe_ranking[:count]) for fix in fixes)
        return right / len(fixes)

    return CweScores(len(fixes), top(1), top(3)) if fixes else None


def _security_columns(answers: Sequence[Answer]) -> tuple[Array, Array]:
    truth = np.array([answer.case.truth.is_security_fix for answer in answers], dtype=bool)
    return truth, np.array([answer.security_fix for answer in answers])


def _classes(answers: Sequence[Answer]) -> Array:
    return np.array([CLASS_OF_TYPE.get(answer.type, "") for answer in answers])


def _repos(answers: Sequence[Answer]) -> Array:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(answer.case.repo, len(numbers)) for answer in answers])
