"""Shapes of history in which a branch seems to have a fix, or seems to lack one."""

import pytest

from commit_miner.errors import MinerError
from commit_miner.review.filters import Filters
from commit_miner.trace.missing import run as library
from tests.trace.missing.histories import History
from tests.trace.missing.shapes import CHECK, FIX, findings, stable
from tests.trace.samples import filler, parser, reader, start_branch

FIXED = {"parser.c": parser(header=64)}


@pytest.mark.parametrize("seed", [*range(12), 5778, 5916])
@pytest.mark.parametrize("is_vulnerable", [True, False])
def test_the_gate_follows_the_files_in_seeded_histories(tmp_path, seed, is_vulnerable):
    history = History(tmp_path / "history", seed, is_vulnerable=is_vulnerable)
    assert history.trips_the_gate(tmp_path) == is_vulnerable, history.story


@pytest.mark.parametrize(
    ("seed", "most_drift"),
    [
        pytest.param(20386, 2, id="the next function has the check"),
        pytest.param(20288, 2, id="function and variable renamed"),
        pytest.param(20529, 6, id="renamed, moved and rewritten"),
        pytest.param(20057, 6, id="a renamed copy"),
        pytest.param(26020, 6, id="a rewritten copy"),
        pytest.param(28796, 6, id="a copy that is more like the branch's than upstream's"),
        pytest.param(23709, 6, id="twins that were both renamed"),
        pytest.param(20174, 6, id="a like change in another function"),
        pytest.param(20528, 6, id="upstream renamed a variable of the fix"),
        pytest.param(28596, 6, id="upstream moved the fix"),
        pytest.param(33592, 6, id="a later backport reformatted the fix"),
        pytest.param(32415, 6, id="an older fix whose twin upstream renamed"),
        pytest.param(22583, 6, id="an older fix undone under new names"),
        pytest.param(24941, 6, id="an older fix that upstream renamed"),
        pytest.param(25529, 6, id="an older fix that upstream rewrapped"),
        pytest.param(30769, 6, id="an older fix whose twin moved in"),
    ],
)
def test_drift_does_not_hide_a_flaw(tmp_path, seed, most_drift):
    history = History(tmp_path / "history", seed, is_vulnerable=True, most_drift=most_drift)
    assert history.trips_the_gate(tmp_path), history.story


@pytest.mark.parametrize("path", ["parser.c", "lib/reading.c", "twin.c"])
@pytest.mark.parametrize("name", ["header_length", "size"])
def test_an_older_fix_is_followed_through_what_upstream_did_before_the_fork(repo, path, name):
    def files(guard):
        code = reader("header", guard).replace("header_length", name)
        return {"parser.c": None, "twin.c": filler("twin"), path: filler("twin") + code}

    repo.commit("Start", {"parser.c": reader("header"), "twin.c": filler("twin")})
    fix = repo.commit(FIX, {"parser.c": reader("header", 64)})
    start_branch(repo, "stable", repo.commit("Tidy up", files(64)))
    stable(repo, "Speed up reading", files(None))
    assert findings(repo)[fix].state == "reverted"


def test_half_a_backport_is_partly_fixed_and_names_the_other_half(forked, rows, run):
    fix = forked.commit(FIX, {"parser.c": parser(64, 64)})
    stable(forked, f"{FIX}\n\n(cherry picked from commit {fix})", FIXED)
    (row,) = rows("missing", forked, *CHECK)
    assert (row["state"], row["lacking"]) == ("partly_fixed", True)
    assert row["hunks"][0] == {"state": "flawed", "path": "parser.c", "line": 30}
    shown = run("missing", forked, *CHECK, "--fail-on", "security", code=3)
    assert "flawed at parser.c:30" in shown.stdout


@pytest.mark.parametrize("format", ["text", "md"])
def test_twins_are_one_row_but_two_records(forked, rows, run, format):
    start = forked.tips["main"]
    copy = forked.commit(f"[1.x] {FIX}", FIXED, branch="series", parents=[start])
    forked.commit("Merge the series", parents=[forked.commit(FIX, FIXED), copy])
    assert len(rows("missing", forked, *CHECK)) == 2
    shown = run("missing", forked, *CHECK, "-f", format).stdout
    assert shown.count("heap buffer") == shown.count("same change as") == 1
    assert "Filters hide" not in shown


def test_a_verdict_on_one_twin_covers_the_other(forked, run):
    start = forked.tips["main"]
    copy = forked.commit(f"[1.x] {FIX}", FIXED, branch="series", parents=[start])
    forked.commit("Merge the series", parents=[forked.commit(FIX, FIXED), copy])
    run("missing", forked, *CHECK, "--fail-on", "security", code=3)
    run("verdict", copy, "reject", "--source", forked)
    run("missing", forked, *CHECK, "--fail-on", "security")


def test_a_backport_that_was_later_defused_is_unsure(forked):
    fix = forked.commit(FIX, FIXED)
    stable(forked, FIX, FIXED)
    stable(forked, "Allow more", {"parser.c": parser(header="64 && is_strict")})
    found = findings(forked)[fix]
    assert (found.state, found.is_lacking) == ("unsure", True)


def test_a_backport_that_upstream_rewrote_since_is_there(forked):
    fix = forked.commit(FIX, FIXED)
    later = forked.commit("Name the limit", {"parser.c": parser(header="HEADER_MAX")})
    stable(forked, FIX, FIXED)
    stable(forked, "Name the limit", {"parser.c": parser(header="HEADER_MAX")})
    assert [findings(forked)[sha].state for sha in (fix, later)] == ["present", "present"]


@pytest.mark.parametrize(("version", "is_lacking"), [("2.1.18", False), ("2.1.8", True)])
def test_a_later_version_of_a_dependency_holds_its_upgrade(repo, version, is_lacking):
    def pins(version):
        return {"requirements.txt": f"first-package==1.0\nnetty=={version}\nlast-package==1.0\n"}

    start_branch(repo, "stable", repo.commit("Start", pins("2.1.7")))
    fix = repo.commit(FIX, pins("2.1.9"))
    stable(repo, "Upgrade", pins(version))
    assert findings(repo)[fix].is_lacking == is_lacking


@pytest.mark.parametrize(
    ("upstream", "backport"),
    [
        ("Reject long headers (#72)", "Backport #72 to 1.x (#76)"),
        ("Merge pull request from GHSA-v845-jxx5-vc9f", "Backport GHSA-v845-jxx5-vc9f"),
    ],
)
def test_an_altered_backport_is_known_by_its_reference(forked, upstream, backport):
    fix = forked.commit(upstream, FIXED)
    sha = stable(forked, backport, {"parser.c": parser(header=32)}, author="Bo")
    found = findings(forked)[fix]
    assert (found.state, found.match, found.how) == ("adapted", sha, "reference")


def test_a_backport_that_was_merged_up_is_found_behind_the_fork_point(forked):
    fix = forked.commit(FIX, FIXED)
    backport = stable(forked, FIX, FIXED)
    forked.commit("Merge stable", parents=[fix, backport])
    assert [(f.sha, f.state, f.match) for f in findings(forked).values()] == [
        (fix, "present", backport)
    ]


def test_a_fix_made_in_a_merge_is_listed(forked):
    topic = forked.commit(
        "Add", {"x.c": filler("x")}, branch="topic", parents=[forked.tips["main"]]
    )
    ours = forked.commit("Note", {"NEWS": "News\n"})
    merge = forked.commit(FIX, FIXED | {"x.c": filler("x")}, parents=[ours, topic])
    assert findings(forked)[merge].state == "missing"


def test_a_fix_brings_its_prerequisite_and_its_repair_whatever_the_filter(forked, rows):
    def code(guard):
        return {"parser.c": parser(guard).replace("memcpy(header", "copy_in(header")}

    needed = forked.commit("Use the common helper", code(None))
    fix = forked.commit(FIX, code(64))
    repair = forked.commit("Allow one more byte", code(65))
    forked.commit("Describe the options", {"README.md": "Options\n"})
    backlog = library.missing_fixes(forked, "main", "stable")
    chosen = backlog.select(
        Filters(["security"], min_probability=backlog.by_sha[fix].review.security)
    )
    assert [(c.finding.sha, c.needed_by, c.repairs) for c in chosen] == [
        (fix, None, None),
        (needed, fix, None),
        (repair, None, fix),
    ]


def test_min_probability_does_not_turn_the_gate_off(forked, run):
    fix = forked.commit(FIX, FIXED)
    flags = ("--fail-on", "security", "--min-probability", "1")
    assert fix[:10] in run("missing", forked, *CHECK, *flags, code=3).stderr


def test_a_match_is_announced_when_the_engine_stops(forked, run, monkeypatch):
    fix = forked.commit(FIX, FIXED)
    forked.commit("Add a counter", {"count.c": filler("lines")})
    collect = library._Judge._collect

    def stop_early(judge, job):
        collect(judge, type(job)(job.repository, job.shas[:1]))
        raise MinerError("The cost cap was reached")

    monkeypatch.setattr(library._Judge, "_collect", stop_early)
    shown = run("missing", forked, *CHECK, "--fail-on", "security", code=1)
    assert fix[:10] in shown.stderr
    assert "1 commit that the branch lacks could not be judged" in shown.stdout


def test_a_fix_is_not_taken_for_made_in_a_file_of_the_same_name(repo):
    files = {f"p{n}/index.js": reader(f"part{n}") for n in range(30)}
    start_branch(repo, "stable", repo.commit("Start", files))
    fix = repo.commit(FIX, {"p7/index.js": reader("part7", 64)})
    moved = {f"lib/{path}".replace("/p", "/q"): text for path, text in files.items()}
    stable(repo, "Move", dict.fromkeys(files) | moved | {"lib/q8/index.js": reader("part8", 64)})
    (hunk,) = findings(repo)[fix].presence.hunks
    assert (hunk.state, hunk.path) == ("flawed", "lib/q7/index.js")
