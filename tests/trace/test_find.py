import json
from types import SimpleNamespace

import numpy as np
import pytest

from commit_miner.errors import MinerError
from commit_miner.trace.find.finder import group_changes
from commit_miner.trace.find.run import find_fix, find_fixes
from tests.trace.samples import filler, parser, start_branch

TEXT = "A long cookie overflows `cookie_buffer` in read_cookie(), which corrupts the stack."


def record(fixed="1.1", package="parser", details=TEXT, **more):
    span = {"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": fixed}]}
    affected = [{"package": {"name": package}, "ranges": [span]}]
    return json.dumps({"id": "CVE-2023-1234", "details": details, "affected": affected, **more})


@pytest.fixture
def fix(repo):
    """A quiet fix between a like one and a changelog entry that repeats the advisory."""
    start = {"parser.c": parser(), "meson.build": "project('parser')\n", "README": "Uses zlib.\n"}
    repo.git("tag", "parser-1_0", repo.commit("Start", start))
    repo.commit("Check the header's size", {"parser.c": parser(header=64)})
    sha = repo.commit("Check the size", {"parser.c": parser(header=64, cookie=64)})
    repo.commit("Count lines", {"count.c": filler("lines")})
    repo.commit(
        "Update the changelog for CVE-2023-1234", {"CHANGELOG.md": f"CVE-2023-1234: {TEXT}\n"}
    )
    repo.git("tag", "parser-1_1", repo.commit("Release 1.1", {"VERSION": "1.1\n"}))
    repo.git("tag", "parser-1_2", repo.commit("Count words", {"words.c": filler("words")}))
    return sha


@pytest.mark.parametrize("moving", ["parser-1", "parser-1_0_x"])
def test_a_tag_that_moves_with_its_series_is_no_release(repo, fix, moving):
    repo.git("tag", moving, "parser-1_2")
    [window] = find_fix(repo, record()).windows
    assert (window.name, window.size) == ("parser-1_0..parser-1_1", 5)


def test_the_fix_beats_the_changelog_and_the_version_bump(repo, fix, rows, run, tmp_path):
    (path := tmp_path / "advisory.json").write_text(record())
    listed = rows("find", repo, path)
    assert (listed[0]["sha"], len(listed)) == (fix, 5)
    assert [row["score"] for row in listed] == sorted((r["score"] for r in listed), reverse=True)
    assert any("parser-1_1" in reason for reason in listed[0]["reasons"])
    assert any("cookie" in reason for reason in listed[0]["reasons"])
    shown = run("find", repo, "-", stdin=record()).stdout
    assert "parser-1_0..parser-1_1, 5 commits" in shown
    assert "Nothing is convincing" not in shown


@pytest.mark.parametrize("advisory", [TEXT, record("1.2"), record("1.0.7"), record("nonsense")])
def test_versions_are_evidence_and_no_wall(repo, fix, rows, advisory):
    assert rows("find", repo, advisory)[0]["sha"] == fix


def test_a_linked_commit_comes_first(repo, fix):
    other = repo.git("rev-parse", f"{fix}^")
    links = [{"type": "FIX", "url": f"https://example.com/parser/commit/{other[:10]}"}]
    best = find_fix(repo, record(references=links)).candidates[0]
    assert (best.sha, best.reasons[0]) == (other, "the advisory links it")


def test_it_says_when_nothing_is_convincing(repo, fix, run):
    shown = run("find", repo, "SQL injection in the invoice search page before 9.4.1.").stdout
    assert "Nothing is convincing" in shown
    assert "No tag matches version 9.4.1" in shown


def test_an_advisory_for_another_project_is_refused(repo, fix):
    def about(package):
        return record("7.0", package).replace("2023-1234", "2023-9")

    with pytest.raises(MinerError, match="about django"):
        find_fix(repo, about("django"))
    assert not find_fix(repo, about("zlib")).is_convincing
    assert find_fix(repo, about("django"), any_project=True).candidates[0].sha == fix


def test_a_shallow_clone_and_an_absent_file_are_refused(repo, fix, run, tmp_path):
    repo.git("clone", "-q", "--depth=3", repo.path.as_uri(), clone := tmp_path / "parser")
    assert "--unshallow" in run("find", clone, record(), code=1).stderr
    assert "Cannot read" in run("find", repo, "CVE-2023-1234.json", code=1).stderr


def test_jev_reranks_the_top_few_and_only_when_asked(repo, fix, rows, run, simulator):
    simulator.answer = lambda state, *_: float("header's" in state["message"])
    assert (rows("find", repo, record())[0]["sha"], simulator.calls) == (fix, [])
    assert "cost cap" in run("find", repo, record(), "--engine=jev", "--max-cost=0", code=1).stderr
    best = rows("find", repo, record(), "--engine", "jev")[0]
    assert best["sha"] == repo.git("rev-parse", f"{fix}^")
    assert best["reasons"][0].startswith("Jev: 1.00")
    assert len(simulator.calls) == 7


def test_a_fix_its_merge_and_its_backport_are_one_candidate(repo, run):
    start = repo.commit("Start", {"parser.c": parser(), "meson.build": "project('parser')\n"})
    repo.git("tag", "v1.0", start)
    start_branch(repo, "stable", start)
    ahead = repo.commit("Count lines", {"count.c": filler("lines")})
    start_branch(repo, "topic", ahead)
    fixed = {"parser.c": parser(cookie=64)}
    fix = repo.commit("Check the cookie's size", fixed, branch="topic")
    merge = repo.commit("Merge pull request #7 from ada/topic", fixed, parents=[ahead, fix])
    other = repo.commit("Check the header's size", {"parser.c": parser(header=64, cookie=64)})
    backport = repo.commit("[1.0] Check the cookie's size (#8)", fixed, branch="stable")
    repo.git("tag", "v1.1", other)
    repo.git("tag", "v1.0.1", backport)
    best, *rest = find_fix(repo, f"{TEXT} Patched versions: 1.0.1, 1.1").candidates
    assert {best.sha, *(copy.sha for copy in best.copies)} == {fix, merge, backport}
    assert other in [candidate.sha for candidate in rest]
    assert best.score + sum(candidate.score for candidate in rest) <= 1
    assert "also as " in run("find", repo, TEXT).stdout


@pytest.mark.parametrize(("shares", "first"), [([0.5, 0.4], 1), ([0.7, 0.2], 0)])
def test_a_close_call_between_copies_goes_to_the_default_branch(shares, first):
    leads = [SimpleNamespace(change=0, evidence={"mainline": is_in}) for is_in in (False, True)]
    assert group_changes(leads, np.array(shares)) == [[first, 1 - first]]


@pytest.mark.parametrize(
    ("advisory", "expected"),
    [
        (f"{TEXT}\nNot affected: < 1.1 and >= 1.2", ["parser-1_1..parser-1_2"]),
        (f"{TEXT} It affects parser through 1.0.", ["parser-1_0..parser-1_1"]),
        (record("1:1.1-1"), ["parser-1_0..parser-1_1"]),
        (record("1.0-3+deb12u1"), ["parser-1_0..parser-1_1"]),
        (record("unspecified", details=f"{TEXT} Fixed in 1.1."), ["parser-1_0..parser-1_1"]),
        (record("1.0.7"), []),
    ],
    ids=range(6),
)
def test_versions_point_to_the_release_with_the_fix(repo, fix, advisory, expected):
    assert [window.name for window in find_fix(repo, advisory).windows] == expected


def test_it_says_what_it_understood_and_takes_another_version(repo, fix, run):
    shown = run("find", repo, record("1.2", withdrawn="2024-05-06T00:00:00Z")).stdout
    assert "Read as OSV: CVE-2023-1234; parser; affected before 1.2." in shown
    assert "withdrawn on 2024-05-06" in shown
    shown = run("find", repo, record("1.2"), "--fixed-in", "1.1").stdout
    assert "Fixed in 1.1: parser-1_0..parser-1_1" in shown
    assert "Fixed in 1.2" not in shown
    rejected = json.dumps({"cveMetadata": {"cveId": "CVE-2023-1234", "state": "REJECTED"}})
    assert "CVE-2023-1234 was rejected" in run("find", repo, rejected, code=1).stderr


def test_a_file_name_is_never_searched_for_as_prose(repo, fix, run):
    for name in ("RUSTSEC-2024-0001.toml", "./my advisories/a.json", "advisories/"):
        assert "Cannot read" in run("find", repo, name, code=1).stderr
    assert fix[:10] in run("find", repo, f"{TEXT} See package.json").stdout


def test_a_folder_becomes_osv_records_and_a_bad_file_stops_no_other(repo, fix, run, tmp_path):
    (folder := tmp_path / "advisories" / "2023").mkdir(parents=True)
    files = {
        "README.md": "Our advisories.",
        "a.json": record(),
        "b.json": record(package="django").replace("1234", "5678"),
        "c.json": record(withdrawn="2024-05-06T00:00:00Z"),
        "d.txt": "CVE-2023-9999: SQL injection in the invoice search page before 9.4.1.",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    result = run("find", repo, folder.parent, "-f", "osv")
    traced, unsure = map(json.loads, result.stdout.splitlines())
    (entry,) = traced["affected"]
    assert (traced["id"], entry["versions"]) == ("CVE-2023-1234", ["parser-1_0"])
    assert {"fixed": fix} in entry["ranges"][0]["events"]
    assert (unsure["affected"], unsure["database_specific"]["convincing"]) == ([], False)
    assert "about django" in result.stderr
    assert "withdrawn" in result.stderr
    (folder / "0.json").write_text("{")
    result = run("find", repo, folder, "-f", "jsonl", code=1)
    assert "0.json" in result.stderr
    assert json.loads(result.stdout.splitlines()[0])["sha"] == fix
    assert len(list(find_fixes(repo, folder))) == 5
