"""Which commits a scan takes."""

import pytest

from commit_miner.errors import MinerError
from tests.repos import START
from tests.scripted import scripted_scan

DAY = 86_400


def subjects(source, script=None, **options):
    return [review.subject for review in scripted_scan(source, script or {}, **options).reviews()]


@pytest.fixture
def history(repo):
    """one - two - skewed - merge, with `side` branching off one."""
    one = repo.commit("one", {"a.py": "1\n"}, time=START)
    side = repo.commit("side", {"lib/b.py": "b\n"}, branch="side", parents=[one], time=START + DAY)
    repo.git("tag", "-am", "v1", "v1", repo.commit("two", {"a.py": "2\n"}, time=START + 2 * DAY))
    skewed = repo.commit("skewed", {"a.py": "3\n"}, time=START - 900 * DAY)
    repo.commit("merge", {"lib/b.py": "b\n"}, parents=[skewed, side], time=START + 3 * DAY)
    return repo


@pytest.mark.parametrize("as_url", [False, True])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "merge side skewed two one"),
        ({"limit": 2}, "merge side"),
        ({"first_parent": True}, "merge skewed two one"),
        ({"range": "v1..HEAD"}, "merge side skewed"),
        ({"range": "side ^v1"}, "side"),
        ({"range": "side...v1"}, "two side"),
        ({"range": "HEAD..HEAD"}, ""),
        ({"since": "2023-11-15", "until": "2023-11-16"}, "side two"),
        ({"since": "2023-11-14", "limit": 3}, "merge side two"),
        ({"paths": ["lib"]}, "side"),
        ({"commits": ["v1", "HEAD^2", "side"]}, "two side"),
    ],
)
def test_selection(history, options, expected, as_url):
    assert subjects(history.path.as_uri() if as_url else history, **options) == expected.split()


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"range": text}
            for text in ("v9..HEAD", "--output=x", "", "HEAD:a.py", ":/one", "v1\0", "1" * 40)
        ),
        *(
            {"commits": [name]}
            for name in ("v9", "--all", "HEAD^{tree}", "", "HEAD\nHEAD", "HEAD\0")
        ),
    ],
)
def test_an_unknown_revision_is_named(history, options):
    with pytest.raises(MinerError, match="Unknown or ambiguous revision"):
        subjects(history, **options)


def test_a_merge_is_judged_once(history):
    assert next(scripted_scan(history, {"merge": {"bug_fix": 0.9}}).reviews()).type == "Merge"
    for options in ({"first_parent": True}, {"commits": ["HEAD"]}):
        review = next(scripted_scan(history, {"merge": {"bug_fix": 0.9}}, **options).reviews())
        assert (review.type, review.coverage.lines_changed) == ("Bug fix", 1)


def test_a_clone_is_refreshed_and_deepened(history):
    url = history.path.as_uri()
    assert subjects(url, limit=1) == ["merge"]
    history.commit("later")
    saved = scripted_scan(url, {}, limit=6)
    assert (saved.info.total, saved.info.status) == (6, "completed")
