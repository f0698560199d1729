"""The simulator and the client, each against `jevcompat`, which neither shares code with."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from jevcompat import mock

from commit_miner.judge import Choice, JudgeError, Noul, Score
from commit_miner.judge.jev.judge import JevJudge
from commit_miner.judge.jev.settings import JevSettings

QUESTIONS = {
    "the kind": Choice("Which?", {"Fix": "A repair", "Café": None, "none": None}),
    "risk": Score("How risky?", ["Low", {"level": "middle"}, "High"]),
    "sure": Noul("Is it?", yes="It is"),
}
ERRORS = {
    "not_found": ["wrong-route", "reject-jev-latest"],
    "authentication": ["auth-x-api-key"],
    "invalid_request": ["strict-ids", "string-only-text", "no-null-description"],
    "malformed_response": [
        *("xssi-200", "first-question-only", "nfd-keys", "boolean-type", "noul-range"),
        *("choice-no-confidence", "choice-key-case", "choice-sum", "choice-second"),
        *("score-keys-1-based", "score-sum", "score-argmax", "confidence-over"),
    ],
}


def test_the_simulator_meets_every_must(simulator):
    program = Path(sys.executable).with_name("jevcompat")
    command = [program, "test", simulator.url, "--key", simulator.key]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "MUST 32/32" in done.stdout


@pytest.fixture(scope="module")
def server():
    config = mock.MockConfig(key="test", busy_every=20)
    with mock.Running(config) as running:
        yield config, JevSettings(base_url=running.url)


@pytest.mark.parametrize("fault", [None, *mock.FAULTS])
def test_a_fault_gives_its_error_or_does_no_harm(server, monkeypatch, fault):
    config, settings = server
    config.faults = frozenset(filter(None, [fault]))
    monkeypatch.setenv("TYPESAFE_API_KEY", "test")

    async def outcome():
        judge = JevJudge(settings)
        try:
            return (await judge.ask({"text": "Check the length"}, QUESTIONS)).answers.keys()
        except JudgeError as error:
            return error.kind
        finally:
            await judge.aclose()

    expected = next((kind for kind, faults in ERRORS.items() if fault in faults), QUESTIONS.keys())
    assert asyncio.run(outcome()) == expected
