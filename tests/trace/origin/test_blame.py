import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commit_miner.history import Repository
from commit_miner.trace.origin.blame import Blame, LineHistory
from tests.repos import Repo
from tests.trace.origin.flaws import FIXED, FIXES, FLAWED, OLD, first_suspect, origin_of, release
from tests.trace.samples import filler, reader, start_branch


@pytest.mark.parametrize("fix", FIXES)
def test_blame_sees_through_reformatting_renames_and_moves(repo, flaw, fix):
    def reformat(code):
        return code.replace("    ", "\t").replace(", request->header,", ",\n\t\trequest->header,")

    repo.commit("Apply the house look", {"parser.c": reformat(FLAWED)})
    repo.commit("Put it in a folder", {"parser.c": None, "src/http.c": reformat(FLAWED)})
    moved = reformat(reader("header"))
    repo.commit("Split it", {"src/http.c": reformat(OLD), "src/header.c": moved})
    assert first_suspect(repo, repo.commit("Fix", {"src/header.c": FIXES[fix](moved)})) == flaw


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
    histories = {number: LineHistory(line) for number, line in enumerate(lines, 1)}
    Blame(Repository.open(repo), shas[-1]).follow({"words.c": histories})
    assert [[edit.sha for edit in line.edits] for line in histories.values()] == [
        [shas[authors[line]]] for line in lines
    ]


def test_blame_follows_a_library_that_was_merged_into_a_folder(repo):
    main = release(repo, "v1.0", {"main.c": filler("words")})
    repo.commit("Start a library", {"parser.c": OLD}, branch="library")
    flaw = release(repo, "http-0.1", {"parser.c": FLAWED}, "Read headers", branch="library")
    release(repo, "v1.1", {"http/parser.c": FLAWED}, parents=[main, flaw])
    origin = origin_of(repo, repo.commit("Fix", {"http/parser.c": FIXED}))
    assert (origin.introduced_by, origin.affected) == ((flaw,), ("http-0.1", "v1.1"))


def test_a_copy_is_a_move_only_if_its_source_goes(repo, flaw):
    copy = release(repo, "v1.2", {"src/http.c": FLAWED + filler("words")})
    fixed = {"src/http.c": FIXED + filler("words")}
    start_branch(repo, "both", copy)
    assert first_suspect(repo, repo.commit("Fix", fixed, branch="both")) == copy
    release(repo, "v1.3", {"parser.c": None})
    origin = origin_of(repo, repo.commit("Fix", fixed))
    assert (origin.introduced_by, origin.affected) == ((flaw,), ("v1.1", "v1.2", "v1.3"))
