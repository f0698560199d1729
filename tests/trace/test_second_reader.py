"""`--llm` in `find` and `origin`."""

import re

import pytest

from tests.simulator.chat import Choice, error, text_of
from tests.trace.origin.flaws import FIXED, FLAWED, OLD
from tests.trace.samples import parser

LLM = ("--llm", "reader")
ADVISORY = "A long cookie overflows `cookie_buffer` in read_cookie(), which corrupts the stack."
TOKEN = "ghp_" + "a1B2" * 9


def favouring(words):
    """A model that is sure of the commit that shows these words."""

    def reply(body):
        _, *parts = re.split(r"^# (commit_\d+)$", text_of(body), flags=re.MULTILINE)
        chances = {key: float(words in text) for key, text in zip(parts[::2], parts[1::2])}  # noqa: B905
        return chances or {"patterns": ["HEADER_ROOM", "--output=x", "a\0b", 7]}

    return reply


@pytest.fixture
def fixes(repo):
    repo.commit("Start", {"parser.c": parser()})
    files = {"parser.c": parser(header=64), f"{TOKEN}.c": "x;\n", ".env": "hidden\n"}
    rival = repo.commit("Limit the header", files)
    return repo.commit("Check the size", {"parser.c": parser(header=64, cookie=64)}), rival


def test_find_asks_once_and_follows_the_answer(repo, fixes, chat, rows):
    assert (rows("find", repo, ADVISORY)[0]["sha"], chat.calls) == (fixes[0], [])
    chat.reply = favouring("Limit the header")
    listed = rows("find", repo, ADVISORY, *LLM)
    assert (listed[0]["sha"], listed[0]["reasons"][0][:20]) == (fixes[1], "Language model: 1.00")
    assert rows("find", repo, ADVISORY, *LLM) == listed
    (sent,) = map(text_of, chat.bodies)
    assert TOKEN not in sent and "hidden" not in sent


def test_find_keeps_its_own_ranking_without_an_answer(repo, fixes, chat, rows, run):
    chat.reply = lambda _: Choice(message={"content": "No."})
    assert rows("find", repo, ADVISORY, *LLM) == rows("find", repo, ADVISORY)
    assert "gave no answer" in run("find", repo, ADVISORY, *LLM).output
    chat.reply = lambda _: error(404, "No such model")
    assert "--llm" in run("find", repo, ADVISORY, *LLM, code=1).stderr


def test_origin_searches_for_its_patterns_and_follows_the_answer(repo, chat, rows):
    repo.commit("Start", {"parser.c": OLD})
    blamed = repo.commit("Read headers", {"parser.c": FLAWED})
    cause = repo.commit("Make room", {"limits.h": "#define HEADER_ROOM 4096\n"})
    fix = repo.commit("Fix", {"parser.c": FIXED})
    assert (rows("origin", repo, fix)[0]["introduced_by"], chat.calls) == ([blamed], [])
    chat.reply = favouring("Make room")
    assert rows("origin", repo, fix, *LLM)[0]["introduced_by"][0] == cause
    assert len(chat.calls) == 2
