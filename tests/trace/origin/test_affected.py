import pytest

from commit_miner.trace.origin import run as tracing
from commit_miner.trace.origin.suspects import Suspect
from tests.trace.origin.flaws import FIXED, FIXES, FLAWED, OLD, origin_of, release
from tests.trace.samples import filler, function, parser, start_branch


def test_flaw_and_fix_are_both_followed_into_backports(repo, flaw, rows, run):
    start_branch(repo, "old", repo.git("rev-parse", "v1.0"))
    start_branch(repo, "stable", flaw)
    release(repo, "v1.0.1", branch="old")
    release(repo, "v1.0.2", {"parser.c": FLAWED}, branch="old")
    release(repo, "v1.1.1", branch="stable")
    release(repo, "v1.10")
    fix = release(repo, "v2.0", {"parser.c": FIXED})
    backport = repo.commit("Maintenance", {"parser.c": FIXED}, branch="stable")
    release(repo, "v1.1.2", branch="stable")
    undo = repo.commit("Tidy", {"parser.c": FLAWED}, branch="stable")
    release(repo, "v1.1.3", branch="stable")
    affected = ["v1.0.2", "v1.1", "v1.1.1", "v1.1.3", "v1.10"]
    (row,) = rows("origin", repo, fix)
    assert (row["affected"], row["fixed"]) == (affected, ["v1.1.2", "v2.0"])
    assert (row["backports"], row["reopened_by"]) == ([backport], [undo])
    assert ", ".join(affected) in run("origin", repo, fix).stdout


@pytest.mark.parametrize("kind", FIXES)
@pytest.mark.parametrize("path", ["parser.c", "src/http.c"])
def test_undoing_a_fix_opens_the_range_until_it_is_made_again(repo, flaw, kind, path):
    fixed = FIXES[kind](FLAWED)
    fix = release(repo, "v1.2", {"parser.c": fixed})
    release(repo, "v1.3", {"parser.c": None} | {path: fixed + filler("words")})
    undo = repo.commit("Simplify", {path: FLAWED})
    release(repo, "v1.4")
    again = repo.commit("Be careful", {path: fixed})
    release(repo, "v1.5")
    origin = origin_of(repo, fix)
    assert (origin.affected, origin.fixed) == (("v1.1", "v1.4"), ("v1.2", "v1.3", "v1.5"))
    assert (origin.reopened_by, origin.fixed_in) == ((undo,), (fix, again))


def test_undoing_one_of_two_checks_opens_the_range(repo):
    release(repo, "v1.0", {"parser.c": parser()})
    fix = release(repo, "v1.1", {"parser.c": parser(63, 63)})
    release(repo, "v1.2", {"parser.c": parser(63)})
    assert origin_of(repo, fix).affected == ("v1.0", "v1.2")


def test_moving_the_check_into_the_caller_undoes_nothing(repo, flaw):
    fix = release(repo, "v1.2", {"parser.c": FIXES["only adds"](FLAWED)})
    caller = function("serve", "check(request->header_size);", "return read_header(request);")
    release(repo, "v1.3", {"parser.c": FLAWED, "server.c": caller})
    release(repo, "v1.4")
    assert origin_of(repo, fix).affected == ("v1.1",)


def test_moving_and_rewording_the_check_undoes_nothing(repo):
    release(repo, "v1.0", {"parser.c": parser()})
    fix = release(repo, "v1.1", {"parser.c": parser(63)})
    guard = function("guard", "if (header_length > 63)", '    return deny("header is too long");')
    release(repo, "v1.2", {"parser.c": parser(), "guards.c": guard})
    assert origin_of(repo, fix).affected == ("v1.0",)


def test_a_large_commit_that_drops_the_check_opens_the_range(repo):
    release(repo, "v1.0", {"parser.c": parser()})
    fix = release(repo, "v1.1", {"parser.c": parser(63)})
    release(repo, "v1.2", {"parser.c": parser() + "".join(filler(name * 3) for name in "abcdef")})
    assert origin_of(repo, fix).affected == ("v1.0", "v1.2")


def test_code_that_was_dropped_and_brought_back_was_flawed_the_first_time_too(repo, flaw):
    release(repo, "v1.2", {"parser.c": None})
    release(repo, "v1.3", {"parser.c": FLAWED})
    assert origin_of(repo, repo.commit("Fix", {"parser.c": FIXED})).affected == ("v1.1", "v1.3")


def test_a_merge_that_drops_the_fix_does_not_bring_it(repo, flaw):
    start_branch(repo, "stable", flaw)
    fix = release(repo, "v1.1.1", {"parser.c": FIXED}, branch="stable")
    release(repo, "v1.2", parents=[repo.commit("Work", {"a.c": OLD}), fix])
    assert origin_of(repo, fix).affected == ("v1.1", "v1.2")


def test_a_backport_to_another_path_counts_and_one_with_the_same_subject_does_not(repo):
    start_branch(repo, "stable", release(repo, "v1.0", {"parser.c": parser()}))
    release(repo, "v2.0", {"parser.c": None, "src/parser.c": parser()})
    first = repo.commit("Check a length", {"src/parser.c": parser(63)})
    second = release(repo, "v2.1", {"src/parser.c": parser(63, 63)}, "Check a length")
    release(repo, "v1.0.1", {"parser.c": parser(63)}, "Check a length", branch="stable")
    assert origin_of(repo, first).affected == ("v1.0", "v2.0")
    assert origin_of(repo, second).affected == ("v1.0", "v1.0.1", "v2.0")


@pytest.mark.parametrize(
    ("message", "is_backport"),
    [("Port the fix for CVE-2026-1234", True), ("Backport (#77)", True), ("Fix the log", False)],
)
def test_a_reworded_backport_counts_only_if_it_names_the_fix(repo, flaw, message, is_backport):
    start_branch(repo, "stable", flaw)
    fix = release(repo, "v2.0", {"parser.c": FIXED}, "Fix (#77)\n\nThis is CVE-2026-1234.")
    reworded = FLAWED.replace("memcpy", "copy_bounded_v1")
    release(repo, "v1.1.1", {"parser.c": reworded}, message, branch="stable")
    assert origin_of(repo, fix).affected == (("v1.1",) if is_backport else ("v1.1", "v1.1.1"))


def test_half_a_backport_is_no_fix_whatever_its_message_says(repo):
    start_branch(repo, "stable", release(repo, "v1.0", {"parser.c": parser()}))
    fix = release(repo, "v2.0", {"parser.c": parser(63, 63)})
    message = f"Work\n\n(cherry picked from commit {fix})"
    release(repo, "v1.0.1", {"parser.c": parser(63)}, message, branch="stable")
    assert origin_of(repo, fix).affected == ("v1.0", "v1.0.1")


def test_a_branch_that_removed_the_code_is_neither_affected_nor_fixed(repo, flaw):
    start_branch(repo, "stable", flaw)
    release(repo, "v1.1.1", {"parser.c": OLD}, branch="stable")
    origin = origin_of(repo, repo.commit("Fix", {"parser.c": FIXED}))
    assert (origin.affected, origin.fixed, len(origin.fixed_in)) == (("v1.1",), (), 1)


@pytest.mark.parametrize("score", [0.15, 0.89])
def test_a_wrong_first_suspect_does_not_empty_the_list(repo, flaw, monkeypatch, run, score):
    repo.commit("Notes", {"NEWS": "Soon"})
    late = origin_of(repo, "HEAD").fix
    fix = repo.commit("Fix", {"parser.c": FIXED})
    early = origin_of(repo, fix).suspects[0].commit
    doubtful = [Suspect(late, score, "a guess"), Suspect(early, 0.01, "another")]
    monkeypatch.setattr(tracing, "rank", lambda _: doubtful)
    origin = origin_of(repo, fix)
    assert origin.affected == ("v1.1",)
    is_doubtful = "No suspect is likely enough" in run("origin", repo, fix).stdout
    assert is_doubtful == (not origin.introduced_by) == (score < 0.25)


def test_only_the_changed_package_s_releases_are_listed(repo):
    start = release(repo, "http@1.0.0", {"packages/http/parser.c": FLAWED})
    for tag in ("cache@3.0.0", "before-the-merge"):
        repo.git("tag", tag, start)
    fix = release(repo, "http@1.0.1", {"packages/http/parser.c": FIXED})
    assert origin_of(repo, fix).affected == ("http@1.0.0",)
