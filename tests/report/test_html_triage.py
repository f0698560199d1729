from playwright.sync_api import expect

from commit_miner.scanning.verdicts import list_verdicts
from tests.report.pages import press, show, subjects
from tests.report.samples import BUG, DOUBTFUL, OVERFLOW, XSS

NO_STORAGE = "Storage.prototype.setItem = () => { throw new Error('full'); }"


def download(page, path, name=""):
    page.click("#open-verdicts")
    page.fill("#reviewer", name)
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(path)
    press(page, "Escape")
    return path


def test_keyboard_triage_survives_a_reload_and_imports(shas, open_report, run, tmp_path):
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
    file = download(page, tmp_path / "verdicts.csv", "@grace")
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


def test_a_call_in_the_page_overrules_an_exported_one(shas, open_report, run, tmp_path):
    run("verdict", shas[BUG], "confirm", "--cwe", "9999", "--by", "Lin", "--note", "Reachable")
    page = open_report(before_load="Date.now = () => 1e12")
    assert subjects(page)[0] == BUG
    view = show(page, shas[BUG])
    expect(view.locator("#standing")).to_contain_text("Confirmed by Lin")
    expect(view.locator("#call-cwe")).to_have_value("CWE-9999")
    press(page, "r Escape")
    run("verdict", "--import", download(page, tmp_path / "verdicts.csv"))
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
    other = page.context.new_page()
    other.goto(page.url)
    other.locator(".row").first.wait_for()
    press(page, "j c")
    press(other, "j j r")
    for tab in (page, other):
        expect(tab.locator("#verdict-count")).to_have_text("2")


def test_without_storage_it_warns_and_still_downloads(shas, open_report, tmp_path):
    page = open_report(before_load=NO_STORAGE)
    press(page, "j c")
    expect(page.locator("#toast")).to_contain_text("cannot store")
    assert shas[XSS] in download(page, tmp_path / "verdicts.csv").read_text()
