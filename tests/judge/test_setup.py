import subprocess
import sys

import pytest

from commit_miner.judge import Choice, JudgeError, Noul, Score, find_key, key_file
from commit_miner.judge.answers import parse_answer
from commit_miner.judge.jev.settings import JevSettings


def test_keys_are_found_in_order_and_blanks_hide_nothing(monkeypatch):
    assert find_key() is None
    key_file().touch(mode=0o600)
    key_file().write_text("\ufefffrom-file\r\n")
    monkeypatch.setenv("TYPESAFE_API_KEY", " ")
    assert find_key() == "from-file"
    monkeypatch.setenv("JEV_API_KEY", "second")
    assert find_key() == "second"
    monkeypatch.setenv("TYPESAFE_API_KEY", "first")
    assert find_key() == "first"


@pytest.mark.parametrize(("text", "mode"), [("open-to-all", 0o644), ("two\nlines", 0o600)])
def test_an_unusable_key_file_is_refused_without_showing_it(text, mode):
    key_file().write_text(text)
    key_file().chmod(mode)
    with pytest.raises(JudgeError, match="key") as caught:
        find_key()
    assert text not in str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        "http://example.invalid",
        "http://127.0.0.1.example.invalid",
        "https://user:hunter2@example.invalid",
        "https://example.invalid/?key=hunter2",
        "https://example.invalid:port",
        "example.invalid",
    ],
)
def test_an_unsafe_base_url_is_refused(url):
    with pytest.raises(JudgeError) as caught:
        _ = JevSettings(base_url=url).root
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("url", ["http://localhost:8", "http://[::1]:8", "https://a.invalid/api"])
def test_https_and_loopback_are_allowed(url):
    assert JevSettings(base_url=url).root == url


def test_an_unusable_number_falls_back_with_a_warning(monkeypatch, caplog):
    monkeypatch.setenv("JEV_TIMEOUT_MS", "nan")
    monkeypatch.setenv("JEV_MAX_RETRIES", "0")
    settings = JevSettings.from_env(timeout=60, retries=6)
    assert (settings.timeout, settings.retries) == (60, 0)
    assert "JEV_TIMEOUT_MS" in caplog.text


def test_the_sdk_loads_only_when_a_call_is_made():
    code = "import sys, commit_miner.engines.jev.engine as e; e.JevEngine(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"typesafe_sdk", b"pydantic", b"httpx2"} & set(loaded.split())


def choice(chosen, **spread):
    answer = {"type": "choice", "choice": chosen, "confidence": 0.5, "probabilities": spread}
    return Choice("Which?", dict.fromkeys(spread)), answer


def test_the_apis_rounding_is_tolerated():
    assert parse_answer(*choice("a", a=0.49, b=0.5)).choice == "a"
    assert parse_answer(*choice("o0", **{f"o{n}": 0.0 if n else 0.6 for n in range(100)}))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        choice("a", a=0.49, b=0.51),
        choice("c", a=0.5, b=0.5),
        choice("a", a=0.5, b=0.4),
        *((Noul("Is it?"), {"type": "noul", "noul": p}) for p in (True, None, -0.1, float("nan"))),
        (Score("How?", ["a", "b"]), {"type": "noul", "noul": 1}),
    ],
)
def test_an_impossible_answer_is_refused(question, answer):
    with pytest.raises(ValueError):
        parse_answer(question, answer)
