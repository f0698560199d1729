"""Storage for pages on disk differs by browser, so these run in two."""

import json

import pytest
from playwright.sync_api import expect

from commit_miner.scanning.verdicts import list_verdicts
from tests.report.pages import press, show, subjects
from tests.report.samples import BUG, DOUBTFUL, OVERFLOW, XSS

NO_STORAGE = "Storage.prototype.setItem = () => { throw new Error('full'); }"


@pytest.fixture(scope="module", params=["Chromium", "Firefox"])
def browser_name(request):
    return request.param


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".row").first.wait_for()
    return other


def write_note(page, text):
    press(page, "n")
    page.keyboard.type(text)
    press(page, "Enter")


@pytest.fixture
def download(downloads):
    """Click for the verdict file, and wait for it on disk: Firefox may not announce it."""

    def download(page, name=""):
        earlier = set(downloads.iterdir())
        page.click("#open-verdicts")
        page.fill("#reviewer", name)
        page.click("#download")
        for _ in range(300):
            page.wait_for_timeout(100)
            new = set(downloads.iterdir()) - earlier
            if [path.suffix for path in new] in ([""], [".csv"]) and min(new).stat().st_size:
                press(page, "Escape")
                return min(new)
        pytest.fail("Nothing was downloaded")

    return download


def test_keyboard_triage_survives_a_reload_and_imports(shas, open_report, run, download, tmp_path):
    page = open_report()
    press(page, "j Enter")
    page.select_option("#call-cwe", "CWE-79")
    press(page, "n")
    page.keyboard.type('=1+1, "just" écrit')
    press(page, "Enter c")
    expect(page.locator("#commit-subject")).to_have_text(OVERFLOW)
    press(page, "r Escape")
    expect(page.locator(".row:focus")).to_contain_text(DOUBTFUL)
    assert subjects(page) == [XSS, OVERFLOW, DOUBTFUL]

    page.reload()
    expect(page.locator("#chips")).to_have_text("1 rejected hidden")
    assert subjects(page) == [XSS, DOUBTFUL]
    file = download(page, "@grace")
    assert "2 new verdicts" in run("verdict", "--import", file).stdout
    assert {v.sha: (v.decision, v.cwe, v.note, v.by) for v in list_verdicts()} == {
        shas[XSS]: ("confirm", "CWE-79", '=1+1, "just" écrit', "@grace"),
        shas[OVERFLOW]: ("reject", None, "", "@grace"),
    }
    run("verdict", "--export", tmp_path / "exported.csv")
    lines = [set(path.read_bytes().split(b"\r\n")) for path in (file, tmp_path / "exported.csv")]
    assert lines[0] == lines[1]

    run("export", "-o", tmp_path / "report.html")
    page.reload()
    expect(page.locator(".row").first).to_contain_text("Confirmed")
    expect(page.locator("#verdict-count")).to_be_empty()


def test_undo_goes_back_to_the_commit(shas, open_report):
    page = open_report()
    press(page, "j c r u")
    expect(page.locator(".row:focus")).to_contain_text(OVERFLOW)
    expect(page.locator("#verdict-count")).to_have_text("1")
    press(page, "u")
    page.reload()
    expect(page.locator(".row").first).not_to_contain_text("Confirmed")


def test_typing_and_browser_shortcuts_decide_nothing(shas, open_report):
    page = open_report()
    press(page, "j Control+c / c r")
    expect(page.locator("#search")).to_have_value("cr")
    expect(page.locator("#verdict-count")).to_be_empty()


def test_a_call_in_the_page_overrules_an_exported_one(shas, open_report, run, download):
    run("verdict", shas[BUG], "confirm", "--cwe", "9999", "--by", "Lin", "--note", "Reachable")
    page = open_report(before_load="Date.now = () => 1e12")
    assert subjects(page)[0] == BUG
    view = show(page, shas[BUG])
    expect(view.locator("#standing")).to_contain_text("Confirmed as CWE-9999 by Lin")
    expect(view.locator("#call-cwe")).to_have_value("CWE-9999")
    press(page, "r Escape")
    run("verdict", "--import", download(page))
    assert [(v.decision, v.note) for v in list_verdicts()] == [("reject", "Reachable")]


def test_a_note_added_later_is_kept_however_the_view_closes(shas, open_report):
    page = open_report()
    press(page, "j Enter c k n")
    page.keyboard.type("Later")
    page.go_back()
    page.reload()
    expect(show(page, shas[XSS]).locator("#call-note")).to_have_value("Later")


def test_two_tabs_share_their_verdicts(shas, open_report):
    page = open_report()
    other = second_tab(page)
    press(page, "j c")
    press(other, "j j r")
    for tab in (page, other):
        expect(tab.locator("#verdict-count")).to_have_text("2")


def test_without_storage_it_warns_and_still_downloads(shas, open_report, download):
    page = open_report(before_load=NO_STORAGE)
    press(page, "j c")
    expect(page.locator("#toast")).to_contain_text("cannot store")
    assert shas[XSS] in download(page).read_text()


def calls():
    return {v.sha: (v.decision, v.cwe, v.note) for v in list_verdicts()}


@pytest.mark.parametrize("keys", ["r u c", "j k c", "Escape c", "c u j k c"])
def test_a_note_and_a_cwe_wait_for_the_verdict(shas, open_report, run, download, keys):
    page = open_report()
    press(page, "j")
    write_note(page, "No login needed")
    page.select_option("#call-cwe", "CWE-416")
    press(page, keys)
    page.goto(page.url.partition("#")[0])
    run("verdict", "--import", download(page))
    assert calls() == {shas[XSS]: ("confirm", "CWE-416", "No login needed")}


def test_a_note_without_a_verdict_outlasts_a_reload_and_is_counted(shas, open_report):
    page = open_report()
    press(page, "j")
    write_note(page, "Ask Lin")
    page.reload()
    expect(page.locator("#call-note")).to_have_value("Ask Lin")
    press(page, "Escape")
    page.click("#open-verdicts")
    expect(page.locator("#verdicts-summary")).to_contain_text("leaves out 1 commit with a note")


def test_keys_are_shortcuts_even_where_a_drop_down_list_has_focus(shas, open_report):
    page = open_report()
    page.focus("#verdict")
    press(page, "r c j Enter")
    assert subjects(page) == [XSS, OVERFLOW, DOUBTFUL]
    page.focus("#call-cwe")
    page.select_option("#call-cwe", "CWE-416")
    press(page, "c Escape")
    expect(page.locator(".row").first).to_contain_text("Confirmed CWE-416")
    page.select_option("#category", "cwe_416")
    assert subjects(page) == [XSS]
    expect(page.locator("#ranking")).to_contain_text("CWE-416")


@pytest.mark.parametrize("hears", [True, False], ids=["told", "untold"])
def test_another_tabs_later_call_stands(shas, open_report, run, download, hears):
    deaf = "addEventListener('storage', (event) => event.stopImmediatePropagation())"
    page = open_report(before_load="" if hears else deaf)
    other = second_tab(page)
    press(page, "j Enter c k n")
    show(other, shas[XSS])
    expect(other.locator("#standing")).to_contain_text("Confirmed")
    write_note(other, "Unreachable")
    press(other, "r Escape")
    page.wait_for_function("() => JSON.stringify({...localStorage}).includes('reject')")

    page.keyboard.type("!")
    note = "Unreachable!" if hears else "Unreachable"
    expect(page.locator("#call-note")).to_have_value(note)
    press(page, "Enter u Escape")
    run("verdict", "--import", download(page))
    assert calls() == {shas[XSS]: ("reject", None, note)}


def test_a_verdict_undone_on_the_command_line_does_not_return(
    shas, open_report, run, download, tmp_path
):
    page = open_report()
    press(page, "j c")
    run("verdict", "--import", download(page))
    run("verdict", shas[XSS], "undo")
    run("export", "-o", tmp_path / "report.html")
    page.reload()
    expect(page.locator(".row").first).not_to_contain_text("Confirmed")
    expect(page.locator("#verdict-count")).to_be_empty()
    press(page, "j c")
    page.reload()
    expect(page.locator("#verdict-count")).to_have_text("1")


def test_verdicts_that_the_first_release_stored_are_found(shas, open_report, run, download):
    stored = {
        f"commit-miner:verdict:{shas[XSS]}": {
            "decision": "confirm",
            "cwe": "CWE-79",
            "note": "Seen",
            "at": "2026-01-02T03:04:05Z",
        },
        "commit-miner:reviewer": "Grace",
    }
    page = open_report()
    for key, value in stored.items():
        page.evaluate("(item) => localStorage.setItem(...item)", [key, json.dumps(value)])
    page.reload()
    expect(page.locator("#reviewer")).to_have_value("Grace")
    run("verdict", "--import", download(page))
    assert calls() == {shas[XSS]: ("confirm", "CWE-79", "Seen")}
    assert list_verdicts()[0].at == "2026-01-02T03:04:05Z"


def test_a_link_warns_of_verdicts_that_its_reader_lacks(shas, open_report):
    page = open_report()
    press(page, "j r")
    page.select_option("#verdict", "reject")
    expect(page.locator("#chips")).to_contain_text("lacks the verdicts kept in this browser")
    page.reload()
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator("#link-notice")).to_be_empty()
    reader = open_report(address=page.url.partition("#")[2])
    expect(reader.locator("#link-notice")).to_contain_text("holds verdicts of its own")
