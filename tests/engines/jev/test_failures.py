import time

import pytest

from commit_miner.engines.jev.engine import JevEngine
from commit_miner.judge import JudgeError


def history(repo, count, suffix="c"):
    return repo.commits(
        [(f"Change {n}.", {f"{n}.{suffix}": f"call({n});\n"}) for n in range(count)]
    )


def until_stopped(engine, job):
    reviews = []
    with pytest.raises(JudgeError) as caught:
        for batch in engine.review(job):
            reviews += batch
    return reviews, caught.value


@pytest.mark.parametrize("suffix", ["c", "md"])
@pytest.mark.parametrize("fault", ["firewall", "missing_answer", "server_error"])
def test_a_fault_fails_its_commit_alone(simulator, repo, review, fault, suffix):
    simulator.fault = lambda body: fault if "Change 2." in str(body["state"]) else None
    results = review(*history(repo, 6, suffix))
    (failed,) = [result for result in results if result.status != "complete"]
    assert (failed.subject, failed.type) == ("Change 2.", "Failed")
    assert "127.0.0.1" in failed.warnings[0]


def test_a_failed_second_look_fails_the_commit(simulator, repo, review):
    simulator.flag_every = 1
    simulator.script.extend([None, "refusal"])
    assert review(*history(repo, 1))[0].status == "failed"


@pytest.mark.parametrize(("fault", "kind"), [("wrong_key", "authentication"), ("billing",) * 2])
def test_the_account_stops_the_run_and_keeps_what_was_paid_for(simulator, repo, job, fault, kind):
    simulator.latency, simulator.fault = 0.05, lambda _: fault
    simulator.script.extend([None] * 5)
    reviews, error = until_stopped(JevEngine(workers=4), job(*history(repo, 60)))
    assert error.kind == kind
    assert [review.status for review in reviews] == ["complete"] * 5
    assert len(simulator.calls) <= 5 + 4


def test_a_host_that_fails_every_call_stops_the_run(simulator, repo, job, monkeypatch):
    monkeypatch.setenv("JEV_MODEL", "jev-typo")
    reviews, error = until_stopped(JevEngine(), job(*history(repo, 100)))
    assert "JEV_MODEL" in error.hint
    assert len(reviews) <= len(simulator.calls) < 30


def test_a_host_that_is_down_gets_one_probe(simulator, repo, job, review, cache):
    review(*(shas := history(repo, 5)), engine=JevEngine(cache=cache))
    simulator.calls, simulator.fault = [], lambda _: "server_error"
    assert until_stopped(JevEngine(cache=cache), job(*shas))[0] == []
    assert len(simulator.calls) == 7


def test_without_a_key_nothing_is_sent(simulator, repo, job, monkeypatch):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert until_stopped(JevEngine(), job(*history(repo, 1)))[1].kind == "no_api_key"
    assert not simulator.calls


def test_closing_stops_the_calls_and_keeps_those_in_flight(simulator, repo, job, review, cache):
    simulator.latency, shas = 0.1, history(repo, 60)
    batches = (engine := JevEngine(cache=cache)).review(job(*shas))
    next(filter(None, batches))
    batches.close()
    made = len(simulator.calls)
    time.sleep(0.2)
    assert len(simulator.calls) == made == engine.usage.requests < 60
    simulator.latency = 0
    review(*shas, engine=JevEngine(cache=cache))
    assert len(simulator.calls) == 60 + 1  # With the probe.


def test_small_commits_overtake_the_sections_of_a_large_one(simulator, repo, review):
    simulator.latency = 0.1
    large = repo.commit("Big", {"big.c": "".join(f"call({n});\n" for n in range(50_000))})
    review(large, *history(repo, 2), engine=JevEngine(workers=1))
    is_section = ["message" in body["state"] for body in simulator.bodies]
    assert is_section.count(True) > 6 and is_section[:5].count(False) == 2
