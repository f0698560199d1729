import random
import shutil
from dataclasses import replace

from playwright.sync_api import expect

from commit_miner.report.html import diffs
from commit_miner.review.records import Section
from tests.report.pages import press, show, subjects
from tests.report.samples import BUG, DOUBTFUL, HOSTILE, RELAND, REVERT, XSS
from tests.repos import Submodule, Symlink, git
from tests.scripted import ScriptedEngine, scripted_scan

FIX = {"security_fix": 0.9, "cwe_79": 0.9}


def with_evidence(monkeypatch, *sections):
    def review(engine, job, review=ScriptedEngine.review):
        return ([replace(one, evidence=sections)] for [one] in review(engine, job))

    monkeypatch.setattr(ScriptedEngine, "review", review)


def numbers(view, side):
    cells = view.locator(f".number.{side}")
    return cells.evaluate_all("cells => cells.map((cell) => cell.dataset.number ?? null)")


def test_a_commit_has_scores_links_and_a_diff_in_both_layouts(shas, open_report):
    page = open_report()
    view = show(page, shas[XSS])
    expect(view.locator(".message")).to_have_text("Seen in the\nwild.")
    expect(view.locator(".score-line.reached .size")).to_have_text(["97%", "80%", "90%"])
    links = {
        "github.com": f"https://github.com/acme/shop/commit/{shas[XSS]}",
        "CWE-79 Cross-site scripting": "https://cwe.mitre.org/data/definitions/79.html",
    }
    for name, address in links.items():
        expect(view.get_by_role("link", name=name).first).to_have_attribute("href", address)
    expect(view.locator(".code.added")).to_have_text("    return escape(text)")
    expect(view.locator(".code.added .keyword")).to_have_text("return")
    assert "".join(view.locator(".added mark").all_inner_texts()) == "escape(text)"
    assert (numbers(view, "old"), numbers(view, "new")) == (["1", "2", None], ["1", None, "2"])
    press(page, "s")
    assert (numbers(view, "old"), numbers(view, "new")) == (["1", "2"], ["1", "2"])
    expect(show(page, shas[DOUBTFUL]).locator(".files")).to_contain_text("not read: binary")


def test_a_revert_and_its_relanding_link_to_each_other(shas, open_report):
    page = open_report(address="view=bug-fix")
    expect(page.locator(".row")).to_contain_text("Landed again")
    view = show(page, shas[BUG])
    fate = f"Reverted by {shas[REVERT][:10]}. Landed again as {shas[RELAND][:10]}."
    expect(view.locator(".notice")).to_have_text(fate)
    view.get_by_role("link", name=shas[REVERT][:10]).click()
    expect(view.locator("#commit-subject")).to_have_text(REVERT)


def test_hunks_that_drove_the_score_come_first(repo, open_report, monkeypatch):
    hunk = "@@ -1 +1 @@\n-a\n+b\n"
    with_evidence(
        monkeypatch,
        Section("dull.c", hunk, {"security_fix": 0.1}, in_final=False),
        Section("key.c", hunk, {"security_fix": 0.9}),
    )
    repo.commit("Start", {"dull.c": "a\n", "key.c": "a\n"})
    sha = repo.commit("Fix", {"dull.c": "b\n", "key.c": "b\n"})
    scripted_scan(repo, {"Fix": FIX})
    view = show(open_report(), sha)
    assert view.locator(".patch header").all_text_contents() == [
        "key.csupport 90%",
        "dull.cnot in the final reviewsupport 10%",
    ]


def test_unsaved_diffs_come_from_the_repository_while_it_is_there(repo, open_report, monkeypatch):
    with_evidence(monkeypatch)
    sha = repo.commit("Add", {"a.c": "one\n"})
    scripted_scan(repo, {})
    expect(show(open_report(), sha).locator(".code.added")).to_have_text("one")
    shutil.rmtree(repo.path)
    notice = show(open_report(), sha).locator(".changes .notice")
    expect(notice).to_contain_text("repository could not give this diff")


def test_a_large_report_keeps_to_its_size_and_the_fixes_diffs(
    repo, open_report, monkeypatch, tmp_path
):
    monkeypatch.setattr(diffs, "_SMALLEST_LIMIT", 500_000)
    noise = random.Random(1)
    shas = repo.commits([(str(n), {f"{n}.c": noise.randbytes(60_000).hex()}) for n in range(9)])
    scan = scripted_scan(repo, {"0": FIX})
    page = open_report()
    assert (tmp_path / "report.html").stat().st_size < 500_000
    expect(show(page, shas[-1]).locator(".patch")).to_be_visible()
    notice = show(page, shas[-2]).locator(".changes .notice")
    expect(notice).to_contain_text("to keep the report small")
    expect(notice).to_contain_text(f"show {scan.info.id[:8]} --commit {shas[-2][:10]}")


def test_a_long_diff_is_drawn_in_portions_and_a_huge_one_is_cut(repo, open_report):
    sha = repo.commit("Import", {"huge.c": "x\n" * 300_000, "long.c": "y\n" * 900})
    scripted_scan(repo, {})
    view = show(open_report(), sha)
    expect(view.locator(".changes .notice")).to_contain_text("1 hunk left out")
    assert view.locator(".code.added").count() < 900
    view.get_by_role("button", name="Show more").click()
    assert view.locator(".code.added").count() == 900
    expect(view.get_by_role("button", name="Show more")).to_be_hidden()


def remarks(view):
    cells = view.locator(".remarks li > *").all_text_contents()
    return dict(zip(cells[::2], cells[1::2], strict=True))


def test_each_file_without_a_diff_says_why(repo, run, open_report):
    repo.commit("Start", {"lib": Submodule("1" * 40), "old.c": "same\n", "run.sh": "go\n"})
    hidden = {".env": "KEY=hunter2\n", "private/a.c": "hunter2\n", "logo.png": b"\x89PNG\0"}
    others = {"lib": Submodule("2" * 40), "link": Symlink("x"), "blank": ""}
    sha = repo.commit("Change", hidden | others | {"old.c": None, "new.c": "same\n"})
    repo.git("read-tree", "main")
    repo.git("update-index", "--cacheinfo", f"100755,{repo.git('rev-parse', 'main:run.sh')},run.sh")
    mode = repo.tips["main"] = repo.git("commit-tree", repo.git("write-tree"), "-p", sha, "-m", "X")
    empty = repo.commit("Nothing")
    run("scan", repo, "--exclude", "private/")
    page = open_report(address="view=all")
    assert not any(" 0 lines" in f" {row}" for row in page.locator(".row .wide").all_inner_texts())
    view = show(page, sha)
    assert remarks(view) == {
        ".env": "Files of this name hold secrets, so its content is never read or shown.",
        "blank": "An empty file.",
        "lib": "The submodule's commit changed from 1111111111 to 2222222222.",
        "link": "A symbolic link.",
        "logo.png": "A binary file.",
        "new.c": "Renamed, with the same content.",
        "private/a.c": "Left out by --exclude.",
    }
    expect(view).not_to_contain_text("hunter2")
    assert remarks(show(page, mode)) == {"run.sh": "Its mode changed from 100644 to 100755."}
    expect(show(page, empty).locator(".changes")).to_have_text("This commit changes no files.")


def test_content_that_a_partial_clone_lacks_is_named(repo, run, open_report, tmp_path):
    sha = repo.commit("Add", {"big.c": "big();\n" * 500, "small.c": "small();\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:limit=1k", repo.path.as_uri(), "part")
    run("scan", tmp_path / "part", code=1)
    view = show(open_report(), sha)
    assert remarks(view) == {"big.c": "The repository lacks its content."}
    expect(view.locator(".code.added")).to_have_text("small();")


def test_a_long_message_says_that_there_is_more(repo, open_report):
    sha = repo.commit("Fix\n\n" + "\n\n".join(f"Paragraph {n}." for n in range(12)))
    scripted_scan(repo, {})
    view = show(open_report(), sha)
    expect(view.locator(".message")).not_to_contain_text("Paragraph 11")
    view.get_by_role("button", name="Show the whole message (23 lines)").click()
    expect(view.locator(".message")).to_contain_text("Paragraph 11")
    assert view.locator(".message").evaluate("m => m.scrollHeight <= m.clientHeight")


def test_characters_that_draw_as_nothing_are_spelled_out(repo, open_report):
    sha = repo.commit("Add", {"a\u200b.c": "is\u200dAdmin\u3164\ufeff\xa0\xad\U000e0041 é\n"})
    scripted_scan(repo, {})
    view = show(open_report(), sha)
    expect(view.locator(".code")).to_have_text("isU+200DAdminU+3164U+FEFFU+00A0U+00ADU+E0041 é")
    expect(view.locator(".patch header")).to_have_text("aU+200B.c")


def test_hostile_text_stays_text(repo, run, open_report):
    everything = "\n".join(HOSTILE) + "\r\n"
    for text in HOSTILE:
        sha = repo.commit(f"{text}\n\n{everything}", {text.replace("/", "|"): everything})
    by_stranger = repo.commit("By", {b"caf\xe9.c": "x\n"}, author="\u202e=cmd &amp;")
    repo.git("remote", "add", "origin", 'https://example.com/"><script>x</script>')
    scripted_scan(repo, {})
    run("verdict", sha, "reject", "--note", HOSTILE[1], "--by", HOSTILE[0])
    page = open_report(address="view=all&sort=oldest")
    assert subjects(page) == [*HOSTILE[:-1], "right to left [31m red", "By"]
    expect(show(page, by_stranger).locator(".files li code")).to_have_text("caf\\xe9.c")
    view = show(page, sha)
    spelled = "right U+202Eto leftU+2066 U+001B[31m red U+0007"
    assert view.locator(".code").all_text_contents() == [*HOSTILE[:-1], spelled + "CR"]
    expect(view.locator(".patch header")).to_have_text(spelled)
    assert not set(page.inner_text("body")) & set("\u202e\u2066\x1b\x07")
    assert page.locator("img, #app script, dialog script").count() == 0
    assert page.evaluate("window.hacked") is None


def test_the_policy_stops_markup_and_requests(shas, browser, run, tmp_path):
    run("export", "-o", tmp_path / "report.html")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        violated = page.evaluate("""async () => {
            const found = [];
            addEventListener("securitypolicyviolation", (e) => found.push(e.effectiveDirective));
            try { document.body.innerHTML = "<b>"; } catch {}
            await fetch("data:,x").catch(() => {});
            await new Promise((resolve) => setTimeout(resolve, 100));
            return found;
        }""")
    assert set(violated) == {"require-trusted-types-for", "connect-src"}
