"""The Jev and cascade engines as a user runs them."""

import json
import signal
import time

import pytest

import commit_miner
from tests.simulator import TRANSIENT
from tests.simulator.faults import Refusal

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture(autouse=True)
def jev_by_default(data_dir, monkeypatch):
    monkeypatch.setenv("JEV_ENGINE", "auto")


@pytest.fixture
def history(repo, simulator):
    simulator.flag_every = 5
    changes = [
        (f"Change {n}", {f"{n}.md" if n % 4 == 0 else f"{n}.c": f"call({n});\n"}) for n in range(39)
    ]
    big = "".join(f"call({n});\n" for n in range(9000))
    repo.commits([*changes, ("Fix a buffer overflow", {"big.c": big})])
    return repo


def test_after_random_failures_resume_gives_a_clean_runs_results(simulator, history, rows):
    clean = rows("scan", history, "--no-cache")
    simulator.failure_rate, simulator.failures = 0.2, (*TRANSIENT, *["missing_answer"] * 6)
    first = rows("scan", history, code=1)
    assert all(a == b or a["status"] == "failed" for a, b in zip(first, clean, strict=True))
    simulator.failure_rate = 0
    assert rows("resume") == clean


def test_the_cap_holds_over_resumes_and_nothing_is_paid_for_twice(simulator, history, rows, run):
    clean = rows("scan", history, "--no-cache")
    price, simulator.calls = simulator.billed_usd, []
    assert "cost cap" in run("scan", history, "--max-cost", price / 2, code=1).stderr
    run("resume", code=1)
    assert 0 < simulator.billed_usd <= price / 2
    assert rows("resume", "--max-cost", 1) == clean
    assert simulator.billed_usd == pytest.approx(price, rel=0.03)


def test_a_cascade_sends_its_top_share_and_resumes_to_the_same_rows(simulator, history, rows):
    local = rows("scan", history, "--engine", "local")
    clean = rows("scan", history, "--engine", "cascade", "--no-cache")
    ranked = sorted(local, key=lambda row: (row["probabilities"]["security_fix"], row["sha"]))
    top = {row["sha"] for row in ranked[-4:]}
    assert {row["sha"] for row in clean if row["engine"] == "jev"} == top
    assert all(row in clean for row in ranked[:-4])
    assert not any(f'"{row["subject"]}"' in json.dumps(simulator.bodies) for row in ranked[:-4])
    simulator.script.extend([None, None, *["billing"] * 8])
    stopped = rows("scan", history, "--engine", "cascade", code=1)
    assert {row["sha"] for row in stopped if row["status"] == "pending"} <= top
    simulator.script.clear()
    assert rows("resume") == clean


def test_a_dry_run_sends_nothing_and_needs_no_key(simulator, history, run, monkeypatch):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    assert "$0.00" in run("scan", history, "--dry-run").stdout
    shown = run("scan", history, "--dry-run", "--show-requests").stdout
    assert not simulator.calls
    monkeypatch.setenv("TYPESAFE_API_KEY", simulator.key)
    run("scan", history)
    assert all(json.loads(line) in simulator.bodies for line in shown.splitlines())


def test_a_cascades_dry_run_plans_for_its_top_share_alone(simulator, history, run):
    cascade = ("scan", history, "--engine", "cascade")
    shown = run(*cascade, "--show-requests").stdout.splitlines()
    assert 0 < len(shown) < len(run("scan", history, "--show-requests").stdout.splitlines())
    assert "Requests" in run(*cascade, "--dry-run").stdout
    assert not simulator.calls
    run(*cascade)
    assert all(json.loads(line) in simulator.bodies for line in shown)


def test_an_unknown_model_has_no_cost(simulator, history, run):
    simulator.model = "jev-9"
    assert "cost unavailable" in run("scan", history, "-n", 3).output


def test_neither_the_key_nor_a_credential_leaks(simulator, repo, run, data_dir, monkeypatch):
    monkeypatch.setenv("TYPESAFE_LOG_LEVEL", "debug")
    files = {"a.py": f"use('{TOKEN}', '{simulator.key}')\n", ".env": "in_secret_file\n"}
    refused, sha = repo.commit("Refused", {"b.py": "x\n"}), repo.commit(f"Drop {TOKEN}", files)
    echo = Refusal(400, {"message": f"Bad request from {simulator.key}"})
    simulator.fault = lambda body: echo if "Refused" in str(body) else None
    seen = [run("scan", repo, "-f", "jsonl", code=1).output, json.dumps(simulator.bodies)]
    seen += [run("show", "latest", "--commit", one[:10]).output for one in (refused, sha)]
    seen += [file.read_text("latin-1") for file in data_dir.rglob("*") if file.is_file()]
    assert "Bad request from [masked]" in seen[0] and "use('[masked]', '[masked]')" in seen[3]
    for secret in (TOKEN, simulator.key, "in_secret_file"):
        assert not any(secret in text for text in seen)


def test_an_interrupt_keeps_every_paid_answer(simulator, history, spawn, rows):
    clean = rows("scan", history, "--no-cache")
    price, simulator.calls, simulator.latency = simulator.billed_usd, [], 0.2
    scan = spawn("scan", history, "-w", "2")
    while len(simulator.calls) < 4 and scan.poll() is None:
        time.sleep(0.01)
    scan.send_signal(signal.SIGINT)
    assert scan.wait(30) == 130
    assert simulator.billed_usd < price
    simulator.latency = 0
    assert rows("resume") == clean
    assert simulator.billed_usd == pytest.approx(price, rel=0.01)


def test_a_key_alone_sends_nothing(repo, run, simulator, monkeypatch):
    monkeypatch.delenv("JEV_ENGINE")
    repo.commit("Start", {"a.c": "int a;\n"})
    assert "--engine jev" in run("scan", repo).stderr
    assert [review.scorer.engine for review in commit_miner.scan(repo)] == ["local"]
    assert not simulator.calls
    with commit_miner.dry_run(repo, engine="jev") as plan:
        assert plan.forecast().requests == len(list(plan.requests())) == 1
    monkeypatch.setenv("JEV_ENGINE", "Jev")
    assert [review.scorer.engine for review in commit_miner.scan(repo)] == ["jev"]
    monkeypatch.setenv("JEV_ENGINE", "jeff")
    assert "JEV_ENGINE is 'jeff'" in run("scan", repo, code=1).stderr
