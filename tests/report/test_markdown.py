import re
from xml.etree import ElementTree

from cmarkgfm import github_flavored_markdown_to_html
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.report.markdown import inert, with_code_spans
from commit_miner.report.text import clean
from commit_miner.scanning.start import scan_fleet
from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.samples import (
    BUG,
    CVE,
    FEATURE,
    HOSTILE,
    OVERFLOW,
    RELAND,
    REVERT,
    SHIPPED_SCRIPT,
    SILENT,
    XSS,
    build_releases,
)
from tests.repos import Repo
from tests.scripted import scripted_scan

PIECES = [*"\\`*_[]()<>&~|#@$!:;/.- a1é", "www.", "http://", "&amp;", "GH-", "<b>", "x@y.z"]
ACTED_ON = re.compile(r"@\w|#\d|GH-\d|:\w+:|\$")


def rendered(markdown):
    html = github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)
    return ElementTree.fromstring(f"<div>{html}</div>")


def text_of(element):
    return "".join(element.itertext())


def sections(markdown):
    """Each heading's items, as a reader sees them."""
    found, heading = {}, None
    for element in rendered(markdown):
        if element.tag in ("h2", "h3"):
            heading = element.text
        elif element.tag == "ul":
            found[heading] = list(map(text_of, element))
    return found


def test_every_commit_is_listed_once_under_its_heading(shas, run):
    run("verdict", shas[OVERFLOW], "reject", "--by", "Lin", "--note", "Unreachable")
    run("verdict", shas[FEATURE], "confirm", "--by", "Lin")
    markdown = run("export", "-f", "md").stdout
    found = sections(markdown)
    assert list(found) == [
        *("Not reviewed (2)", "Likely security fixes (3)", "Flagged, then rejected (1)"),
        *("Bug fixes (1)", "Other changes (2)"),
    ]
    listed = [item[:10] for items in found.values() for item in items]
    assert sorted(listed) == sorted(sha[:10] for sha in shas.values())
    confirmed, fix, _ = found["Likely security fixes (3)"]
    assert f"{FEATURE} · Feature · confirmed by Lin" in confirmed
    assert fix.endswith(f"{XSS} · Security fix 97% · CWE-79 Cross-site scripting")
    assert found["Flagged, then rejected (1)"][0].endswith(": Unreachable")
    fate = f"reverted by {shas[REVERT][:10]}, landed again as {shas[RELAND][:10]}"
    assert found["Bug fixes (1)"][0].endswith(f"{BUG} · Boundary · {fate}")
    assert "**Not complete:** 1 failed, 1 pending" in markdown
    assert f"(https://github.com/acme/shop/commit/{shas[XSS]})" in markdown


def test_a_filter_is_named_and_the_totals_stay_whole(shas, run):
    markdown = run("export", "-f", "md", "--cwe", "79").stdout
    assert "1 matched `--cwe CWE-79`; 8 hidden" in markdown
    assert "| Security fix | 2 |" in markdown
    assert list(sections(markdown)) == ["Likely security fixes (1)"]


def test_an_empty_range(repo, run):
    repo.commit("Start")
    scripted_scan(repo, {}, range="main..main")
    assert "0 commits" in run("export", "-f", "md").stdout


def test_a_fleets_cherry_pick_is_accounted_for(tmp_path, run):
    history = [("Add a parser", {"parse.c": BEFORE}), (FIX, {"parse.c": AFTER})]
    Repo(tmp_path / "upstream").commits(history)
    Repo(tmp_path / "vendor").commits([("Start", {}), *history])
    scan_fleet([tmp_path / "upstream", tmp_path / "vendor"], workers=1).finish()
    found = sections(run("export", "-f", "md").stdout)
    [fix] = found["Likely security fixes (1)"]
    assert re.search("in upstream .* same change as [0-9a-f]{10} · also in vendor$", fix)


def outline(element):
    """Headings and items without their shas; what is folded away is a list of its own."""
    for child in element:
        if child.tag == "details":
            yield list(outline(child))
        elif child.tag == "ul":
            yield from (text_of(item)[11:] for item in child)
        elif child.tag in ("h2", "h3"):
            yield text_of(child)


def test_a_range_of_releases_reads_as_release_notes(repo, run, tmp_path):
    shas = build_releases(repo)
    (tmp_path / "osv").mkdir()
    (tmp_path / "osv/other.json").write_text('{"id": "OSV-2024-1"}')
    scripted_scan(repo, SHIPPED_SCRIPT, range="v1.0..main")
    assert "no advisory known" not in run("export", "-f", "md").stdout
    scripted_scan(repo, SHIPPED_SCRIPT, range="v1.0..main", advisories=tmp_path / "osv")
    markdown = run("export", "-f", "md").stdout
    *notes, backport, about = outline(rendered(markdown))
    assert notes == [
        *("Not yet released", "Other changes (1)", f"{FEATURE} · Feature"),
        *("v1.1", "Likely security fixes (1)"),
        f"{SILENT} · Security review 80% · no advisory known",
        [
            "release version 1.1 · Documentation",
            "Update dependencies · Dependency",
            "Merge stable · Merge",
        ],
        *("v1.0.1", "Likely security fixes (1)"),
    ]
    assert f"Cross-site scripting · {CVE} · same change as " in backport and about == []
    assert all(sha[:10] in markdown for sha in shas.values())
    assert "Check `head` first" in markdown


def test_a_language_models_explanation_is_marked_and_inert(repo, chat, run):
    repo.commits([("Add a parser", {"parse.c": BEFORE}), (FIX, {"parse.c": AFTER})])
    said = " ".join(HOSTILE[1:4])
    chat.reply = lambda _: {"probability": 0.9, "explanation": said}
    markdown = run("scan", repo, "-n", 1, "--llm", "reader", "-f", "md").stdout
    item = rendered(markdown).find("ul/li/ul/li")
    assert text_of(item) == f"A language model says: {said}"
    assert {child.tag for child in item} == {"code"}


def test_hostile_text_stays_text(repo, run):
    shas = repo.commits([(text, {}) for text in reversed(HOSTILE)])
    repo.git("remote", "add", "origin", "https://example.com/a) <b>@x")
    scripted_scan(repo, {})
    markdown = run("export", "-f", "md").stdout
    [items] = sections(markdown).values()
    wanted = [f"{s[:10]} {clean(t).strip()}" for s, t in zip(shas, HOSTILE, strict=True)]
    assert [item.replace("`", "") for item in items] == [line.replace("`", "") for line in wanted]
    links = {link.get("href").rpartition("/")[2] for link in rendered(markdown).iter("a")}
    assert links == set(shas)


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_renders_as_itself_with_nothing_for_a_forge_to_act_on(text):
    [paragraph] = rendered(f"A {inert(text)} z")
    assert text_of(paragraph) == f"A {text} z"
    assert {child.tag for child in paragraph} <= {"code"}
    outside_code = [paragraph.text, *(child.tail for child in paragraph)]
    assert not any(map(ACTED_ON.search, outside_code))


@given(st.lists(st.sampled_from([*PIECES, *"````"]), max_size=12).map("".join))
def test_code_spans_let_nothing_else_through(text):
    [paragraph] = rendered(f"A {with_code_spans(text)} z")
    assert re.sub("[` ]", "", text_of(paragraph)) == re.sub("[` ]", "", f"A{text}z")
    assert {child.tag for child in paragraph} <= {"code"}
    assert not any(map(ACTED_ON.search, [paragraph.text, *(child.tail for child in paragraph)]))
