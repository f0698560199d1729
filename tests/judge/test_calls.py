import asyncio
import json

import pytest

import commit_miner
from commit_miner.judge.calls import blocking


@pytest.fixture(autouse=True)
def _settings_read_afresh():
    yield
    blocking._judgments.cache_clear()


def test_the_library_works_inside_a_running_loop(simulator):
    async def notebook():
        return (
            commit_miner.classify({"text": "hi"}, "Which?", ["a", "b"], add_none=False),
            commit_miner.score("hi", "How much?", ("low", "high")),
            commit_miner.check("hi", "Is it?", yes_at_or_above=0.9),
        )

    simulator.answer = lambda state, id_, question: 0.8 if id_ == "check" else None
    chosen, rated, checked = asyncio.run(notebook())
    assert (list(chosen.probabilities), chosen.none_option) == (["a", "b"], None)
    assert rated.legend == {"0": "low", "1": "high"}
    assert (checked.probability_yes, checked.verdict) == (0.8, "uncertain")


def test_the_library_refuses_what_is_not_json(simulator):
    loop = []
    loop += [loop, loop]
    for state in (loop, {"a": float("nan")}, {"a": {1}}, b"bytes", None):
        with pytest.raises(commit_miner.JudgeError, match="state"):
            commit_miner.check(state, "Is it?")
    with pytest.raises(commit_miner.JudgeError, match="one string"):
        commit_miner.classify("hi", "Which?", "ab")
    assert not simulator.calls


def test_commands_read_standard_input(simulator, run):
    printed = run("classify", "Which?", "a=x = y", "b", "--json", stdin="\ufefftext\r\n").stdout
    assert list(json.loads(printed)["probabilities"]) == ["a", "b", "none"]
    assert simulator.bodies[0]["state"] == "text"
    assert simulator.bodies[0]["questions"]["classify"]["criteria"]["a"] == "x = y"
    assert "1 high" in run("score", "How much?", "low", "high", stdin="text").stdout
    simulator.answer = lambda *_: 0.1
    assert run("check", "Is it?", stdin="text").stdout.splitlines()[0] == "no"


def test_commands_refuse_bad_input_before_any_request(simulator, run):
    assert "empty" in run("check", "Is it?", stdin=" \n", code=1).stderr
    assert "2 to 10" in run("score", "How much?", "low", stdin="text", code=1).stderr
    assert "same name" in run("classify", "Which?", "a", "a=b", stdin="text", code=2).stderr
    assert not simulator.calls


@pytest.mark.models
def test_the_local_model_sends_nothing_even_with_a_key(simulator, run):
    spam = "WINNER! Text CLAIM to 80808 for your free prize"
    lines = run("check", "Is this spam?", "--model", "local", stdin=spam).stdout.splitlines()
    assert (lines[0], lines[-1][:12], simulator.calls) == ("yes", "model local/", [])
