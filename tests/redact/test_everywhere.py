"""No credential is sent, stored or shown, wherever in a commit or a call it lies."""

import json

import pytest

from commit_miner import classify
from commit_miner.judge.errors import JudgeError
from commit_miner.mcp.roots import Roots

BODY = "q7Lm2Xv9Rt4Kp8Zs1Bn6Wc3Yd5Hf0JgAeUiO"
TOKEN = "ghp_" + BODY
LINES = "".join(f"    step_{n}();\n" for n in range(12))


@pytest.mark.parametrize("engine", ["local", "jev"])
def test_a_scan_keeps_nothing_of_a_token(repo, run, simulator, data_dir, tmp_path, engine):
    code = f'void log_in(char *key = "{TOKEN}")\n{LINES}'
    repo.commit("Start", {f"{TOKEN}.c": code, "private/a.c": LINES * 2 + "int withheld;\n"})
    files = {f"{TOKEN}.c": code + "check(len);\n", "private/a.c": None, "public/a.c": LINES * 2}
    fix = repo.commit(f"Fix a buffer overflow (CVE-2024-12345), and revoke {TOKEN}", files)
    report = tmp_path / "report.csv"
    run("scan", repo, "--engine", engine, "--exclude", "private/", "-o", report)
    shown = run("show", "--commit", fix).output + run("export", "-f", "jsonl").output
    stored = b"".join(path.read_bytes() for path in data_dir.rglob("*") if path.is_file())
    everything = shown + json.dumps(simulator.bodies) + report.read_text() + str(stored)
    assert "[masked].c" in shown and bool(simulator.bodies) == (engine == "jev")
    assert BODY not in everything and "withheld" not in everything


def test_a_judgment_is_masked_and_answered_in_the_callers_words(simulator):
    options = {TOKEN: f"uses {TOKEN}", f"ghs_{BODY}": None, "password": "logins"}
    result = classify({"password": "swordfish", TOKEN: [TOKEN]}, f"Is it {TOKEN}?", options)
    sent = json.dumps(simulator.bodies)
    assert BODY not in sent and "swordfish" not in sent and "logins" in sent
    assert result.probabilities.keys() == {*options, "none"}
    assert result.choice in result.probabilities


@pytest.mark.parametrize("name", ["secrets.prod.yaml", ".env-prod", "prod.tfvars"])
def test_an_agent_cannot_have_a_secret_file_read(tmp_path, name):
    (tmp_path / name).write_text("a")
    with pytest.raises(JudgeError, match="may hold credentials"):
        Roots((tmp_path,)).read(name, 100)
