import pytest

from commit_miner.review.prefixes import stated_categories, stated_type, without_prefixes


@pytest.mark.parametrize(
    ("subject", "type_", "rest"),
    [
        ("fix: stop the crash", "fix", "stop the crash"),
        ("Feature(cli)!: add a flag", "feat", "add a flag"),
        ("feat!(job): rename events", "feat", "rename events"),
        ("\N{BUG} bugfix: stop the crash", "fix", "\N{BUG} stop the crash"),
        ("[core] ABC-12 docs: explain", "docs", "[core] ABC-12 explain"),
        ('Revert "perf(io): buffer"', None, 'Revert "buffer"'),
        ("Fix the crash: it hurts", None, "Fix the crash: it hurts"),
        ("test::helper is gone", None, "test::helper is gone"),
        ("cmd/build: add a flag", None, "cmd/build: add a flag"),
        ("prefix: trim it", None, "prefix: trim it"),
    ],
)
def test_a_subject(subject, type_, rest):
    assert (stated_type(subject), without_prefixes(subject)) == (type_, rest)


def test_squashed_prefixes_leave_with_their_lines():
    assert without_prefixes("feat: a\n\n* fix(x): b\nWhy.") == "a\n\nWhy."


def test_a_prefix_in_the_body_states_nothing():
    assert stated_type("...\nfix: b") is None


def test_a_scope_can_say_more_than_its_type():
    assert stated_categories("fix(deps): update a") == {"change_dependency"}
    assert stated_categories("fix(parser): update a") == {"bug_fix"}
