import pytest
from playwright.sync_api import expect

from commit_miner.scanning.start import scan_fleet
from tests.report.pages import press, show, subjects, totals
from tests.report.samples import BUG, DOUBTFUL, FAILED, FEATURE, OVERFLOW, XSS
from tests.repos import Repo, git
from tests.scripted import scripted_scan

FLAGGED = [XSS, OVERFLOW, DOUBTFUL]


def test_it_opens_on_ranked_fixes_with_the_unfinished_in_sight(shas, open_report):
    page = open_report()
    assert page.title() == "acme/shop · commit-miner"
    assert subjects(page) == FLAGGED
    expect(page.locator(".row").first).to_contain_text("CWE-79 Cross-site scripting")
    expect(page.locator("#notices")).to_contain_text("Not complete: 1 failed, 1 pending")
    expect(page.locator("#notices")).to_contain_text("The judge gave no answer.")
    page.get_by_role("link", name="List them").click()
    assert sorted(subjects(page)) == ["Awaiting review", FAILED]


def test_charts_filter_on_click_and_clear_on_another(shas, open_report):
    page = open_report()
    for bar, wanted in (("CWE-787", [OVERFLOW]), ("29 Jan 2024: 1 commit", [XSS])):
        page.get_by_role("button", name=bar).first.click()
        assert subjects(page) == wanted
        page.locator(".charts [aria-pressed=true]").click()
        assert subjects(page) == FLAGGED


def test_a_link_keeps_the_view_and_the_open_commit(shas, open_report):
    page = open_report()
    page.select_option("#sort", "oldest")
    page.fill("#threshold", "0.5")
    page.fill("#until", "2024-02-03")
    assert subjects(page) == [FEATURE, OVERFLOW, XSS]
    page.get_by_text(OVERFLOW).click()

    other = open_report(address=page.url.partition("#")[2])
    assert subjects(other) == [FEATURE, OVERFLOW, XSS]
    expect(other.locator("#commit-subject")).to_have_text(OVERFLOW)
    page.go_back()
    expect(page.locator("#commit")).to_be_hidden()


def test_a_mangled_link_opens_the_usual_view(shas, open_report):
    names = ("view", "sort", "category", "threshold", "since", "page", "repo", "commit")
    page = open_report(address="&".join(f"{name}=constructor" for name in names))
    assert subjects(page) == FLAGGED
    expect(page.locator("#toast")).to_contain_text("names no commit")


def test_a_filtered_export_says_so_and_keeps_the_totals(shas, open_report):
    page = open_report("--cwe", "79")
    assert subjects(page) == [XSS]
    notices = page.locator("#notices")
    expect(notices).to_contain_text("1 of 9 commits selected by --cwe CWE-79")
    expect(notices).to_contain_text("Security fix 2 · Security review 1 · Bug fix 1")
    expect(notices).to_contain_text("1 failed, 1 pending")


def test_an_export_that_selects_nothing(shas, open_report):
    page = open_report("--cwe", "22")
    assert (subjects(page), totals(page)) == ([], {})
    press(page, "j c u s n")
    expect(page.locator("#notices")).to_contain_text("0 of 9 commits")


def test_pages_follow_the_keys_across_blocks_of_data(repo, open_report):
    shas = repo.commits([(f"Step {n}", {f"{n % 7}.c": f"{n}\n"}) for n in range(520)])
    scripted_scan(repo, {}, all=True)
    page = open_report(address=f"commit={shas[29]}")
    press(page, "j Escape")
    expect(page.locator(".row:focus")).to_contain_text("Step 489")
    expect(page.locator("#pager")).to_contain_text("60 of 520")
    view = show(page, shas[510])
    expect(view.locator(".files li code")).to_have_text("2.c")
    expect(view.locator(".code.added")).to_have_text("9")


@pytest.mark.parametrize("last", [86_400, 253_402_300_799])
def test_the_timeline_holds_every_commit_however_far_apart(repo, open_report, last):
    repo.commit("Early", time=1)
    repo.commit("Late", time=last)
    scripted_scan(repo, {})
    page = open_report(timezone_id="America/Los_Angeles")
    expect(page.locator("#heading")).to_contain_text("1970-01-01 to")
    for index, subject in enumerate(["Early", "Late"]):
        page.locator(".bar:enabled").nth(index).click()
        assert subjects(page) == [subject]


def test_a_fleet_names_and_filters_repositories(tmp_path, open_report):
    Repo(tmp_path / "upstream").commit("Shared")
    git(tmp_path, "clone", "-q", "upstream", "fork")
    Repo(tmp_path / "other").commit("Apart")
    scan_fleet([tmp_path / name for name in ("upstream", "fork", "other")], workers=1).finish()
    page = open_report(address="view=all&sort=history")
    assert page.locator(".row .repo").all_inner_texts() == ["upstream +1", "other"]
    page.select_option("#repo", label="fork")
    assert subjects(page) == ["Shared"]


def test_repositories_of_one_name_are_told_apart(tmp_path, open_report, run):
    for owner in "ab":
        Repo(tmp_path / owner / "repo").commit(f"By {owner}")
    scan_fleet([tmp_path / owner / "repo" for owner in "ab"], workers=1).finish()
    page = open_report(address="view=all&sort=history")
    assert page.locator(".row .repo").all_inner_texts() == ["a/repo", "b/repo"]
    page.select_option("#repo", label="b/repo")
    assert sum(totals(page).values()) == 1
    assert " · in b/repo" in run("export", "-f", "md").stdout


def test_the_sidebar_and_tiles_follow_the_filters(shas, open_report):
    page = open_report()
    page.fill("#search", "paging")
    assert totals(page) == {"Bug fix": 1, "Unclassified": 2}
    expect(page.locator("#types-scope")).to_have_text("with these filters")
    tiles = page.locator(".tile strong")
    expect(tiles).to_have_text(["0", "1", "3 of 9", "0 of 0 flagged"])
    page.get_by_role("link", name="Bug fixes 1").click()
    assert subjects(page) == [BUG]


def test_back_returns_to_the_list_before_the_typing(shas, open_report):
    page = open_report()
    page.locator("#search").press_sequentially("the ")
    page.fill("#until", "2024-01-01")
    page.fill("#until", "2024-01-02")
    assert subjects(page) == [OVERFLOW]
    page.go_back()
    expect(page.locator("#until")).to_have_value("")
    expect(page.locator("#search")).to_have_value("the ")
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    assert subjects(page) == FLAGGED


def test_the_threshold_box_says_what_it_cannot_take(shas, open_report):
    page = open_report()
    box, note = page.locator("#threshold"), page.locator("#threshold-note")
    for text in ("50", "1.5", "-1", "half"):
        box.clear()
        box.press_sequentially(text)
        expect(note).to_contain_text("Not applied. Give 0 to 1")
        assert subjects(page) == FLAGGED
    for text in ("0.5", ",5", "50%"):
        box.fill(text)
        expect(note).to_have_text("As with --min-probability 0.5")


def test_a_phone_needs_no_sideways_scrolling(shas, open_report):
    page = open_report(viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator(".row").first).to_be_in_viewport(ratio=1)
    tiles = page.locator(".tile, .tile > *")
    assert tiles.evaluate_all("all => all.every((one) => one.scrollWidth <= one.clientWidth)")
    page.get_by_role("button", name="Views and filters").click()
    page.mouse.click(340, page.locator(".row").first.bounding_box()["y"] + 10)
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(page.locator("#commit")).to_be_hidden()
    page.get_by_role("button", name="Views and filters").click()
    page.locator("#types").get_by_text("Bug fix").click()
    expect(page.locator("#sidebar")).to_be_hidden()
    assert subjects(page) == [BUG]
    show(page, shas[XSS])
    for part in ("#commit-bar", "#commit-body"):
        assert page.locator(part).evaluate("part => part.scrollWidth") <= 360


def test_the_theme_follows_the_system_until_it_is_switched(shas, open_report):
    page = open_report(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 15, 19)")
    page.click("#toggle-theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 249)")
