"""Releases, advisories and copies of a change, in the page."""

from playwright.sync_api import expect

from commit_miner import open_scan
from commit_miner.scanning.start import scan_fleet
from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.pages import press, search, show, subjects
from tests.report.samples import ANNOUNCED, CVE, SHIPPED_SCRIPT, SILENT, build_releases
from tests.repos import Repo
from tests.scripted import scripted_scan


def listed(page):
    return page.locator(".row").evaluate_all("rows => rows.map((row) => row.dataset.key)")


def ranked():
    return [review.sha for review in open_scan().security_fixes()]


def test_twins_share_a_row_until_they_are_judged_differently(repo, run, open_report):
    shas = build_releases(repo)
    scripted_scan(repo, SHIPPED_SCRIPT)
    page = open_report()
    assert listed(page) == ranked() and subjects(page) == [ANNOUNCED, SILENT]
    expect(page.locator(".row").first).to_contain_text("+1 copy")
    expect(page.locator(".tile strong").first).to_have_text("2")
    page.get_by_role("link", name="1 copy folded").click()
    assert len(subjects(page)) == 3
    notice = show(page, shas["fix"]).locator(".story .notice")
    expect(notice).to_have_text(f"The same change as {shas['pick'][:10]}.")

    run("verdict", shas["pick"], "confirm")
    assert listed(open_report()) == ranked() and len(ranked()) == 2
    run("verdict", shas["fix"], "reject")
    assert listed(open_report()) == ranked()[:2] and len(ranked()) == 3


def test_a_verdict_on_a_folded_row_covers_its_copies(repo, open_report):
    shas = build_releases(repo)
    scripted_scan(repo, SHIPPED_SCRIPT)
    page = open_report()
    first = listed(page)[0]
    [twin] = {shas["fix"], shas["pick"]} - {first}
    press(page, "j r")
    page.reload()
    expect(page.locator(".row .subject")).to_have_text([SILENT])
    standing = show(page, twin).locator("#standing")
    expect(standing).to_contain_text("Rejected in this browser")
    expect(standing).to_contain_text(f"for its copy {first[:10]}")
    press(page, "c u")
    expect(standing).to_contain_text(f"for its copy {first[:10]}")
    expect(page.locator("#verdict-count")).to_have_text("1")


def test_a_forks_cherry_pick_shares_a_row(tmp_path, open_report):
    history = [("Add a parser", {"parse.c": BEFORE}), (FIX, {"parse.c": AFTER})]
    Repo(tmp_path / "upstream").commits(history)
    Repo(tmp_path / "vendor").commits([("Start", {}), *history])
    scan_fleet([tmp_path / "upstream", tmp_path / "vendor"], workers=1).finish()
    page = open_report()
    assert listed(page) == ranked()
    expect(page.locator(".row .repo")).to_have_text("upstream +1")
    press(page, "j r")
    page.reload()
    expect(page.locator("#chips")).to_contain_text("rejected hidden")
    assert not listed(page)


def test_releases_and_advisories_are_shown_searched_and_filtered(repo, open_report, tmp_path):
    shas = build_releases(repo)
    scripted_scan(repo, SHIPPED_SCRIPT)
    page = open_report()
    expect(page.locator(".row").first.locator(".release, .advisories")).to_have_text(
        [CVE, "released in v1.0.1"]
    )
    assert (search(page, CVE), search(page, "v1.1")) == ([ANNOUNCED], [SILENT])
    search(page, "")
    page.select_option("#advisory", label="Unannounced")
    assert subjects(page) == [SILENT]
    expect(page.locator("#chips")).to_contain_text("no advisories were read")
    expect(page.locator("#rows")).not_to_contain_text("no advisory known")
    expect(show(page, shas["silent"]).locator(".message")).to_contain_text("Merge commit from fork")

    (tmp_path / "osv").mkdir()
    (tmp_path / "osv/other.json").write_text('{"id": "OSV-2024-1"}')
    scripted_scan(repo, SHIPPED_SCRIPT, advisories=tmp_path / "osv")
    expect(open_report(address="advisory=none").locator(".row")).to_contain_text(
        "no advisory known"
    )
