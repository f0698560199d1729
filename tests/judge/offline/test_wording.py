import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.judge.offline import statements as say
from commit_miner.judge.offline.comparisons import Comparison


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("Is this message spam?", "This message is spam."),
        ("Is this a bug report?", "This is a bug report."),
        ("is the head of the team away", "The head of the team is away."),
        ("Did the job fail?", "The job did fail."),
        ("Read it. Check whether it is late?", "It is late."),
        ({"ask": "The build is red."}, "The build is red."),
    ],
)
def test_claims(question, claim):
    assert say.claim(say.main_question(question)) == claim


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("What is the tone", "The tone is rude."),
        ("What is the customer asking about", "The customer is asking about rude."),
        ("Which tone is this", "The tone of this is rude."),
        ("Rate the tone", "The tone is rude."),
        ("Which team should handle it", None),
    ],
)
def test_answers_as_statements(question, statement):
    assert say.answered(question, "Rude") == statement


WORDS = st.sampled_from(["Is", "does", "what", "How", "this", "the", "of", "about", "if", "?", "İ"])


@given(st.lists(WORDS | st.text(max_size=3), max_size=8).map(" ".join))
def test_any_wording_gives_statements(wording):
    asked = say.main_question(wording)
    for statement in (say.claim(asked), say.denial(asked), say.level(asked, wording)):
        assert statement.endswith(".")


@pytest.mark.parametrize(
    ("bound", "text", "restated"),
    [
        (
            "under 7 minutes",
            '{"duration_s": 96, "n": 3}',
            '{"duration_s": under 7 minutes, "n": 3}',
        ),
        ("under 7 minutes", "It took 420 seconds.", "It took exactly 7 minutes."),
        ("at least 0.3 s", "timeoutMs=300", "timeoutMs=at least 0.3 s"),
        ("over $1,000", "Paid 999.50 USD, €5000", "Paid less than $1,000, €5000"),
        ("below 0", "It is -4 degrees", "It is below 0 degrees"),
        (
            "more than 2 errors",
            "v1.5 on 2026-01-31: 3 errors",
            "v1.5 on 2026-01-31: more than 2 errors",
        ),
    ],
)
def test_numbers_are_compared_in_code(bound, text, restated):
    assert Comparison.find(f"Is it {bound}", text).restate(text) == restated


def test_a_comparison_needs_one_bound_and_a_number_that_it_names():
    assert Comparison.find("Is it over 3 and under 9", "5") is None
    assert Comparison.find("Is it over $5,000", "It is $2 million") is None
    assert Comparison.find("Is it over 140 minutes", "2 hours and 30 minutes") is None
    assert Comparison.find("Are there over 2 items", "").settles('{"items": 3}')
    assert not Comparison.find("Are there over 2 items", "").settles('{"id": 7, "items": ["a"]}')
