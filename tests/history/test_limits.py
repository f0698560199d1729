"""A commit past a limit is reported unread, and its neighbours are read as usual."""

import sys

import pytest

from commit_miner.history import limits, repository
from tests.history.reading import read, signed


@pytest.fixture
def started(repo):
    repo.commit("First", {"a.py": "a\n"})
    return repo


def problem_of_newest(repo):
    """Adds an empty commit on top, which Git prints before it meets the other."""
    repo.git("update-ref", "HEAD", repo.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "On"))
    after, newest, first = read(repo)
    assert (after.problem, first.problem, signed(first)) == (None, None, ["a"])
    return newest.problem


@pytest.mark.parametrize(("most", "problem"), [(1001, None), (1000, "limit of 1,000 files")])
def test_too_many_files(started, monkeypatch, most, problem):
    monkeypatch.setattr(limits, "MOST_FILES", most)
    started.bomb(3, 10)
    found = problem_of_newest(started)
    assert problem in found if problem else found is None


def test_too_large_a_diff(started, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1 << 20)
    started.bomb(3, 10, "line\n" * 500)
    assert "limit of 1 MB" in problem_of_newest(started)


def test_too_large_a_file_leaves_the_others_read(started, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1 << 20)
    started.commit("Dump", {"dump.sql": "\0" + "x\n" * (1 << 20), "b.py": "b\n"})
    commit = read(started)[0]
    assert ("limit of 1 MB" in commit.problem, signed(commit)) == (True, ["b"])


def test_too_large_a_message(started, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1 << 20)
    started.commit("word " * (1 << 18))
    assert "too large" in problem_of_newest(started)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process")
def test_ten_billion_files_cannot_take_all_memory(started, monkeypatch):
    monkeypatch.setattr(repository, "GIT_MEMORY", 50 << 20)
    started.bomb(10, 10)
    assert "more memory" in problem_of_newest(started)


def test_folders_nested_past_gits_stack(started):
    started.bomb(40_000, 1)
    assert "could not be read" in problem_of_newest(started)
