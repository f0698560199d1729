import pytest

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Job
from commit_miner.history import Repository
from commit_miner.review.taxonomy import BUG_KINDS
from commit_miner.scanning.options import Options

BEFORE = {
    "src/app.py": "def total(items):\n    return sum(items[1:])\n",
    "package.json": '{\n  "dependencies": {\n    "left-pad": "^1.2.0"\n  }\n}\n',
}
CODE = {"src/app.py": "def total(items):\n    return sum(items)\n"}


@pytest.fixture
def review(repo):
    def review(message, files):
        repo.commit("Start", BEFORE)
        job = Job(Repository.open(repo), [repo.commit(message, files)])
        [[result]] = create_engine(Options(engine="local")).review(job)
        return result

    return review


@pytest.mark.parametrize(
    ("prefix", "type_"),
    [("fix", "Bug fix"), ("feat", "Feature"), ("perf", "Performance"), ("refactor", "Refactor")],
)
def test_the_authors_prefix_decides(review, prefix, type_):
    assert review(f"{prefix}: sum all items", CODE).type == type_


@pytest.mark.parametrize(
    ("message", "files", "type_"),
    [
        ("Fix wrong total that skipped the first item", CODE, "Bug fix"),
        ("Explain totals", {"README.md": "Totals add every item.\n"}, "Documentation"),
        ("Cover totals", {"tests/test_app.py": "def test_it():\n    assert total([1])\n"}, "Tests"),
        ("Run on pushes", {".github/workflows/ci.yml": "on: push\njobs: {}\n"}, "Build"),
        (
            "Bump left-pad from 1.2.0 to 1.3.0",
            {"package.json": BEFORE["package.json"].replace("1.2", "1.3")},
            "Dependency",
        ),
    ],
)
def test_plain_messages(review, message, files, type_):
    assert review(message, files).type == type_


def test_a_kind_of_bug_never_outweighs_the_bug(review):
    result = review("Fix race condition and deadlock in total", CODE)
    assert "concurrency" in result.labels
    kinds = sum(result.probabilities.get(kind.id, 0) for kind in BUG_KINDS)
    assert kinds <= result.probabilities["bug_fix"] + 1e-6


def test_an_empty_commit_has_probabilities(review):
    probabilities = review("", {}).probabilities
    assert all(0 <= p <= 1 for p in probabilities.values())
    assert "other_bug" not in probabilities


@pytest.mark.parametrize("prefix", ["perf\uff1a", "perf\uff08cart\uff09\uff1a"])
def test_a_prefix_counts_in_full_width_characters(review, prefix):
    assert review(f"{prefix}调整总数", CODE).type == "Performance"
