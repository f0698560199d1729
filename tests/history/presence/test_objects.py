import random

import pytest

from commit_miner.history import Repository, limits
from commit_miner.history.presence import Objects


def listed_by_git(repo, sha):
    entries = (line.split() for line in repo.git("ls-tree", "-r", sha).splitlines())
    return {path: blob for _, _, blob, path in entries}


def test_a_listing_does_not_depend_on_those_before_it(repo):
    choose = random.Random(1)

    def path():  # Two names, so that files and folders take each other's places.
        return "/".join(choose.choices("ab", k=choose.randint(1, 4)))

    shas = repo.commits(
        ("Change", {path(): choose.choice(["x", "y", None]) for _ in range(3)}) for _ in range(40)
    )
    with Objects(Repository.open(repo)) as objects:
        trees = [(sha, objects.tree(sha).files) for sha in choose.choices(shas, k=80)]
        listed = [dict(files.items()) for _, files in trees]
        assert listed == [listed_by_git(repo, sha) for sha, _ in trees]
        assert listed == [dict(files.items()) for _, files in trees]


def test_the_limit_on_files_is_for_each_tree_as_a_whole(repo, monkeypatch):
    monkeypatch.setattr(limits, "MOST_FILES", 3)
    first = repo.commit("First", {f"old/{n}": "x" for n in range(3)})
    moved = repo.commit("Moved", {f"new/{n}": "x" for n in range(3)}, branch="other")
    grown = repo.commit("Grown", {"more/0": "x"}, branch="other")
    with Objects(Repository.open(repo)) as objects:
        assert [len(objects.tree(sha).files) for sha in (first, moved)] == [3, 3]
        with pytest.raises(limits.TooLarge):
            len(objects.tree(grown).files)
        assert dict(objects.tree(first).files) == listed_by_git(repo, first)


def test_the_limit_on_folders_is_for_each_tree_as_a_whole(repo, monkeypatch):
    monkeypatch.setattr(limits, "MOST_FILES", 3)
    first = repo.commit("First", {"a/b/c/0": "x"})
    moved = repo.commit("Moved", {"d/e/f/0": "x"}, branch="other")
    grown = repo.commit("Grown", {"g/0": "x"}, branch="other")
    with Objects(Repository.open(repo)) as objects:
        assert [len(objects.tree(sha).files) for sha in (first, moved)] == [1, 1]
        with pytest.raises(limits.TooLarge):
            len(objects.tree(grown).files)


def test_a_tree_that_stands_for_billions_of_files_is_refused(repo):
    repo.commit("Start", {"a": "x"})
    repo.bomb(depth=10, width=10)
    with Objects(Repository.open(repo)) as objects, pytest.raises(limits.TooLarge):
        len(objects.tree(repo.tips["main"]).files)
