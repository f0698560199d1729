"""The rule from probabilities to Type, and the filters on top of it."""

import pytest

from commit_miner import Filters, MinerError, Review
from commit_miner.review.labels import labels_of
from commit_miner.review.records import Coverage, Scorer
from commit_miner.review.taxonomy import CATEGORIES

SCORER = Scorer("jev", "test", dict.fromkeys(CATEGORIES, 0.65))


def review(lines=1, **scores):
    coverage = Coverage("full", lines, lines, lines)
    return Review("0" * 40, "complete", scorer=SCORER, probabilities=scores, coverage=coverage)


@pytest.mark.parametrize(
    ("scores", "type_", "cwes"),
    [
        (
            {"security_fix": 0.65, "cwe_22": 0.9, "cwe_79": 0.7},
            "Security fix",
            ("CWE-79", "CWE-22"),
        ),
        ({"security_fix": 0.64, "cwe_79": 0.99}, "Security review", ()),
        ({"security_fix": 0.9, "other_security": 0.9, "bug_fix": 1}, "Security review", ()),
        ({"logic": 0.7, "change_feature": 0.9}, "Bug fix", ()),
        ({"change_feature": 0.8, "change_docs": 0.7}, "Feature", ()),
        ({"change_feature": 0.8, "change_refactor": 0.8}, "Refactor", ()),
        ({"behavior_change": 0.9}, "Unclassified", ()),
        ({"lines": 0}, "Metadata review", ()),
    ],
)
def test_type(scores, type_, cwes):
    assert (review(**scores).type, review(**scores).cwes) == (type_, cwes)


@pytest.mark.parametrize(
    ("filters", "scores", "matches"),
    [
        ({"only": " Security-Fix ,bug"}, {"other_security": 0.7}, True),
        ({"only": ["CWE-79"]}, {"cwe_79": 0.7}, True),
        ({"only": ["performance"]}, {"change_performance": 0.9}, False),
        ({"only": ["unclassified"]}, {"insufficient_context": 0.9}, True),
        ({"only": ["unclassified"]}, {"bug_fix": 0.9}, False),
        ({"only": ["bug"], "cwes": ["79"]}, {"bug_fix": 0.9}, False),
        ({"only": ["bug"], "cwes": ["cwe_79,22"]}, {"bug_fix": 0.9, "cwe_22": 0.9}, True),
        ({"min_probability": 0.3}, {"logic": 0.4}, True),
        ({"min_probability": 0.5}, {"logic": 0.4}, False),
    ],
)
def test_filters(filters, scores, matches):
    filters = Filters(**filters)
    assert filters.matches(review(**scores).at(filters.min_probability)) is matches


def test_a_commit_without_an_answer_is_not_unclassified():
    assert not Filters(only=["unclassified"]).matches(Review("0" * 40, "failed"))


def test_a_category_that_was_not_judged_is_refused():
    Filters(only=["security", "unclassified"]).check({"security_fix"})
    with pytest.raises(MinerError, match="cannot judge CWE-79"):
        Filters(cwes=["79"]).check({"security_fix"})


def test_a_weakness_is_a_label_only_on_a_sure_fix():
    cutoffs = {"security_fix": 0.35, "cwe_79": 0.2}
    doubtful, sure = ({"security_fix": p, "cwe_79": 0.5} for p in (0.6, 0.9))
    assert labels_of(doubtful, cutoffs, sure=0.8) == ("security_fix",)
    assert labels_of(sure, cutoffs, sure=0.8) == ("security_fix", "cwe_79")
