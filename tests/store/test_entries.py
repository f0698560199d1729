"""Entries are a shortcut, so they must say what whole reviews say."""

import random
from collections import Counter

import pytest

from commit_miner import Filters, resume, scan
from commit_miner.store import Database
from tests.scripted import scripted_scan

IDS = ["security_fix", "cwe_79", "bug_fix", "change_feature", "change_docs", "behavior_change"]


@pytest.mark.parametrize("threshold", [None, 0, 0.3, 0.65, 1])
def test_filters_and_totals_agree_with_whole_reviews(repo, threshold):
    draw = random.Random(0)
    script = {
        f"Change {i}": {id_: draw.choice([0, 0.3, 0.65, 0.9]) for id_ in draw.sample(IDS, 2)}
        for i in range(60)
    } | {"Broken": "failed", "Waiting": "pending"}
    repo.commits([(name, {"a.py": name} if i % 4 else {}) for i, name in enumerate(script)])
    saved = scripted_scan(repo, script)
    reviews = [review.at(threshold) for review in saved.reviews()]
    assert saved.totals(threshold) == Counter(review.type for review in reviews)
    for only in ([], ["security"], ["bug", "change"], ["unclassified"]):
        filters = Filters(only, min_probability=threshold)
        assert list(saved.reviews(filters)) == list(filter(filters.matches, reviews))


def test_a_review_that_is_done_again_leaves_nothing_behind(repo):
    repo.commit("Kept", {"a.py": "a\n"})
    blob = repo.git("hash-object", "-w", "--stdin", stdin=b"lost\n")
    tree = repo.git("mktree", stdin=f"100644 blob {blob}\tb.py\n".encode())
    repo.git("update-ref", "HEAD", repo.git("commit-tree", tree, "-p", "HEAD", "-m", "Fix XSS"))
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    scan(repo, engine="local").finish()
    assert resume().finish().info.statuses == {"complete": 1, "partial": 1}
    with Database() as database:
        assert database.query("SELECT count(*) FROM reviews") == [(2,)]
