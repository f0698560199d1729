"""The page repeats the Type rule in JavaScript. It must agree with Python's, commit for commit."""

import csv
import io
import math
import random
from collections import Counter
from dataclasses import replace

import pytest

from commit_miner import open_scan
from commit_miner.review.labels import TYPES
from commit_miner.review.records import Scorer
from commit_miner.review.taxonomy import CATEGORIES, CHANGES, CWES
from tests.report.pages import subjects, totals
from tests.scripted import ScriptedEngine, scripted_scan

THRESHOLDS = [0, 0.001, 0.07, 0.29, 0.57, 0.65, 0.651, 0.999, 1]
OWN_CUTOFFS = [0.0701, 0.28995, 0.65, 0.6504]
EDGES = [
    min(1, math.nextafter(value, towards))
    for value in THRESHOLDS + OWN_CUTOFFS
    for towards in (0, value, 1)
]
_HIDDEN_BY_THRESHOLD_ALONE = {"Merge", "Metadata review", "Unclassified", "Failed", "Not analyzed"}


@pytest.fixture
def scan(repo, monkeypatch):
    """Scores that tie or sit on a threshold's edge, from two scorers as in a cascade."""
    chance = random.Random(6)
    local = Scorer("local", "test", {id_: chance.choice(OWN_CUTOFFS) for id_ in CATEGORIES}, 0.6)
    pools = [
        list(CATEGORIES),
        ["security_fix", CWES[0].id, CWES[-1].id, "other_security", "bug_fix", "logic"],
        *[[change.id for change in CHANGES]] * 2,
    ]
    script = {"0": "failed", "1": "pending", "merge": {"security_fix": 1.0, "cwe_79": 1.0}}
    for number in range(2, 300):
        near = chance.choice(EDGES)
        values = [chance.choice(EDGES), near, near, near * 0.9999]
        script[str(number)] = {
            id_: chance.choice(values) for id_ in chance.sample(chance.choice(pools), 3)
        }
    tip, *_, root = repo.commits([(str(n), {"a.c": f"{n}\n"} if n % 9 else {}) for n in range(300)])
    side = repo.commit("side", branch="side", parents=[root])
    repo.commit("merge", parents=[tip, side])

    def mixed(engine, job, review=ScriptedEngine.review):
        for [one] in review(engine, job):
            yield [replace(one, scorer=local) if one.scorer and chance.random() < 0.5 else one]

    monkeypatch.setattr(ScriptedEngine, "review", mixed)
    return scripted_scan(repo, script, all=True)


def csv_totals(run, *flags):
    rows = csv.DictReader(io.StringIO(run("export", "-f", "csv", *flags).stdout))
    return Counter(row["Type"] for row in rows)


def labelled(counts):
    return {type_: n for type_, n in counts.items() if type_ not in _HIDDEN_BY_THRESHOLD_ALONE}


def test_totals_equal_the_csvs_at_any_threshold(scan, run, open_report):
    page = open_report()
    assert totals(page) == csv_totals(run)
    assert set(totals(page)) == set(TYPES)
    for threshold in THRESHOLDS:
        page.fill("#threshold", str(threshold))
        assert totals(page) == scan.totals(threshold), threshold
        assert labelled(totals(page)) == labelled(csv_totals(run, "--min-probability", threshold))
    page.click("#reset-threshold")
    assert totals(page) == csv_totals(run)


def test_an_export_at_a_threshold_off_the_grid_keeps_it_exactly(scan, run, open_report):
    flags = ("--min-probability", "0.28995")
    assert totals(open_report(*flags)) == csv_totals(run, *flags)


def test_the_ranking_is_the_terminals(scan, run, open_report):
    ranked = scan.security_fixes()
    run("verdict", ranked[0].sha, "reject")
    run("verdict", ranked[-1].sha, "confirm")
    ranked = open_scan().security_fixes()
    assert subjects(open_report()) == [review.subject for review in ranked[:30]]
