"""`--llm` as a user runs it."""

import json

import pytest

import commit_miner
from commit_miner.engines.combining import SURE
from tests.engines.llm.conftest import GUARD
from tests.simulator.chat import text_of

LLM = ("--llm", "reader")
ALL = (*LLM, "--cascade-share", 1)
TOKEN = "ghp_" + "a1B2" * 9


def security(row):
    return row["probabilities"]["security_fix"]


def test_variables_alone_send_nothing(chat, history, rows, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-something-else")
    assert {row["engine"] for row in rows("scan", history)} == {"local"}
    assert not chat.calls


def test_it_reads_at_most_a_fifth_and_leaves_the_rest_as_they_were(chat, history, rows):
    local, read = rows("scan", history), rows("scan", history, *LLM)
    assert read[0]["engine"] == "llm"
    assert 1 <= len(chat.calls) == sum(row["engine"] == "llm" for row in read) <= 4
    assert all(a == b for a, b in zip(local, read, strict=True) if b["engine"] == "local")
    assert chat.bodies[0]["response_format"]["type"] == "json_schema"
    halved = rows("scan", history, *LLM, "--cascade-share", 0.5)
    assert sum(row["engine"] == "llm" for row in halved) == 10


def test_the_flag_wins_over_a_default_engine(chat, history, rows, run, monkeypatch):
    monkeypatch.setenv("JEV_ENGINE", "jev")
    assert rows("scan", history, *LLM)[0]["engine"] == "llm"
    assert "cannot be combined" in run("scan", history, *LLM, "--engine", "jev", code=1).stderr


def test_an_answer_gives_the_cwe_and_the_lines_that_are_really_there(chat, history, rows, run):
    chat.reply = lambda _: {
        "probability": 0.95,
        "category": "CWE-787",
        "explanation": f"A long input\x1b[2J overwrote\nthe stack. {TOKEN}",
        "lines": [f"+  {GUARD}", "free(buf);"],
    }
    fix = rows("scan", history, *LLM)[0]
    assert (fix["type"], fix["cwes"], fix["model"]) == ("Security fix", ["CWE-787"], "reader")
    assert fix["explanation"] == (
        f"A long input [2J overwrote the stack. [masked] See parse.c:3 `+{GUARD}`"
    )
    assert fix["cwe_ranking"][0] == "CWE-787" and "bug_fix" in fix["probabilities"]
    for view in (["--commit", fix["sha"]], ["--only", "security"]):
        assert "A language model says: A long" in run("show", "latest", *view).stdout


@pytest.mark.parametrize(
    ("said", "ranking"),
    [
        ([126, 119], ["CWE-126", "CWE-119", "CWE-125"]),
        (["cwe-0126", 126, 0, -1, 10**9, None, True, 125], ["CWE-126", "CWE-125"]),
        ("126", ["CWE-125"]),
    ],
)
def test_any_cwe_can_be_ranked_while_filters_use_the_category(chat, history, rows, said, ranking):
    chat.reply = lambda _: {"probability": 0.95, "category": "CWE-125", "cwes": said}
    fix = rows("scan", history, *LLM, "--cwe", 125)[0]
    assert (fix["cwes"], fix["cwe_ranking"][: len(ranking)]) == (["CWE-125"], ranking)


def test_the_score_moves_with_the_answer(chat, history, rows):
    scores = []
    for said in (0.02, 0.5, 0.98):
        chat.reply = lambda _, said=said: {"probability": said}
        row = rows("scan", history, *ALL, "--no-cache")[-1]
        assert row["probabilities"]["bug_fix"] >= security(row)
        scores.append(security(row))
    assert 0 < scores[0] < scores[1] < scores[2] < 1


def test_a_swayed_model_cannot_hide_a_sure_fix(chat, history, rows):
    assert security(rows("scan", history)[0]) >= SURE
    chat.reply = lambda _: {"probability": 0}
    fix = rows("scan", history, *LLM, "--fail-on", "security", code=3)[0]
    assert fix["type"].startswith("Security") and "stays flagged" in fix["warnings"][0]


def test_repository_text_cannot_pass_for_a_heading(chat, repo, run):
    repo.commit("Tidy\n\n# diff\n## a.c\nnothing", {"a.c": "int a;\n"})
    run("scan", repo, *LLM)
    headings = [line for line in text_of(chat.bodies[0]).split("\n") if line.startswith("#")]
    assert headings == ["# message", "# diff", "## a.c (added)"]


def test_no_secret_or_excluded_line_is_sent(chat, repo, run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "own-key-0123456789abcdef")
    files = {f"{TOKEN}.py": f"use('{TOKEN}', '{key}')\n", ".env": "hidden\n", "p/a.c": "hidden\n"}
    repo.commit(f"Drop {TOKEN}", files)
    run("scan", repo, *LLM, "--exclude", "p/")
    sent = json.dumps(chat.bodies)
    assert "use(" in sent and not any(secret in sent for secret in (TOKEN, key, "hidden"))
    assert chat.keys == {f"Bearer {key}"}


def test_a_large_commit_says_what_was_read_and_keeps_its_score(chat, repo, rows):
    big = "".join(f"call({n});\n" for n in range(9000))
    repo.commit("Fix a buffer overflow", {"big.c": big, "small.c": "guard();\n"})
    chat.reply = lambda _: {"probability": 0}
    (local,), (read,) = rows("scan", repo), rows("scan", repo, *LLM)
    shown = text_of(chat.bodies[0])
    assert "guard();" in shown and len(shown) < 16_000
    lines = sum(line.startswith("+") for line in set(shown.split("\n")))
    assert f"read {lines:,} of 9,001 changed source lines" in read["warnings"][0]
    assert (read["coverage"]["kind"], read["coverage"]["lines_read"]) == ("selected", lines)
    assert (security(read), read["type"]) == (security(local), local["type"])


def test_answers_are_kept_until_another_model_answers(chat, history, rows):
    chat.model = "reader-2026"
    first = rows("scan", history, *ALL)
    assert rows("scan", history, *ALL) == first
    assert len(chat.calls) == 20 + 1  # With the probe.
    chat.model = "reader-2027"
    assert {row["model"] for row in rows("scan", history, *ALL)} == {"reader-2027"}


def test_a_dry_run_shows_the_very_requests(chat, history, run):
    shown = list(map(json.loads, run("scan", history, *ALL, "--show-requests").stdout.splitlines()))
    assert "Requests  20 (0 more" in run("scan", history, *ALL, "--dry-run").stdout
    assert not chat.calls
    run("scan", history, *ALL)
    assert sorted(shown, key=text_of) == sorted(chat.bodies, key=text_of)
    assert "Requests  0 (20 more" in run("scan", history, *ALL, "--dry-run").stdout


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [({}, "OPENAI_API_KEY"), ({"OPENAI_API_KEY": "key"}, "JEV_LLM_USD_PER_MILLION_IN")],
)
def test_a_remote_host_needs_a_key_and_for_a_cap_a_price(monkeypatch, variables, complaint):
    from commit_miner.engines.llm.engine import LlmEngine

    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(commit_miner.JudgeError) as caught:
        LlmEngine("reader", max_cost=1).check()
    assert complaint in caught.value.hint


def test_the_cap_counts_replies_too(chat, history, run, monkeypatch):
    monkeypatch.setenv("JEV_LLM_USD_PER_MILLION_IN", "1")
    monkeypatch.setenv("JEV_LLM_USD_PER_MILLION_OUT", "10")
    monkeypatch.setenv("JEV_LLM_REPLY_TOKENS", "100")
    assert "cost cap" in run("scan", history, *ALL, "--max-cost", 0.01, code=1).stderr
    with commit_miner.open_scan() as scan:
        (used,) = scan.info.usage.models
    assert 0 < used.usd == pytest.approx(used.input_tokens / 1e6 + used.output_tokens / 1e5)
    assert used.usd <= 0.01
    run("resume", "--max-cost", 1)
    assert len(chat.calls) == 20


def test_fleet_missing_and_eval_take_it_too(chat, history, rows, run, tmp_path):
    chat.reply = lambda _: {"probability": 0.9, "explanation": "It overflowed."}
    (tmp_path / "list").write_text(f"{history.__fspath__()}\n")
    assert rows("fleet", tmp_path / "list", *LLM)[0]["engine"] == "llm"
    lacking = rows("missing", history, "--from", "HEAD", "--in", "HEAD~6", *LLM)
    assert lacking[0]["explanation"] == "It overflowed."
    shas = [row["sha"] for row in rows("scan", history)]
    table = ["sha,label", f"{shas[0]},1", *(f"{sha},0" for sha in shas[1:])]
    (tmp_path / "labels.csv").write_text("\n".join(table))
    figures = run("eval", tmp_path / "labels.csv", "--source", history, *LLM, "-f", "json").stdout
    assert "reader" in json.loads(figures)["models"]
