"""A verdict on a folded row covers all that the row stands for."""

import pytest

from commit_miner import Filters, forget_scan, open_scan, record_verdict
from commit_miner.review.records import Verdict
from commit_miner.review.twins import with_twins
from commit_miner.scanning.start import scan_fleet
from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.samples import SHIPPED_SCRIPT, build_releases
from tests.repos import Repo
from tests.scripted import scripted_scan


@pytest.fixture
def shas(repo):
    shas = build_releases(repo)
    scripted_scan(repo, SHIPPED_SCRIPT)
    return shas


def decided():
    return {review.sha: review.decision for review in open_scan().reviews() if review.verdict}


@pytest.mark.parametrize(("named", "twin"), [("fix", "pick"), ("pick", "fix")])
def test_a_rejected_row_stays_away_until_that_is_undone(shas, run, named, twin):
    run("verdict", shas[named], "reject")
    assert decided() == {shas["fix"]: "reject", shas["pick"]: "reject"}
    assert [entry.sha for entry in open_scan().tripping(Filters("security"))] == [shas["silent"]]
    assert f"(given for {shas[named][:10]})" in run("show", "--commit", shas[twin]).stdout
    assert shas[twin] not in run("verdict", "--export", "-").stdout
    run("verdict", shas[twin], "undo")
    assert not decided()


def test_it_holds_in_a_scan_of_one_copy_after_the_first_is_forgotten(shas, repo, rows):
    record_verdict(shas["fix"], "confirm", cwe="22")
    forget_scan("latest")
    scripted_scan(repo, {}, range="v1.0..v1.0.1")
    assert [row["sha"] for row in rows("export", "--cwe", "22")] == [shas["pick"]]
    assert [review.sha for review in open_scan().security_fixes()] == [shas["pick"]]


def test_a_copys_own_verdict_stands_and_a_confirm_outweighs_a_later_reject():
    confirm, reject = Verdict("a", "confirm", "", "2024"), Verdict("b", "reject", "", "2025")
    found = with_twins({"a": confirm, "b": reject}, [("b", "a"), ("c", "a"), ("e", "d")])
    assert found == {"a": confirm, "b": reject, "c": confirm}


def test_it_covers_a_forks_cherry_pick_but_no_other_commit_of_that_name(tmp_path):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    fork.commit("Start")
    fixes, edits = [], []
    for repo, trailer in ((upstream, ""), (fork, "\n\nSigned-off-by: Ada")):
        repo.commit("Add a parser", {"parse.c": BEFORE, "a.c": "0\n"})
        fixes.append(repo.commit(FIX + trailer, {"parse.c": AFTER}))
        edits += [repo.commit("Edit", {"a.c": f"{n}\n"}) for n in (1, 2)]
    scan_fleet([upstream.path, fork.path], workers=1).finish()
    record_verdict(fixes[1], "reject")
    record_verdict(edits[0], "confirm")
    assert decided() == {fixes[0]: "reject", fixes[1]: "reject", edits[0]: "confirm"}
