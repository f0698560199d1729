from unicodedata import normalize

from playwright.sync_api import expect

from tests.report.pages import search, subjects
from tests.report.samples import BUG, DOUBTFUL, FEATURE, OVERFLOW, XSS
from tests.scripted import scripted_scan


def test_search_reads_messages_paths_shas_and_cwes(shas, open_report):
    page = open_report()
    searches = {
        '"the WILD"': [XSS],
        "\u201cthe wild\u201d": [XSS],
        "\u201cwild the\u201d": [],
        "copy.c ada": [OVERFLOW],
        shas[DOUBTFUL][:5].upper(): [DOUBTFUL],
        **{text: [XSS] for text in ("CWE-79", "cwe 79", "CWE79", "cwe_079", "CWE\u201179")},
        ".* (": [],
        "paging": [],
    }
    for text, wanted in searches.items():
        assert search(page, text) == wanted, text
    expect(page.locator("#rows")).to_contain_text("None in this view")
    page.get_by_role("link", name="3 more in all commits").click()
    assert BUG in subjects(page)


def test_a_sha_is_found_whatever_the_view_and_filters(shas, open_report):
    page = open_report(address="category=cwe_79")
    sha = shas[FEATURE]
    for text in (sha, f" {sha[:7].upper()} ", f"https://github.com/acme/shop/commit/{sha}"):
        assert search(page, text) == [FEATURE], text
    expect(page.locator("#list-title")).to_have_text("Found by sha 1")


def test_ids_match_whole_and_letters_in_any_form(repo, open_report):
    name, decomposed = "Neuhäuser", normalize("NFD", "Neuhäuser")
    repo.commit("One", {"old/path.c": "same\n"}, author=name)
    repo.commit("Two", {"old/path.c": None, "new/path.c": "same\n"}, author=decomposed)
    repo.commit("Three", {f"{decomposed}.c": "x\n"})
    repo.commit("Short\n\nCWE 78, CVE-2024-1234, #12, 3.1.1; don\u2019t")
    repo.commit("Long\n\nCWE-787, CVE-2024-12345, #123, 3.1.10")
    scripted_scan(repo, {})
    page = open_report(address="view=all&sort=oldest")
    searches = {
        name: ["One", "Two", "Three"],
        decomposed.upper(): ["One", "Two", "Three"],
        "old/path.c": ["One", "Two"],
        **{text: ["Short"] for text in ("CWE-78", "cve-2024-1234", "#12", "3.1.1", "don't")},
        "CVE-2024": ["Short", "Long"],
    }
    for text, wanted in searches.items():
        assert search(page, text) == wanted, text
