"""Whichever engine judged a commit, the page shows the commit's own diff."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.pages import press, show, subjects
from tests.report.samples import HOSTILE

SUBJECT = FIX.partition("\n")[0]
FILLER = "".join(f"  step_{number}();\n" for number in range(60))
LLM = ("--llm", "reader", "--cascade-share", 1)
ENGINES = {
    "embedded": (),
    "jev": ("--engine", "jev"),
    "cascade": ("--engine", "cascade", "--cascade-share", 1),
    "llm": LLM,
}


def long_function(text):
    return text.replace("  char buf", f"{FILLER}  char buf")


@pytest.fixture
def fix(repo, simulator, chat):
    """Each host takes this commit, and no other, for a security fix."""

    def answer(state, id_, question):
        is_asked = "security_fix" in id_ or "cwe_787" in id_
        return 0.9 if is_asked and "overflow in parse" in str(state) else 0.01

    simulator.answer = answer
    chat.reply = lambda body: {"probability": 0.9 if "overflow in parse" in str(body) else 0.01}
    repo.commit("Add a parser", {"parse.c": long_function(BEFORE)})
    return repo.commit(FIX, {"parse.c": long_function(AFTER), "tests/long.c": "parse(big);\n"})


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fix_is_listed_shown_whole_and_triaged(repo, fix, run, open_report, engine):
    run("scan", repo, *ENGINES[engine])
    page = open_report()
    assert subjects(page)[0] == SUBJECT
    view = show(page, fix)
    added = ["  if (len > sizeof(buf))", "    return -1;", "parse(big);"]
    assert sorted(view.locator(".code.added").all_text_contents()) == sorted(added)
    assert view.locator(".code.context").count() <= 6
    press(page, "c Escape")
    expect(page.locator(".row").first).to_contain_text("Confirmed")


def test_without_the_repository_it_shows_what_jev_read_folded(repo, fix, run, open_report):
    run("scan", repo, *ENGINES["jev"])
    shutil.rmtree(repo.path)
    view = show(open_report(), fix)
    expect(view.locator(".changes .notice")).to_contain_text("what the engine read")
    expect(view.locator(".remarks")).to_have_text("tests/long.cThe engine did not read it.")
    assert view.locator(".code.context").count() <= 6
    view.get_by_role("button", name="unchanged lines").click()
    expect(view.locator(".code.context", has_text="step_45()")).to_be_visible()


@pytest.mark.parametrize("has_repository", [True, False])
def test_a_hunk_that_was_cut_has_each_line_once(repo, simulator, run, open_report, has_repository):
    def answer(state, id_, question):
        return 0.9 if "needle" in str(state[question["instructions"].split("`")[1]]) else 0.1

    simulator.answer, simulator.state_tokens = answer, 4000
    lines = [f"value_{number} = compute({number}, 'some long text')" for number in range(500)]
    lines[400] = "needle()"
    sha = repo.commit("Add", {"big.py": "\n".join(lines) + "\n"})
    run("scan", repo, *ENGINES["jev"])
    if not has_repository:
        shutil.rmtree(repo.path)
    view = show(open_report(), sha)
    assert sorted(view.locator(".code.added").all_text_contents()) == sorted(lines)
    first = view.locator(".patch").first
    expect(first).to_contain_text("needle()")
    expect(first).not_to_contain_text("value_1 ")


def test_a_commit_that_jev_refused_shows_what_it_changed(repo, fix, simulator, run, open_report):
    simulator.blocked = ("overflow in parse",)
    run("scan", repo, *ENGINES["jev"], code=1)
    page = open_report(address="view=failed")
    expect(page.locator(".row")).to_contain_text("3 lines in 2 files")
    expect(show(page, fix).locator(".code.added")).to_have_count(3)


def test_a_score_that_the_second_stage_did_not_confirm(repo, fix, simulator, run, open_report):
    simulator.blocked = ("overflow in parse",)
    run("scan", repo, *ENGINES["cascade"], code=1)
    page = open_report()
    expect(page.locator(".row").first).to_contain_text("First score only")
    page.locator("#views").get_by_text("First score only").click()
    assert subjects(page) == [SUBJECT]
    assert "**Not confirmed: it keeps its first score." in run("export", "-f", "md").stdout


def test_a_language_models_explanation_is_marked_and_inert(repo, fix, chat, run, open_report):
    chat.reply = lambda _: {"probability": 0.9, "explanation": HOSTILE[1]}
    run("scan", repo, *LLM)
    explanation = show(open_report(), fix).locator(".explanation")
    expect(explanation.locator("figcaption")).to_contain_text("A language model's explanation")
    expect(explanation).to_contain_text(HOSTILE[1])
    assert explanation.locator("img").count() == 0
