from commit_miner.history import Repository
from commit_miner.trace.origin.pickaxe import files_holding, search_history


def test_patterns_are_counted_as_plain_text_whatever_the_case_and_blanks(repo):
    first = repo.commit("One", {"a.c": "if (n > MAX)\nsize[0].*\n", "b.c": "if (n > MAX)\n"})
    second = repo.commit("Two", {"a.c": "IF(n>max)\nif (n > MAX) stop();\n"})
    repo.commit("Elsewhere", {"b.c": "size[0].*\n"})
    patterns = ["if (n > MAX)", "size[0].*", "n", "two\nlines", "\0"]
    changes = search_history(Repository.open(repo), repo.tips["main"], patterns, ["a.c"])
    assert [(change.sha, change.patterns, change.creates_file) for change in changes] == [
        (second, {"if (n > MAX)": (2, 1), "size[0].*": (0, 1)}, False),
        (first, {"if (n > MAX)": (1, 0), "size[0].*": (1, 0)}, True),
    ]


def test_source_files_that_hold_a_pattern_are_found(repo):
    files = {"a:\n.c": "--limit\n", "b.c": "--limit\n--limit\n", "tests/c.c": "--limit\n"}
    repository, sha = Repository.open(repo), repo.commit("Start", files)
    assert files_holding(repository, sha, ["--limit"]) == ["b.c", "a:\n.c"]
    assert files_holding(repository, sha, ["nowhere"]) == files_holding(repository, sha, []) == []
