import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commit_miner.history import Repository
from commit_miner.trace.origin.lineage import Tracer, Trail
from commit_miner.trace.origin.run import trace_origin
from tests.repos import Repo
from tests.trace.samples import filler, reader, start_branch

OLD = filler("bytes") + filler("lines")
FLAWED = filler("bytes") + reader("header") + filler("lines")
FIXES = {
    "rewrites a line": lambda code: code.replace("memcpy", "copy_bounded"),
    "only adds": lambda code: re.sub(r"(\s*)memcpy", r"\1check(header_length);\1memcpy", code),
}


@pytest.fixture
def flaw(repo):
    repo.git("tag", "v1.0", repo.commit("Start", {"parser.c": OLD}))
    sha = repo.commit("Read headers", {"parser.c": FLAWED})
    repo.git("tag", "-a", "-m", "Release", "v1.1", sha)
    return sha


def first_suspect(repo, fix):
    (origin,) = trace_origin(repo, fix)
    return origin.suspects[0].commit.sha


@pytest.mark.parametrize("fix", FIXES)
def test_blame_sees_through_reformatting_renames_and_moves(repo, flaw, fix):
    def reformat(code):
        return code.replace("    ", "\t").replace(", request->header,", ",\n\t\trequest->header,")

    repo.commit("Apply the house look", {"parser.c": reformat(FLAWED)})
    repo.commit("Put it in a folder", {"parser.c": None, "src/http.c": reformat(FLAWED)})
    moved = reformat(reader("header"))
    repo.commit("Split it", {"src/http.c": reformat(OLD), "src/header.c": moved})
    assert first_suspect(repo, repo.commit("Fix", {"src/header.c": FIXES[fix](moved)})) == flaw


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


def test_blame_goes_into_merged_branches(repo):
    start_branch(repo, "topic", repo.commit("Start", {"parser.c": OLD}))
    flaw = repo.commit("Read headers", {"parser.c": FLAWED}, branch="topic")
    main = repo.commit("Count words", {"parser.c": filler("words") + OLD})
    merged = filler("words") + FLAWED
    repo.commit("Merge", {"parser.c": merged}, parents=[main, flaw])
    fix = repo.commit("Fix", {"parser.c": FIXES["rewrites a line"](merged)})
    assert first_suspect(repo, fix) == flaw


@given(st.lists(st.tuples(st.integers(0, 20), st.booleans()), min_size=1, max_size=12))
@settings(max_examples=20)
def test_each_line_is_followed_to_the_commit_that_wrote_it(tmp_path_factory, edits):
    lines, changes, authors = [], [], {}
    for step, (at, is_removal) in enumerate(edits):
        if is_removal and len(lines) > 1:
            del lines[at % len(lines)]
        else:
            lines.insert(at % (len(lines) + 1), line := f"word{chr(97 + step) * 3}\n")
            authors[line] = step
        changes.append((f"Step {step}", {"words.c": "".join(lines)}))
    repo = Repo(tmp_path_factory.mktemp("lines") / "repo")
    shas = repo.commits(changes)[::-1]
    trails = {number: Trail(line) for number, line in enumerate(lines, 1)}
    Tracer(Repository.open(repo)).follow(shas[-1], {"words.c": trails})
    assert [[step.sha for step in trail.steps] for trail in trails.values()] == [
        [shas[authors[line]]] for line in lines
    ]


@pytest.mark.parametrize("says", ['Fixes: {} ("Add a limit")', "A regression since {}."])
def test_the_commit_that_the_message_names_comes_first(repo, flaw, rows, says):
    named = repo.commit("Add a limit", {"limits.h": "#define LIMIT 4096\n"})
    fix = repo.commit("Fix\n\n" + says.format(named[:12]), {"parser.c": FIXES["only adds"](FLAWED)})
    (row,) = rows("origin", repo, fix)
    assert (row["fix"], row["introduced_by"][:2], row["affected"]) == (fix, [named, flaw], [])


def test_a_name_that_is_no_ancestor_is_not_believed(repo, flaw):
    start_branch(repo, "other", flaw)
    other = repo.commit("Elsewhere", {"other.c": OLD}, branch="other")
    message = f"Fix\n\nFixes: {other}\nFixes: 0123456789ab"
    assert (
        first_suspect(repo, repo.commit(message, {"parser.c": FIXES["only adds"](FLAWED)})) == flaw
    )


def test_affected_tags_allow_for_backports_of_flaw_and_fix(repo, flaw, rows, run):
    fixed = FIXES["rewrites a line"](FLAWED)
    for name, tag in (("old", "v1.0"), ("stable", "v1.1")):
        start_branch(repo, name, repo.git("rev-parse", f"{tag}^{{commit}}"))
    copy = repo.commit("Read headers", {"parser.c": FLAWED}, branch="old")
    repo.git("tag", "v1.0.1", copy)
    repo.git("tag", "v1.1.1", repo.commit("Notes", {"NEWS": "1.1.1\n"}, branch="stable"))
    repo.git("tag", "v1.10", repo.commit("Notes", {"NEWS": "1.10\n"}))
    repo.git("tag", "v2.0", fix := repo.commit("Fix CVE-2026-1234", {"parser.c": fixed}))
    backport = repo.commit("Maintenance", {"parser.c": fixed}, branch="stable")
    repo.git("tag", "v1.1.2", backport)
    message = f'Revert "Maintenance"\n\nThis reverts commit {backport}.'
    repo.git("tag", "v1.1.3", repo.commit(message, {"parser.c": FLAWED}, branch="stable"))
    affected = ["v1.0.1", "v1.1", "v1.1.1", "v1.1.3", "v1.10"]
    assert rows("origin", repo, fix)[0]["affected"] == affected
    assert ", ".join(affected) in run("origin", repo, fix).stdout

    record = json.loads(run("origin", repo, fix, "-f", "osv").stdout)
    assert (record["id"], record["related"]) == (f"x_MINER-{fix[:12]}", ["CVE-2026-1234"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", record["modified"])
    assert record["affected"][0]["versions"] == affected
    events = [{"introduced": flaw}, {"introduced": copy}, {"fixed": fix}, {"fixed": backport}]
    assert record["affected"][0]["ranges"] == [
        {"type": "GIT", "repo": repo.path.as_uri(), "events": events}
    ]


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
