"""The cap holds, and a host's faults are not blamed on commits."""

import json
import time

import pytest

import commit_miner
from tests.simulator.faults import Refusal

JEV = ("--engine", "jev")
WRAPPED = 'HTTP 400: {"detail":{"error_type":"max_tokens_exceeded"}}'


@pytest.fixture
def history(repo):
    repo.commits([(f"Change {n}.", {f"{n}.c": f"call({n});\n"}) for n in range(20)])
    return repo


def test_unanswered_calls_count_in_later_runs(simulator, history, run, monkeypatch):
    monkeypatch.setenv("JEV_TIMEOUT_MS", "100")
    simulator.fault, cap = lambda _: "hang", 0.001
    run("scan", history, *JEV, "--max-cost", cap, code=1)
    made = len(simulator.calls)
    assert "cost cap" in run("resume", code=1).stderr
    assert len(simulator.calls) == made > 0


def test_a_call_is_saved_before_it_is_sent(simulator, history, run, spawn):
    simulator.fault = lambda _: scan.kill()
    scan = spawn("scan", history, *JEV, "--max-cost", "0.0003")  # Room for one call.
    scan.wait(60)
    assert "cost cap" in run("resume", code=1).stderr
    assert len(simulator.calls) == 1


def test_an_interrupted_call_counts_too(simulator, history, run):
    simulator.fault = lambda _: "hang"
    with commit_miner.scan(history, engine="jev", max_cost=0.0003) as scan:
        batches = scan.batches()
        while not simulator.calls:
            next(batches)
            time.sleep(0.01)
        batches.close()
    assert "cost cap" in run("resume", code=1).stderr


def test_the_variable_caps_a_scan_and_the_flag_overrides_it(simulator, history, run, monkeypatch):
    monkeypatch.setenv("JEV_MAX_COST", "0.001")
    assert "cost cap" in run("scan", history, *JEV, code=1).stderr
    monkeypatch.delenv("JEV_MAX_COST")
    run("resume", code=1)
    assert 0 < simulator.billed_usd <= 0.001
    monkeypatch.setenv("JEV_MAX_COST", "0")
    run("resume", "--max-cost", 1)


def test_an_unreadable_cap_is_not_lifted(simulator, history, run, monkeypatch):
    monkeypatch.setenv("JEV_MAX_COST", "0,50")
    assert "JEV_MAX_COST" in run("scan", history, *JEV, code=1).stderr
    run("scan", history)
    assert not simulator.calls


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(400, {"error": {"message": WRAPPED}}),
        Refusal(502, {"error": WRAPPED}),
        Refusal(400, {"error": {"message": "Provider error", "metadata": {"raw": WRAPPED}}}),
        Refusal(200, {"error": {"code": 400, "message": WRAPPED}}),
    ],
)
def test_a_gateways_too_large_splits_the_request(simulator, repo, rows, refusal):
    repo.commit("Big", {"big.c": "".join(f"call({n});\n" for n in range(3000))})
    simulator.fault = lambda body: refusal if len(json.dumps(body["state"])) > 20_000 else None
    (row,) = rows("scan", repo, *JEV)
    assert (row["status"], row["coverage"]["lines_read"]) == ("complete", 3000)


@pytest.mark.parametrize("answered", [0, 5])
@pytest.mark.parametrize("page", ["<html>Forbidden</html>", "", "error code: 1010"])
def test_a_403_on_every_call_blames_no_commit(simulator, history, run, rows, page, answered):
    simulator.script.extend([None] * answered)
    simulator.fault = lambda _: Refusal(403, page)
    assert "firewall" in run("scan", history, *JEV, "-w", 2, code=1).stderr
    assert "failed" not in {row["status"] for row in rows("export", "latest")}
    assert len(simulator.calls) < answered + 8


@pytest.mark.parametrize("fault", ["missing_answer", "firewall", "billing"])
def test_a_cascade_keeps_a_finding_that_jev_did_not_answer(simulator, history, rows, fault):
    history.commit("Fix a heap overflow (CVE-2024-12345)", {"0.c": "if (n < size) call(0);\n"})
    local = rows("scan", history)[0]
    simulator.fault = lambda body: fault if "overflow" in str(body["state"]) else None
    kept = rows("scan", history, "--engine", "cascade", code=1)[0]
    assert kept == local | {"status": "partial", "warnings": kept["warnings"]}
    assert kept["warnings"][0].startswith("Not confirmed")
    simulator.fault = None
    assert rows("resume")[0]["engine"] == "jev"
