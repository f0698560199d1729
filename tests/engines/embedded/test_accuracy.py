"""A floor under the shipped weights, on commits written for this test and never learned from."""

from pathlib import Path

import numpy as np
import pytest

from commit_miner.engines.embedded.reviewer import review_commits
from commit_miner.evaluation import metrics
from commit_miner.review.labels import SECURITY_TYPES
from tests.engines.embedded.samples import commit, file


@pytest.fixture(scope="module")
def judged():
    _, *blocks = Path(__file__).with_name("examples.txt").read_text().strip().split("\n\n")
    rows = [block.splitlines() for block in blocks]
    commits = [commit(message, file(path, *lines)) for message, path, *lines, _ in rows]
    return list(zip(review_commits(commits), (row[-1].split()[1:] for row in rows), strict=True))


@pytest.fixture
def fixes(judged):
    return [(review, cwes) for review, cwes in judged if cwes[0].isdigit()]


@pytest.fixture
def others(judged):
    return [(review, types) for review, types in judged if not types[0].isdigit()]


def test_fixes_are_flagged_and_other_commits_are_not(fixes, others):
    assert sum(review.type in SECURITY_TYPES for review, _ in fixes) >= len(fixes) * 2 / 3
    assert [review.subject for review, _ in others if review.type in SECURITY_TYPES] == []


def test_scores_are_probabilities(fixes, others):
    scores = np.array([review.security for review, _ in fixes + others])
    assert metrics.brier_skill(np.arange(len(scores)) < len(fixes), scores) > 0.25


def test_the_first_cwe_mostly_fits(fixes):
    assert sum(review.cwe_ranking[0][4:] in cwes for review, cwes in fixes) >= len(fixes) - 3


def test_other_commits_mostly_get_their_type(others):
    assert sum(review.type.split()[0] in types for review, types in others) >= len(others) - 2
