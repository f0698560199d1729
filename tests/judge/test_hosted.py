import asyncio
import time
from email.utils import formatdate

import pytest

from commit_miner.judge import Choice, JudgeError, Noul, Score
from commit_miner.judge.jev.judge import JevJudge
from commit_miner.judge.jev.settings import JevSettings
from tests.simulator import TRANSIENT, Simulator
from tests.simulator.faults import Refusal

ONE = {"q": Noul("Is it?")}
MIXED = {
    "kind": Choice("Which?", {"Fix": "A repair", "café": None, "none": None}),
    "risk": Score("How risky?", ["Low", {"level": "middle"}, "High"]),
    "sure": Noul("Is it?", yes="It is"),
}


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("commit_miner.judge.client._FIRST_BACKOFF", 0.001)


def using(work, **settings):
    async def run():
        judge = JevJudge(JevSettings.from_env(**settings))
        try:
            return await work(judge)
        finally:
            await judge.aclose()

    return asyncio.run(run())


def ask(questions=ONE, state="text", **settings):
    return using(lambda judge: judge.ask(state, questions), **settings)


def ask_many(count, **settings):
    def work(judge):
        calls = (judge.ask(f"text {number}", ONE) for number in range(count))
        return asyncio.gather(*calls, return_exceptions=True)

    return using(work, **settings)


def failure(*args, **settings):
    with pytest.raises(JudgeError) as caught:
        ask(*args, **settings)
    return caught.value


def test_each_kind_of_question_is_answered_and_priced(simulator):
    simulator.is_strict = simulator.trailing_choice = True
    reply = ask(MIXED, {"message": "lone \udc80"})
    assert reply.model == "jev-1.14.0"
    assert list(reply.answers["kind"].probabilities) == ["Fix", "café", "none"]
    assert reply.answers["risk"].legend["1"] == {"level": "middle"}
    assert reply.usage.input_tokens == simulator.billed_tokens
    assert reply.usage.cost == pytest.approx(simulator.billed_usd)
    assert simulator.bodies[0]["questions"]["sure"]["criteria"] == {"true": "It is", "false": None}


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/systemone"])
def test_a_path_prefix_is_kept(simulator, monkeypatch, ending):
    simulator.prefix = "/gateway/typesafe"
    monkeypatch.setenv("TYPESAFE_BASE_URL", simulator.url + ending)
    assert ask().answers.keys() == {"q"}


def test_models_are_listed_in_either_form(simulator):
    assert [model.name for model in using(JevJudge.models)] == ["jev-latest", "jev-preview"]
    simulator.list_models = lambda _: {"object": "list", "data": [{"id": "own"}]}
    assert [model.name for model in using(JevJudge.models)] == ["own"]


@pytest.mark.parametrize(
    ("fault", "kind", "is_fatal"),
    [
        ("wrong_key", "authentication", True),
        ("no_key", "authentication", True),
        ("billing", "billing", True),
        (Refusal(403, {"error": "Not on your plan"}), "permission_denied", True),
        (Refusal(307, "", {"Location": "/elsewhere"}), "not_found", True),
        ("firewall", "content_blocked", False),
        ("max_tokens", "too_large", False),
        ("too_large", "too_large", False),
        ("usage", "invalid_request", False),
        ("bad_request", "invalid_request", False),
        ("schema", "invalid_request", False),
        ("not_json", "malformed_response", False),
    ],
)
def test_a_lasting_error_is_named_and_not_retried(simulator, fault, kind, is_fatal):
    simulator.script.append(fault)
    error = failure()
    assert (error.kind, error.is_fatal, error.request_id) == (kind, is_fatal, "req_1")
    assert len(simulator.calls) == 1


@pytest.mark.parametrize("fault", ["missing_answer", "out_of_range", "wrong_type", "refusal"])
def test_a_bad_answer_is_an_error_that_carries_its_bill(simulator, fault):
    simulator.script.append(fault)
    error = failure(MIXED)
    assert error.kind == "malformed_response"
    assert "'sure'" in str(error)
    assert error.usage.input_tokens == simulator.billed_tokens


@pytest.mark.parametrize("fault", [*TRANSIENT, "unavailable", "hang"])
def test_a_passing_error_is_retried_a_finite_number_of_times(simulator, fault):
    timeout = 0.3 if fault == "hang" else 15
    simulator.script.extend([fault] * 3)
    assert failure(retries=1, timeout=timeout).retryable
    assert len(simulator.calls) == 2
    assert ask(retries=3, timeout=timeout).answers


@pytest.mark.parametrize(
    ("status", "headers", "least", "most"),
    [
        (429, lambda: {"retry-after-ms": 200, "Retry-After": 60}, 0.2, 30),
        (529, lambda: {"Retry-After": 0.3}, 0.3, 30),
        (503, lambda: {"Retry-After": formatdate(time.time() + 2, usegmt=True)}, 0.3, 30),
    ],
)
def test_the_host_names_the_wait(simulator, status, headers, least, most):
    waits = iter([True])
    simulator.fault = lambda _: Refusal(status, "", headers()) if next(waits, False) else None
    ask()
    assert least <= simulator.calls[1].began - simulator.calls[0].began < most


def test_a_wait_of_hours_is_an_error(simulator):
    simulator.script.append(Refusal(429, "", {"Retry-After": 7200}))
    assert failure().kind == "rate_limit"


def test_a_key_that_the_host_repeats_is_masked(simulator):
    simulator.script.append(Refusal(401, {"message": f"No such key: {simulator.key}"}))
    error = failure()
    assert str(error).endswith("No such key: [masked]")
    assert error.__cause__ is None


def test_a_proxy_never_sees_plain_http(simulator, monkeypatch):
    with Simulator() as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert ask().answers  # The proxy would answer 404.


@pytest.mark.parametrize(
    ("limits", "told"),
    [
        ({"request_questions": 64}, True),
        ({"request_tokens": 1024}, True),
        ({"request_tokens": 1024}, False),
    ],
)
def test_many_questions_are_partitioned(simulator, limits, told):
    questions = {str(number): Noul(f"Is it number {number} of the list?") for number in range(200)}
    whole = ask(questions)
    vars(simulator).update(limits, calls=[])
    reply = ask(questions, **limits if told else {})
    assert reply.answers == whole.answers
    assert reply.usage.input_tokens == simulator.billed_tokens
    assert len(simulator.calls) >= 4
    assert all(call.status == 200 for call in simulator.calls) == told


def test_no_more_calls_run_at_once_than_allowed(simulator):
    simulator.latency = 0.2
    ask_many(9, workers=3)
    assert simulator.most_at_once == 3


def test_a_burst_at_a_rate_limited_host_loses_no_call(simulator):
    simulator.requests_per_second = 20
    outcomes = ask_many(50, workers=64, retries=6)
    assert not [one for one in outcomes if isinstance(one, JudgeError)]


def test_the_cap_counts_calls_in_flight(simulator):
    simulator.latency, cap = 0.02, 0.0001
    outcomes = ask_many(30, workers=30, max_cost=cap)
    assert 0.8 * cap < simulator.billed_usd <= cap
    assert {one.kind for one in outcomes if isinstance(one, JudgeError)} == {"cost_cap"}


def test_a_call_that_times_out_counts_against_the_cap(simulator):
    simulator.fault, cap = lambda _: "hang", 0.00004
    assert failure(timeout=0.2, retries=9, max_cost=cap).kind == "cost_cap"
    assert 0 < simulator.billed_usd <= cap


def test_an_unknown_price_is_not_free(simulator):
    simulator.model = "jev-9"
    assert ask().usage.cost is None
    assert failure(model="jev-9", max_cost=1).kind == "cost_cap"
    priced = ask(model="jev-9", max_cost=1, usd_per_million=2).usage
    assert priced.cost == pytest.approx(priced.input_tokens * 2e-6)
