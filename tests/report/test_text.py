"""What a terminal shows of characters that are drawn as nothing."""

import pytest

from commit_miner.report.text import clean, visible


@pytest.mark.parametrize("show", [clean, visible])
@pytest.mark.parametrize(
    "hidden", "\u200b\u200c\u200d\u2060\u2063\ufeff\xad\u034f\u180e\u3164\ufe0f\U000e0041\U000e0100"
)
def test_a_hidden_character_is_spelled_out(show, hidden):
    assert show(f"is{hidden}Admin é") == f"is{ascii(hidden)[1:-1]}Admin é"


@pytest.mark.parametrize("show", [clean, visible])
@pytest.mark.parametrize(
    "text",
    [
        "👩🏽\u200d💻 👨\u200d👩\u200d👧 🏳\ufe0f\u200d🌈 ❤\ufe0f\u200d🔥",
        "♻\ufe0f ⬆\ufe0f 🙂\u200d↔\ufe0f #\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "می\u200cکنم",
        "API\u200cیی",
        "क्\u200dष ශ්\u200dරී",
        "ภาษา\u200bไทย",
        "葛\U000e0100城",
    ],
)
def test_writing_that_needs_them_is_left_alone(show, text):
    assert show(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("🙂\ufe0f\ufe0f\U000e0101", "🙂\ufe0f\\ufe0f\\U000e0101"),
        ("🙂\u200dx", "🙂\\u200dx"),
        ("🏴" + "\U000e0061" * 9 + "\U000e007f", "🏴" + "\\U000e0061" * 9 + "\\U000e007f"),
        ("می\u200c\u200c\u200cخ", "می\u200c\\u200c\u200cخ"),
    ],
)
def test_nothing_hides_behind_such_writing(text, shown):
    assert visible(text) == shown


def test_a_commit_shows_them_everywhere_and_a_table_keeps_its_text(repo, run):
    sha = repo.commit("Let ad\u200bmin in\n\nBo\u2060dy", {"a\ufeff.c": "is\u200dAdmin();\n"})
    run("scan", repo)
    shown = run("show", "--commit", sha).stdout
    assert all(p in shown for p in (r"ad\u200bmin", r"Bo\u2060dy", r"a\ufeff.c", r"is\u200dAdmin"))
    assert r"ad\u200bmin" in run("show").stdout
    assert "ad\u200bmin" in run("export", "-f", "csv").stdout
