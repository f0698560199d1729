"""Against a real server. The model is far too small to be right: this shows the protocol."""

import shutil

import pytest

import commit_miner
from tests.engines.llm.llama import llama_server
from tests.mcp.serving import served
from tests.report.programs import required

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    program = required(shutil.which("llama-server"), "llama-server")
    # Without a penalty, so small a model repeats itself until it is cut off.
    flags = ("--alias", "small", "-c", "2560", "-np", "1", "-t", "1", "--repeat-penalty", "1.1")
    with llama_server(program, tmp_path_factory.mktemp("llama"), *flags) as running:
        yield running


@pytest.fixture(autouse=True)
def _pointed_at_it(data_dir, url, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("JEV_LLM_REPLY_TOKENS", "400")


def test_a_commit_is_reviewed_with_no_key_or_price(history):
    with commit_miner.scan(history, limit=1, llm="small", max_cost=0) as scan:
        (fix,), (used,) = list(scan), scan.usage.models
    assert (used.model, used.requests, used.usd) == ("small", 1, 0)
    assert used.input_tokens > 500 and used.output_tokens > 20
    # What so small a model writes varies with the processor, and a grammar bounds no number.
    is_unusable = any(why in str(fix.warnings) for why in ("no probability", "cut off"))
    assert (
        fix.status == "partial" if is_unusable else (fix.scorer.engine == "llm" and fix.explanation)
    )


def test_a_diff_past_the_context_is_never_a_no(repo, rows):
    repo.commit("Fix an overflow", {"a.c": "".join(f"f({n**7});\n" for n in range(9000))})
    (local,), (row,) = rows("scan", repo), rows("scan", repo, "--llm", "small", code=1)
    assert row["probabilities"] == local["probabilities"]
    assert "larger context" in row["warnings"][0]


def test_a_reply_that_is_cut_off_is_never_a_no(history, rows, monkeypatch):
    monkeypatch.setenv("JEV_LLM_REPLY_TOKENS", "16")
    (fix,) = rows("scan", history, "-n", 1, "--llm", "small", code=1)
    assert (fix["status"], fix["engine"]) == ("partial", "local")
    assert "cut off" in fix["warnings"][0]


def test_typed_answers_come_from_token_probabilities():
    with served("--llm", "small", "--tools", "jev") as server:
        assert server.call("jev_models")["models"][0]["name"] == "small"
        result = server.call("jev_check", state="The sky is blue.", question="Is it about the sky?")
    assert 0 < result["probability_yes"] < 1
    assert "token probabilities" in result["uncalibrated"]
