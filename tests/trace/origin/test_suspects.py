import json

import pytest

from tests.trace.origin.flaws import FIXED, FIXES, FLAWED, OLD, first_suspect, origin_of, release
from tests.trace.samples import filler, function, reader, start_branch


@pytest.mark.parametrize(
    ("right", "wrong", "repaired"),
    [
        ("memcpy(", "copy_fast(", "memcpy("),
        ("> 63", "> 64", ">= 64"),
        (reader("header", 63), reader("header"), reader("header", 63)),
    ],
    ids=["undone", "off by one", "check removed"],
)
def test_the_edit_that_made_the_mistake_is_blamed(repo, right, wrong, repaired):
    code = OLD + reader("header", 63)
    repo.commit("Add a parser", {"parser.c": code})
    mistake = repo.commit("Simplify", {"parser.c": code.replace(right, wrong)})
    code = filler("words") + code
    repo.commit("Count words", {"parser.c": code.replace(right, wrong)})
    fix = repo.commit("Fix an overflow", {"parser.c": code.replace(right, repaired)})
    assert first_suspect(repo, fix) == mistake


@pytest.mark.parametrize("says", ['Fixes: {} ("Add a limit")', "A regression since {}."])
def test_the_commit_that_the_message_names_comes_first(repo, flaw, rows, says):
    named = repo.commit("Add a limit", {"limits.h": "#define LIMIT 4096\n"})
    fix = repo.commit("Fix\n\n" + says.format(named[:12]), {"parser.c": FIXES["only adds"](FLAWED)})
    (row,) = rows("origin", repo, fix)
    assert (row["fix"], row["introduced_by"], row["affected"]) == (fix, [named], [])
    assert [candidate["sha"] for candidate in row["candidates"]][:2] == [named, flaw]


def test_a_name_that_is_no_ancestor_is_not_believed(repo, flaw):
    start_branch(repo, "other", flaw)
    other = repo.commit("Elsewhere", {"other.c": OLD}, branch="other")
    message = f"Fix\n\nFixes: {other}\nFixes: 0123456789ab"
    assert (
        first_suspect(repo, repo.commit(message, {"parser.c": FIXES["only adds"](FLAWED)})) == flaw
    )


def test_unknown_is_an_answer(repo, flaw, rows, run):
    fix = repo.commit("Add a filter", {"filter.c": filler("filters")})
    for row in rows("origin", repo, fix, "v1.0"):
        assert (row["introduced_by"], row["known"]) == ([], False)
    assert "unknown" in run("origin", repo, fix).stdout
    record = json.loads(run("origin", repo, fix, "-f", "osv").stdout)
    assert record["affected"][0]["ranges"][0]["events"][0] == {"introduced": "0"}


def test_unknown_commits_and_shallow_clones_are_refused(repo, flaw, run, tmp_path):
    repo.commit("Notes", {"NEWS": "Soon\n"})
    fix = repo.commit("Fix", {"parser.c": FIXES["only adds"](FLAWED)})
    assert "0badc0de" in run("origin", repo, fix, "0badc0de", code=1).stderr
    for depth in (1, 2):
        clone = tmp_path / f"depth-{depth}"
        repo.git("clone", "-q", "--bare", f"--depth={depth}", repo.path.as_uri(), clone)
        assert "--unshallow" in run("origin", clone, fix, code=1).stderr


def test_a_backported_fix_blames_this_branch_s_copy_of_what_it_names(repo):
    start_branch(repo, "stable", repo.commit("Start", {"parser.c": OLD}))
    original = repo.commit("Read the headers", {"parser.c": FLAWED})
    copy = repo.commit("[1.x] Read the headers", {"parser.c": FLAWED}, branch="stable")
    fix = repo.commit(f"Fix\n\nFixes: {original}", {"parser.c": FIXED}, branch="stable")
    (suspect, *_) = origin_of(repo, fix).suspects
    assert (suspect.commit.sha, suspect.score) == (copy, None)


def test_removing_the_fix_s_line_from_another_function_is_not_the_origin(repo, flaw):
    other = function("send_trailer", "start_trailer();", "check(header_length);", "end_trailer();")
    repo.commit("Send trailers", {"parser.c": FLAWED + other})
    tidy = FLAWED + other.replace("    check(header_length);\n", "")
    release(repo, "v1.2")
    repo.commit("Trailers: cleanups", {"parser.c": tidy})
    origin = origin_of(repo, repo.commit("Fix", {"parser.c": FIXES["only adds"](tidy)}))
    assert (origin.introduced_by, origin.affected) == ((flaw,), ("v1.1", "v1.2"))


@pytest.mark.parametrize("branch", ["fix/overflow", "src"])
def test_a_branch_is_not_taken_for_a_repository(repo, flaw, rows, monkeypatch, branch):
    start_branch(repo, branch, flaw)
    fix = repo.commit("Fix", {"parser.c": FIXED}, branch=branch)
    (repo.path / "src").mkdir()
    monkeypatch.chdir(repo.path)
    assert [row["fix"] for row in rows("origin", branch, "HEAD")] == [fix, flaw]
