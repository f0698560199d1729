import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.evaluation import metrics

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=1, max_size=30)


def flags(text):
    return np.array([digit == "1" for digit in text])


def test_average_precision_of_a_worked_example():
    scores = np.array([0.9, 0.8, 0.7, 0.1])
    assert metrics.average_precision(flags("1010"), scores) == pytest.approx((1 + 2 / 3) / 2)


@given(ROWS.filter(lambda rows: any(truth for truth, _ in rows)))
def test_average_precision_is_the_mean_precision_at_each_fix(rows):
    truth, scores = map(np.array, zip(*rows, strict=True))
    expected = np.mean([truth[scores >= score].mean() for score in scores[truth]])
    assert metrics.average_precision(truth, scores) == pytest.approx(expected)


def test_each_repository_has_its_own_budget():
    scores, repos = np.array([0.9, 0.8, 0.2, 0.1]), np.array(list("aabb"))
    assert metrics.recall_at(flags("1010"), scores, 0.5, repos) == 1
    assert metrics.recall_at(flags("1010"), scores, 0.5, np.zeros(4)) == 0.5


def test_a_constant_score_catches_only_its_share():
    assert metrics.recall_at(flags("1000000000"), np.ones(10), 0.2, np.zeros(10)) == 0.2


def test_the_threshold_lies_midway_between_separable_classes():
    assert metrics.best_threshold(flags("0011"), np.array([0.1, 0.205, 0.615, 0.9])) == 0.41


def test_an_answer_outside_the_classes_is_a_miss():
    truth, answers = np.array(["fix", "fix", "docs"]), np.array(["fix", "", "docs"])
    assert metrics.macro_f1(truth, answers) == pytest.approx((2 / 3 + 1) / 2)


def test_an_undefined_ratio_is_not_zero():
    assert metrics.hits(flags("00"), flags("00")) == metrics.Hits(0, 0, 0, None, None, None)


def test_calibration_keeps_both_ends():
    bins = metrics.calibration(flags("0110"), np.array([0, 1, 1, 1]))
    assert [(b.low, b.commits, b.share_true) for b in bins] == [(0, 1, 0), (0.9, 3, 2 / 3)]
    assert metrics.calibration_error(bins) == pytest.approx(0.25)


def test_repositories_that_differ_widen_the_range():
    repos = np.repeat(np.arange(10), 100)
    values = repos % 2
    by_repo = metrics.interval(lambda rows: values[rows].mean(), repos)
    by_row = metrics.interval(lambda rows: values[rows].mean(), np.zeros(1000))
    assert by_repo[0] < 0.35 < 0.45 < by_row[0] < 0.5 < by_row[1] < 0.55 < 0.65 < by_repo[1]
