"""`--llm` in `find` and `origin`."""

import re

import pytest

from commit_miner.trace.comparing import READ
from tests.simulator.chat import Choice, error, text_of
from tests.trace.origin.flaws import FIXED, FLAWED, OLD
from tests.trace.samples import parser

LLM = ("--llm", "reader")
ADVISORY = "A long cookie overflows `cookie_buffer` in read_cookie(), which corrupts the stack."
TOKEN = "ghp_" + "a1B2" * 9


def favouring(words, **hints):
    """A model that wants to read the commit that shows these words, and then is sure of it."""

    def reply(body):
        text = text_of(body)
        _, *parts = re.split(r"^# (commit_\d+)$", text, flags=re.MULTILINE)
        chances = {key: float(words in part) for key, part in zip(parts[::2], parts[1::2])}  # noqa: B905
        picks = re.findall(rf"^(\d+) [\d-]+ {words}", text, re.MULTILINE)
        return chances or {"picks": [0, 999, "1", *map(int, picks)], **hints}

    return reply


def compared(chat):
    return text_of(chat.bodies[-1])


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


@pytest.fixture
def crowd(repo):
    """Many commits, none of which the advisory's words point at."""
    return [repo.commit(f"Step {n} done", {f"a{n}.c": f"int a{n};\n"}) for n in range(3 * READ)]


def test_find_reads_a_low_candidate_that_the_model_picks(repo, crowd, chat, rows):
    last = rows("find", repo, ADVISORY, "--limit", len(crowd))[-1]
    chat.reply = favouring(last["subject"])
    assert rows("find", repo, ADVISORY, *LLM)[0]["sha"] == last["sha"]
    assert len(chat.calls) == 2


def test_find_keeps_its_order_but_no_confidence_if_none_is_the_fix(repo, crowd, chat, rows):
    chat.reply = favouring("Nothing")
    alone, read = (rows("find", repo, ADVISORY, "--limit", 20, *flags) for flags in ((), LLM))
    assert read[0]["sha"] == alone[0]["sha"] and read[0]["score"] < alone[0]["score"] / 10


def test_a_small_context_skims_fewer_subjects(repo, crowd, chat, rows, monkeypatch):
    for n in range(40):
        repo.commit(f"{n} " + "long " * 20, {f"b{n}.c": f"int b{n};\n"})
    monkeypatch.setenv("JEV_LLM_INPUT_BYTES", "4000")
    rows("find", repo, ADVISORY, *LLM)
    assert 3500 < len(text_of(chat.bodies[0])) < 4400


def test_origin_searches_for_its_patterns_and_follows_the_answer(repo, chat, rows):
    repo.commit("Start", {"parser.c": OLD})
    blamed = repo.commit("Read headers", {"parser.c": FLAWED})
    cause = repo.commit("Make room", {"limits.h": "#define HEADER_ROOM 4096\n"})
    fix = repo.commit("Fix", {"parser.c": FIXED})
    assert (rows("origin", repo, fix)[0]["introduced_by"], chat.calls) == ([blamed], [])
    chat.reply = favouring("Make room", patterns=["HEADER_ROOM", "--output=x", "a\0b", 7])
    (row,) = rows("origin", repo, fix, *LLM)
    assert row["introduced_by"] == [cause]
    assert row["candidates"][0]["basis"].endswith(
        "HEADER_ROOM in these files; language model: 1.00"
    )
    assert sum(suspect["score"] for suspect in row["candidates"]) < 1
    assert len(chat.calls) == 2


@pytest.fixture
def featured(repo):
    """A flaw that only a feature in another file makes reachable, behind many nearer suspects."""
    repo.commit("Start", {"parser.c": OLD})
    for size in range(READ + 2):
        repo.commit(f"Tune {size}", {"parser.c": FLAWED.replace("memcpy", f"memcpy{size}")})
    repo.commit("Read headers", {"parser.c": FLAWED})
    cause = repo.commit("Accept Early-Data", {"early.c": "int early;\n"})
    fix = repo.commit("Fix", {"parser.c": FIXED})
    repo.commit("Document early data", {"early.c": "int later;\n"})
    return fix, cause


def test_origin_skims_earlier_subjects_on_a_topic_and_reads_what_it_picks(
    repo, featured, chat, rows
):
    fix, cause = featured
    chat.reply = favouring("Accept Early", topics=["early data", "", "--all"])
    assert rows("origin", repo, fix, *LLM)[0]["introduced_by"] == [cause]
    assert len(chat.calls) == 3 and compared(chat).count("\n# commit_") == READ
    assert "Document" not in str(chat.bodies)


@pytest.mark.parametrize("answered", [0, 1, 2])
def test_origin_keeps_its_own_suspects_without_a_last_answer(repo, featured, chat, rows, answered):
    model, refusal = (
        favouring("Accept Early", topics=["early data"]),
        Choice(message={"content": "No."}),
    )
    chat.reply = lambda body: model(body) if len(chat.calls) <= answered else refusal
    (alone,), (advised,) = (rows("origin", repo, featured[0], *flags) for flags in ((), LLM))
    assert advised["candidates"] == alone["candidates"] and "gave no answer" in advised["notes"][-1]


@pytest.mark.parametrize("chance", [0, 0.2, 1])
def test_an_unknown_origin_stays_unknown_unless_the_model_is_sure(repo, chat, rows, chance):
    repo.commit("Start", {"parser.c": OLD})
    cause = repo.commit("Accept early data", {"early.c": "int early;\n"})
    fix = repo.commit("Fix", {"guard.c": "int guard;\n"})
    chat.reply = lambda _: {"topics": ["early data"], "commit_1": chance}
    (row,) = rows("origin", repo, fix, *LLM)
    assert (row["known"], row["introduced_by"]) == ((True, [cause]) if chance == 1 else (False, []))
    assert len(chat.calls) == 2


def test_origin_sends_no_word_of_a_file_that_is_not_source(repo, chat, rows):
    repo.commit("Start", {"tests/a.py": "mode = HIDDEN_NAME\n"})
    repo.commit("Grow", {"tests/a.py": "mode = HIDDEN_NAME\n" + "\n" * 30 + "size = 1\n"})
    fix = repo.commit(
        "Fix", {"tests/a.py": "mode = HIDDEN_NAME\n" + "\n" * 30 + "size = HIDDEN_NAME\n"}
    )
    assert "HIDDEN_NAME" in str(rows("origin", repo, fix)[0]["candidates"])
    rows("origin", repo, fix, *LLM)
    assert "# commit_1" in compared(chat) and "HIDDEN" not in str(chat.bodies)
