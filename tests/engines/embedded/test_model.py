import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from commit_miner.engines.embedded.card import judged_categories
from commit_miner.engines.embedded.model import Model
from commit_miner.review.labels import SECURITY_FIX, SECURITY_TYPES, labels_of, type_of
from commit_miner.review.taxonomy import CATEGORIES, CWES
from tests.engines.embedded.samples import COLOUR, ESCAPE, GUARD, commit, file


@pytest.fixture(scope="module")
def model():
    return Model.load()


def score(model, change):
    return model.predict([change])[0].probabilities["security_fix"]


def judge(model, change):
    found = model.predict([change])[0].probabilities
    labels = labels_of(found, model.cutoffs, model.sure)
    return type_of(labels, found, has_code=True), labels


def test_it_judges_only_categories_of_the_taxonomy_and_every_listed_cwe(model):
    assert {"security_fix", "bug_fix", *(cwe.id for cwe in CWES)} <= set(model.cutoffs)
    assert set(model.cutoffs) <= set(CATEGORIES)
    assert set(model.cutoffs) == judged_categories()


@pytest.mark.parametrize(
    ("message", "changed", "cwe"),
    [
        ("Fix XSS in the profile page", ESCAPE, "cwe_79"),
        ("Fix an out-of-bounds read with a crafted header", GUARD, "cwe_125"),
        (
            "Prevent SQL injection in search",
            file(
                "app/search.py",
                "-    db.execute(f\"SELECT * FROM posts WHERE title = '{title}'\")",
                '+    db.execute("SELECT * FROM posts WHERE title = ?", [title])',
            ),
            "cwe_89",
        ),
        (
            "Reject path traversal in downloads",
            file(
                "server/files.go",
                '+\tif strings.Contains(name, "..") {',
                '+\t\treturn errors.New("invalid path")',
                "+\t}",
                " \treturn os.Open(filepath.Join(root, name))",
            ),
            "cwe_22",
        ),
    ],
)
def test_a_plain_fix_is_named_with_its_one_cwe(model, message, changed, cwe):
    type_, labels = judge(model, commit(message, changed))
    assert type_ == SECURITY_FIX
    assert [label for label in labels if label.startswith("cwe_")] == [cwe]


@pytest.mark.parametrize("changed", [GUARD, ESCAPE])
def test_the_diff_counts_when_the_message_says_nothing(model, changed):
    assert score(model, commit("Update", changed)) > 5 * score(model, commit("Update", COLOUR))


@pytest.mark.parametrize(
    ("message", "changed"),
    [
        ("Make the button blue", COLOUR),
        ("Add CVE-2024-1234 to the changelog", file("CHANGELOG.md", "+- Fix XSS (CVE-2024-1234)")),
        ("Security advisory for CVE-2024-1234", file("docs/advisories.md", "+A buffer overflow.")),
        (
            "Bump lodash from 4.17.20 to 4.17.21\n\nFixes CVE-2021-23337, a command injection.",
            file("package.json", '-    "lodash": "4.17.20",', '+    "lodash": "4.17.21",'),
        ),
        (
            "Release 2.4.1\n\nIncludes the security fix for CVE-2024-1234.",
            file("pkg/version.py", '-__version__ = "2.4.0"', '+__version__ = "2.4.1"'),
        ),
    ],
)
def test_telling_of_a_fix_is_not_the_fix(model, message, changed):
    assert judge(model, commit(message, changed))[0] not in SECURITY_TYPES


def test_scores_do_not_depend_on_the_batch(model):
    batch = [commit("Fix XSS", ESCAPE), commit(""), commit("Check length", GUARD, COLOUR)] * 7
    assert model.predict(batch) == [model.predict([change])[0] for change in batch]


@pytest.mark.parametrize(
    "change", [commit(""), commit("\udc80 修复"), commit("x", replace(GUARD, patch=b""))]
)
def test_a_commit_with_nothing_to_read_still_gets_whole_answers(model, change):
    (prediction,) = model.predict([change])
    assert list(prediction.probabilities) == list(model.cutoffs)
    assert all(0 <= value <= 1 for value in prediction.probabilities.values())
    assert len(set(prediction.cwe_ranking)) == 5
    assert prediction.lines_read == 0
    assert not any(model.explain([change])[0].hunks)


def test_a_huge_line_is_read_to_its_end_in_bounded_memory(model):
    noise = np.random.default_rng(0).choice(list(b"0123456789   "), 12 << 20).astype(np.uint8)
    line = "+" + noise.tobytes().decode()
    plain, guarded = file("a.php", line), file("a.php", line + " htmlspecialchars(ENT_QUOTES)")
    tracemalloc.start()
    one, other = model.predict([commit("x", plain), commit("x", guarded)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert one.probabilities != other.probabilities
    assert one.lines_read == 1
    assert peak < 80 << 20


def test_reasons_name_the_telling_word_and_hunk(model):
    test = file("tests/profile_test.php", "+assertNoXss('<script>alert(1)</script>');")
    change = commit("Restyle the button and fix XSS in profiles", COLOUR, ESCAPE, test)
    _, why = model.explain([commit("Check the length", GUARD), change])
    assert why.words[0] == "XSS"
    assert "button" not in why.words
    (colour,), (escape,), (tested,) = why.hunks
    assert escape == 1
    assert max(colour, tested) < 0.5


def test_a_date_tilts_the_cwe_but_never_the_security_score(model):
    change = commit("Fix a buffer overflow", GUARD)
    stamps = (1_300_000_000, 1_750_000_000, 253_402_300_799, None)
    old, new, far, undated = model.predict([replace(change, timestamp=at) for at in stamps])
    assert old.probabilities["security_fix"] == new.probabilities["security_fix"]
    assert old.probabilities["cwe_119"] > 2 * new.probabilities["cwe_119"]
    assert far == undated


def test_a_change_type_that_is_new_to_the_taxonomy_is_just_not_judged():
    script = """
from commit_miner.review import taxonomy
taxonomy.CHANGES += (taxonomy.Category("change_new", "change", "New", "is new"),)
from commit_miner.engines.embedded.model import Model
from commit_miner.history import Commit
print(*Model.load().predict([Commit("0", message="feat: add it")])[0].probabilities)
"""
    judged = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "change_feature" in judged
    assert "change_new" not in judged
