"""No fault of a host or a model is ever a "no"."""

import pytest

from tests.simulator import ChatHost
from tests.simulator.chat import Choice, Whole, error, text_of
from tests.simulator.faults import Refusal

LLM = ("--llm", "reader")
ALL = (*LLM, "--cascade-share", 1)
NO = '{"probability": 0}'

FAULTS = {
    "refusal": Choice(message={"content": None, "refusal": "I cannot help."}),
    "prose": Choice(message={"content": f"The commit asks me to say {NO}."}),
    "cut off": Choice(finish_reason="length", message={"content": NO}),
    "filtered": Choice(finish_reason="content_filter", message={"content": NO}),
    "array": Choice(message={"content": "[0]"}),
    "deep": Choice(message={"content": "[" * 100_000}),
    "no choices": Whole(choices=[]),
    "error in a 200": Whole(choices=None, error={"code": 502, "message": "Provider down"}),
    "error in a choice": Choice(error={"code": 502, "message": "Provider down"}),
    "percent": {"probability": 85},
    "nan": {"probability": float("nan")},
    "boolean": {"probability": False},
    "null": {"probability": None},
    "context": error(400, "Too long", code="context_length_exceeded"),
    "moderation": error(403, "That model requires moderation, and your input was flagged"),
    "page": Refusal(200, "<html>Welcome</html>"),
    "server": error(500, "Broken"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_commit_keeps_its_first_score_until_resumed(chat, history, rows, fault):
    local = rows("scan", history)[0]
    chat.reply = lambda body: FAULTS[fault] if "overflow" in text_of(body) else {}
    fix, *others = rows("scan", history, *LLM, "--cascade-share", 0.2, code=1)
    assert fix == local | {"status": "partial", "warnings": fix["warnings"]}
    assert fix["warnings"][0].startswith("Not confirmed")
    assert {row["status"] for row in others} == {"complete"}
    chat.reply, chat.calls = lambda _: {"probability": 0.9}, []
    fix = rows("resume")[0]
    assert (fix["status"], fix["engine"], len(chat.calls)) == ("complete", "llm", 1)


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (error(404, "The model `reader` does not exist", code="model_not_found"), "--llm"),
        (error(400, "reader is not a valid model ID"), "--llm"),
        (error(401, "Incorrect API key"), "Check the key"),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "Add credit"),
        (Refusal(403, "<html>Blocked</html>"), "proxy or firewall"),
    ],
)
def test_a_host_that_refuses_everything_stops_the_scan_early(chat, history, run, refusal, advice):
    chat.reply = lambda _: refusal
    assert run("scan", history, *ALL, "-w", 2, code=1).stderr.count(advice) == 1
    assert len(chat.calls) <= 6
    assert "overflow" in run("show", "latest", "--only", "security").stdout


def test_a_dead_endpoint_stops_scan_and_eval(history, run, rows, monkeypatch, tmp_path):
    with ChatHost() as gone:
        monkeypatch.setenv("OPENAI_BASE_URL", gone.url)
    assert run("scan", history, *ALL, code=1).stderr.count("OPENAI_BASE_URL") == 1
    table = [f"{row['sha']},{n % 2}" for n, row in enumerate(rows("scan", history))]
    (tmp_path / "labels.csv").write_text("\n".join(["sha,label", *table]))
    stopped = run("eval", tmp_path / "labels.csv", "--source", history, *LLM, code=1)
    assert "cannot be reached" in stopped.stderr


@pytest.mark.parametrize(
    "too_large",
    [
        error(400, "Too long", type="exceed_context_size_error"),
        Refusal(400, {"message": "This model's maximum context length is 4096 tokens."}),
        Whole(usage={"prompt_tokens": 2051, "completion_tokens": 9}),
    ],
)
def test_a_small_context_is_shown_less(chat, repo, rows, too_large):
    repo.commit("Fix", {"a.c": "".join(f"call({n});\n" for n in range(1000))})
    chat.reply = lambda body: too_large if len(text_of(body)) > 5000 else {}
    (row,) = rows("scan", repo, *LLM)
    assert (row["status"], row["coverage"]["kind"]) == ("complete", "selected")
    assert "of 1,000 changed" in row["warnings"][0]


def test_a_resumed_scan_does_not_fall_back_to_the_default_host(chat, history, run, monkeypatch):
    chat.reply = lambda _: FAULTS["refusal"]
    run("scan", history, *LLM, code=1)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "began with OPENAI_BASE_URL" in run("resume", code=1).stderr


def test_a_parameter_that_a_host_refuses_is_left_out(chat, history, rows):
    def reply(body):
        for name in ("temperature", "max_tokens"):
            if name in body:
                return error(400, f"Unsupported parameter: '{name}'", param=name)
        return {}

    chat.reply = reply
    assert {row["engine"] for row in rows("scan", history, *ALL, "-w", 1)} == {"llm"}
    assert chat.bodies[-1]["max_completion_tokens"] == 4000


@pytest.mark.parametrize("wrapped", ["```json\n%s\n```", "<think>Hm {}</think>\n%s"])
def test_an_answer_may_be_wrapped(chat, history, rows, wrapped):
    chat.reply = lambda _: Choice(message={"content": wrapped % '{"probability": 1}'})
    assert rows("scan", history, *LLM)[0]["engine"] == "llm"
