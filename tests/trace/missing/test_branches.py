import pytest

from commit_miner.errors import MinerError
from commit_miner.trace.missing.run import missing_fixes
from tests.repos import Repo
from tests.trace.missing.shapes import CHECK, FIX, findings, stable
from tests.trace.samples import filler, parser, reader, start_branch


def test_every_commit_is_listed_with_security_fixes_first(forked, rows):
    notes = forked.commit("Describe the options", {"README.md": "Options\n"})
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    tidy = forked.commit("Add a counter", {"count.c": filler("lines")})
    listed = rows("missing", forked, *CHECK)
    assert listed[0]["sha"] == fix
    assert listed[0]["type"].startswith("Security")
    scanned = {row["sha"]: row["type"] for row in rows("scan", forked, "--range", "stable..main")}
    assert {row["sha"]: row["type"] for row in listed} == scanned
    assert {row["sha"]: row["order"] for row in listed} == {notes: 1, fix: 2, tidy: 3}
    assert {(row["state"], row["match"], row["applies"]) for row in listed} == {
        ("missing", None, "clean")
    }


@pytest.mark.parametrize(
    ("message", "guard", "state", "how"),
    [
        ("Backport\n\n(cherry picked from commit {sha})", 64, "present", "trailer"),
        ("Backport\n\n[ Upstream commit {short} ]", 32, "adapted", "trailer"),
        ("Backport\n\ncommit {sha} upstream.", 32, "adapted", "trailer"),
        ("Quite another message", 64, "present", "patch"),
        (f"[1.x] {FIX} (#12)", 32, "adapted", "subject"),
    ],
)
def test_a_backport_is_recognised(forked, message, guard, state, how):
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    moved = parser(header=guard, before="#include <string.h>\n\n")
    stable(forked, "Include a header", {"parser.c": parser(before="#include <string.h>\n\n")})
    backport = stable(forked, message.format(sha=fix, short=fix[:9]), {"parser.c": moved})
    found = findings(forked)[fix]
    assert (found.state, found.match, found.how) == (state, backport, how)


def test_a_squashed_backport_stands_for_each_fix(forked):
    first = forked.commit(FIX, {"parser.c": parser(header=64)})
    second = forked.commit("Bound cookies", {"parser.c": parser(header=64, cookie=64)})
    squash = stable(forked, "Security update", {"parser.c": parser(header=64, cookie=64)})
    found = findings(forked)
    assert [(found[sha].state, found[sha].match) for sha in (first, second)] == [
        ("adapted", squash)
    ] * 2


@pytest.mark.parametrize("files", [{"twin.c": parser(header=64)}, {"parser.c": parser(cookie=64)}])
def test_a_like_change_to_other_code_is_no_backport(forked, files):
    fix = forked.commit("Check the length", {"parser.c": parser(header=64)})
    stable(forked, "Check the length", files)
    assert findings(forked)[fix].state == "missing"


def test_indentation_counts_in_python(repo):
    code = "def serve(user):\n    if user.is_guest:\n        log(user)\n{}    return page(user)\n"
    start_branch(repo, "stable", repo.commit("Start", {"app.py": code.format("")}))
    fix = repo.commit("Check access", {"app.py": code.format("    check_access(user)\n")})
    stable(repo, "Guard guests", {"app.py": code.format("        check_access(user)\n")})
    assert findings(repo)[fix].state == "missing"


@pytest.mark.parametrize("message", ["Revert it\n\nThis reverts commit {}.", "Restore speed"])
@pytest.mark.parametrize("side", ["main", "stable"])
def test_a_fix_reverted_on_either_side_is_not_present(forked, side, message):
    shas = {"main": forked.commit(FIX, {"parser.c": parser(header=64)})}
    shas["stable"] = stable(forked, FIX, {"parser.c": parser(header=64)})
    forked.commit(message.format(shas[side]), {"parser.c": parser()}, branch=side)
    found = findings(forked)[shas["main"]]
    assert (found.state, found.is_lacking) == ("reverted", side == "stable")


def test_a_fix_that_landed_again_is_present(forked):
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    first = stable(forked, FIX, {"parser.c": parser(header=64)})
    stable(forked, f"Revert\n\nThis reverts commit {first}.", {"parser.c": parser()})
    stable(forked, "Try again", {"parser.c": parser(header=64)})
    assert findings(forked)[fix].state == "present"


def test_an_inherited_fix_that_the_branch_reverted_is_listed(repo):
    repo.commit("Start", {"parser.c": parser()})
    start_branch(repo, "stable", fix := repo.commit(FIX, {"parser.c": parser(header=64)}))
    stable(repo, f"Revert\n\nThis reverts commit {fix}.", {"parser.c": parser()})
    assert findings(repo)[fix].state == "reverted"


@pytest.mark.parametrize(
    ("kept", "state"), [(parser(header=64), "present"), (parser(), "reverted")]
)
def test_a_merged_fix_is_present_only_if_the_merge_kept_it(forked, kept, state):
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    own = stable(forked, "Brand it", {"NOTICE": "Ours\n"})
    stable(forked, "Merge main", {"parser.c": kept}, parents=[own, fix])
    found = findings(forked)[fix]
    assert (found.state, found.how) == (state, "ancestry")


@pytest.mark.parametrize(("path", "before"), [("query.c", ""), ("parser.c", parser())])
def test_a_fix_to_code_that_the_branch_never_had_does_not_apply(forked, path, before):
    feature = forked.commit("Read queries", {path: before + reader("query")})
    fix = forked.commit("Bound queries", {path: before + reader("query", 64)})
    found = findings(forked)
    assert found[feature].state == "missing"
    assert (found[fix].state, found[fix].after) == ("not_applicable", (feature,))


def test_a_fix_to_code_that_upstream_moved_is_still_missing(forked):
    rest = filler("bytes") + reader("cookie")
    forked.commit("Split", {"parser.c": rest, "header.c": reader("header")})
    moved = forked.commit(FIX, {"header.c": reader("header", 64)})
    forked.commit("Rename", {"twin.c": None, "other.c": parser()})
    renamed = forked.commit("Bound cookies", {"other.c": parser(cookie=64)})
    found = findings(forked)
    assert found[moved].state == "missing"
    assert (found[renamed].state, found[renamed].applies) == ("missing", "clean")


def test_applying_agrees_with_cherry_pick(forked):
    first = forked.commit(FIX, {"parser.c": parser(header=128)})
    second = forked.commit("Tighten the bound", {"parser.c": parser(header=64)})
    clash = forked.commit("Bound cookies", {"twin.c": parser(cookie=64)})
    stable(forked, "Copy", {"twin.c": parser().replace("memcpy(cookie", "memmove(cookie")})
    found = findings(forked)
    assert [found[sha].applies for sha in (first, second, clash)] == ["clean", "after", "conflicts"]
    assert not list(forked.path.glob("*.c"))
    forked.git("checkout", "-qf", "stable")
    forked.git("cherry-pick", *found[second].after, second)
    with pytest.raises(AssertionError, match="could not apply"):
        forked.git("cherry-pick", clash)


@pytest.mark.parametrize("folder", ["", "lib/imported/"])
def test_a_fork_with_no_shared_history(repo, tmp_path, folder):
    repo.commit("Start", {"count.c": filler("lines")})
    base = repo.commit("Parse", {"parser.c": parser()})
    taken = repo.commit(FIX, {"parser.c": parser(header=64)})
    lacking = repo.commit("Bound cookies", {"parser.c": parser(header=64, cookie=64)})
    fork = Repo(tmp_path / "a:fork")
    fork.commit("Begin", {"README": "Ours\n"})
    fork.commit("Import", {f"{folder}count.c": filler("lines"), f"{folder}parser.c": parser()})
    backport = fork.commit("Patch", {f"{folder}parser.c": parser(header=64)})
    assert missing_fixes(repo, "main", "main", fork=fork).base == base
    found = findings(repo, branch="main", fork=fork)
    assert {sha: (one.state, one.match, one.applies) for sha, one in found.items()} == {
        taken: ("present", backport, None),
        lacking: ("missing", None, "clean"),
    }


def test_a_fork_in_another_repository_with_shared_history(forked, tmp_path):
    forked.git("clone", "-q", "--bare", ".", tmp_path / "copy")
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    assert list(findings(forked, fork=tmp_path / "copy")) == [fix]


def test_an_unrelated_project_is_refused(forked, tmp_path):
    other = Repo(tmp_path / "other")
    other.commit("Begin", {"main.go": "package main\n"})
    with pytest.raises(MinerError, match="share no history"):
        findings(forked, branch="main", fork=other)


def test_unknown_refs_and_shallow_clones_are_refused(forked, run, tmp_path):
    forked.commit(FIX, {"parser.c": parser(header=64)})
    stable(forked, "Brand it", {"NOTICE": "Ours\n"})
    assert "stabel" in run("missing", forked, "--from", "main", "--in", "stabel", code=1).stderr
    url, clone = forked.path.as_uri(), tmp_path / "shallow"
    forked.git("clone", "-q", "--bare", "--depth=1", "--no-single-branch", url, clone)
    assert "--unshallow" in run("missing", clone, *CHECK, code=1).stderr


def test_fail_on_counts_only_what_is_lacking_and_filters_say_what_they_hide(forked, run):
    forked.commit(FIX + "\x1b[2J", {"parser.c": parser(header=64)})
    forked.commit("Describe the options", {"README.md": "Options\n"})
    shown = run("missing", forked, *CHECK, "--only", "security", "--fail-on", "security", code=3)
    assert "Filters hide 1 " in shown.stdout
    assert "\x1b" not in shown.stdout
    stable(forked, FIX, {"parser.c": parser(header=64)})
    assert "1 missing, 1 present" in run("missing", forked, *CHECK, "--fail-on", "security").stdout


def test_the_same_small_change_beside_other_lines_is_no_backport(repo):
    def plugins(war, test):
        entry = " <plugin>\n <group>build</group>\n <name>{}</name>\n <v>{}</v>\n </plugin>\n"
        return {"pom.xml": entry.format("war", war) + "\n" * 6 + entry.format("test", test)}

    start_branch(repo, "stable", repo.commit("Start", plugins("3.4", "3.5")))
    repo.commit("Take war 3.5", plugins("3.5", "3.5"))
    bump = repo.commit("Take war 3.6", plugins("3.6", "3.5"))
    stable(repo, "Take test 3.6", plugins("3.4", "3.6"))
    assert findings(repo)[bump].state == "missing"


def test_jev_judges_only_when_asked_and_a_verdict_overrules_it(forked, rows, run, simulator):
    fix = forked.commit(FIX, {"parser.c": parser(header=64)})
    simulator.answer = lambda _, id_, __: float(id_ in ("security_fix", "cwe_787"))
    run("scan", forked, "--engine", "local")
    run("verdict", fix, "reject")
    run("missing", forked, *CHECK, "--fail-on", "security")
    assert not simulator.calls
    (row,) = rows("missing", forked, *CHECK, "--engine", "jev")
    assert (row["cwes"], row["security_score"], row["verdict"]) == (["CWE-787"], 1, "reject")
