import asyncio
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.judge import Choice, JudgeError, Noul, Score
from commit_miner.judge.calls.judges import Judges
from commit_miner.judge.chat.logprobs import distribution
from tests.simulator import chat as host

TOKEN = "ghp_" + "a1B2" * 9
KIND = Choice("Which?", {"bug_fix": "A repair", "bug_report": None, "feature": None})


def ask(questions, state="text", times=1, **settings):
    async def run():
        judges = Judges(llm="reader", **settings)
        try:
            return [await judges.pick().ask(state, questions) for _ in range(times)][-1]
        finally:
            await judges.aclose()

    return asyncio.run(run())


def logprobs(*steps):
    """Each step is a token, or the probability of each token with the chosen one first."""
    content = []
    for step in ({step: 1} if isinstance(step, str) else step for step in steps):
        tokens = [{"token": token, "logprob": math.log(p)} for token, p in step.items()]
        content.append(tokens[0] | {"top_logprobs": tokens})
    return {"content": content}


def test_token_probabilities_replace_the_stated_confidence(chat):
    steps = ('{"answer_1":', {' "bug': 0.6, ' "feat': 0.2, " 1": 0.2}, {"_fix": 0.8, "_rep": 0.2})
    text = json.dumps({"answer_1": "bug_fix", "confidence_1": 0.99})
    tokens = logprobs(*steps, '", "confidence_1": 0.99}')
    chat.reply = lambda _: host.Choice(message={"content": text}, logprobs=tokens)
    reply = ask({"kind": KIND})
    spread = {"bug_fix": 0.6, "bug_report": 0.15, "feature": 0.25}
    assert reply.answers["kind"].probabilities == pytest.approx(spread)
    assert "token probabilities" in reply.uncalibrated


def test_a_forced_answer_is_not_taken_for_a_sure_one():
    tokens = logprobs('{"answer_1": "', {"yes": 0.001, "The": 0.9}, '"}')
    assert distribution(tokens, "answer_1", ["yes", "no"]) is None


def test_an_answer_that_the_tokens_leave_out_is_not_impossible():
    tokens = logprobs('{"answer_1": "', {"yes": 0.3, "The": 0.2, "Yes": 0.1}, '"}')
    assert distribution(tokens, "answer_1", ["yes", "no"]) == pytest.approx([0.8, 0.2])


def test_without_them_the_stated_confidence_serves(chat):
    said = {"answer_1": "no", "confidence_1": 0.9, "answer_2": "2", "confidence_2": 0.8}
    refusal = host.error(400, "This model does not support logprobs")
    chat.reply = lambda body: refusal if "logprobs" in body else said
    reply = ask({"a": Noul("Is it?"), "b": Score("How much?", ["low", "some", "high"])})
    assert reply.answers["a"].noul == pytest.approx(0.1)
    assert reply.answers["b"].score == pytest.approx(1.7)
    assert "states" in reply.uncalibrated


def test_an_answer_that_was_not_offered_is_an_error(chat):
    chat.reply = lambda _: {"answer_1": "maybe"}
    with pytest.raises(JudgeError, match="none of those offered"):
        ask({"a": Noul("Is it?")})


def test_every_part_of_a_question_is_masked(chat):
    question = Choice(f"Is it {TOKEN}?", {TOKEN: f"Like {TOKEN}", "other": None})
    reply = ask({"q": question}, {"password": "hunter2hunter2", "text": f"{TOKEN} \udc80"})
    assert reply.answers["q"].choice == TOKEN
    assert TOKEN not in json.dumps(chat.bodies) and "hunter2" not in json.dumps(chat.bodies)


def test_a_cost_that_a_gateway_on_loopback_states_is_capped(chat):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.01}
    chat.reply = lambda _: host.Whole(usage=usage)
    with pytest.raises(JudgeError, match="cost cap"):
        ask({"a": Noul("Is it?")}, times=9, max_cost=0.05)
    assert 0 < len(chat.calls) <= 5


def test_a_reply_with_no_usage_counts_at_its_highest(chat, monkeypatch):
    monkeypatch.setenv("JEV_LLM_USD_PER_MILLION_IN", "0")
    monkeypatch.setenv("JEV_LLM_USD_PER_MILLION_OUT", "10")
    chat.reply = lambda _: host.Whole(usage={"prompt_tokens": 100})
    with pytest.raises(JudgeError, match="cost cap"):
        ask({"a": Noul("Is it?")}, times=9, max_cost=0.1)
    assert len(chat.calls) == 2  # Each may have written 4,000 tokens.


_TOKEN = st.fixed_dictionaries(
    {"token": st.sampled_from(['"a": "', "y", "es", "no", '"', ""]), "logprob": st.floats()}
)
_STEP = st.builds(lambda own, rivals: own | {"top_logprobs": rivals}, _TOKEN, st.lists(_TOKEN))


@given(st.lists(_STEP | st.none() | st.text(max_size=2), max_size=3), st.lists(_TOKEN))
def test_any_tokens_give_a_distribution_or_nothing(noise, rivals):
    steps = logprobs('"a": "', "yes", '"')["content"]
    steps[1]["top_logprobs"] += rivals
    spread = distribution({"content": steps + noise}, "a", ["yes", "no"])
    assert spread is None or sum(spread) == pytest.approx(1)
