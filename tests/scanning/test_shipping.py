"""Where a fix shipped, its twins, and who announced it."""

import json

import pytest

import commit_miner
from commit_miner import Filters
from commit_miner.history.records import headline_of
from tests.scripted import scripted_scan

FIX = {"security_fix": 0.9, "cwe_79": 0.9}
CVE = "CVE-2024-12345"


def code(*checked):
    return "".join(
        f"int read_{name}(char *src)\n{{\n    trace_{name}(src);\n"
        + "    if (too_long(src))\n        return -1;\n" * (name in checked)
        + f"    return copy_{name}(src);\n}}\n\n\n"
        for name in ("head", "body")
    )


@pytest.fixture
def project(repo):
    repo.git("tag", "v1.0", repo.commit("Start", {"a.c": code(), "CHANGES.md": "## 1.0\n"}))
    return repo


def by_sha(source, **options):
    return {review.sha: review for review in commit_miner.scan(source, **options)}


def test_rows_name_the_first_release(project, rows):
    fix = project.commit("Check the head", {"a.c": code("head")})
    project.git("tag", "v1.1rc1")
    project.git("tag", "v1.1", project.commit("Release"))
    project.git("tag", "v1.2", project.commit("Release"))
    late = project.commit("Check the body", {"a.c": code("head", "body")})
    found = {row["sha"]: row["released_in"] for row in rows("scan", project)}
    assert (found[fix], found[late]) == ("v1.1", None)


def test_a_rescan_reuses_releases_until_a_ref_changes(project, monkeypatch):
    fix = project.commit(f"Check the head\n\n{CVE}", {"a.c": code("head")})
    assert by_sha(project.path)[fix].released_in is None
    project.git("tag", "v1.1")
    first = by_sha(project.path)
    assert (first[fix].released_in, first[fix].advisories) == ("v1.1", (CVE,))
    monkeypatch.delattr("commit_miner.scanning.loop.surroundings")
    assert by_sha(project.path) == first


def test_a_shallow_clone_of_a_url_knows_releases_made_on_a_branch(project):
    project.commits([("Old", {}) for _ in range(5)])
    fix = project.commit("Check the head", {"a.c": code("head")})
    for tag in ("v2.0.0", "v2.0.1"):
        parents = [project.tips.get("2.0", fix)]
        project.git("tag", tag, project.commit("Release", branch="2.0", parents=parents))
    project.commit("Later")
    assert by_sha(project.path.as_uri(), limit=2)[fix].released_in == "v2.0.0"


def test_twins_fold_and_share_their_release_and_advisories(project, run):
    start = project.tips["main"]
    one = project.commit("Check the length", {"a.c": code("head")})
    two = project.commit("Check the length", {"a.c": code("head", "body")})
    message = f"[1.0] Check the length (#7)\n\n{CVE}"
    pick = project.commit(message, {"a.c": code("head")}, branch="stable", parents=[start])
    project.git("tag", "v1.0.1", pick)
    project.git("tag", "v1.1", project.commit("Merge stable", parents=[two, pick]))

    after = by_sha(project, range="v1.0.1..v1.1")
    assert (after[one].released_in, after[one].twin_of) == ("v1.0.1", pick)
    assert after[one].advisories == (CVE,)
    assert (after[two].released_in, after[two].twin_of, after[two].advisories) == ("v1.1", None, ())

    saved = scripted_scan(project, {"Check the length": FIX, message.split("\n")[0]: FIX})
    folded = {frozenset([review.sha, *review.twins]) for review in saved.security_fixes()}
    assert folded == {frozenset([one, pick]), frozenset([two])}
    assert all(sha in run("export", "-f", "csv").stdout for sha in (one, two, pick))


@pytest.mark.parametrize(
    ("message", "own_entry", "later_entry"),
    [
        (f"Tighten it\n\nFixes {CVE.lower()}.", "", ""),
        ("Tighten it", "- Long heads are refused. :cve:`2024-12345`\n", ""),
        ("Tighten it (#12)", "", f"- Memory corruption, {CVE}\n  ([#12](https://h.invalid/12))\n"),
        ("Refuse an oversized head", "", f"* An oversized head is now refused ({CVE}).\n"),
        ("Tighten it", "", f"- {CVE}: see SHA\n"),
    ],
)
def test_ids_come_from_the_message_or_the_changelog(project, message, own_entry, later_entry):
    fix = project.commit(message, {"a.c": code("head"), "CHANGES.md": f"{own_entry}\n## 1.0\n"})
    other = project.commit("Refuse a malformed body (#13)", {"a.c": code("head", "body")})
    entries = f"{own_entry}{later_entry.replace('SHA', fix[:9])}- Bodies are checked (#13)\n"
    project.git("tag", "v1.1", project.commit("Release", {"CHANGES.md": f"## 1.1\n\n{entries}"}))
    for _ in ("fresh", "reused"):
        found = by_sha(project)
        assert (found[fix].advisories, found[other].advisories) == ((CVE,), ())


def test_records_announce_fixes_and_only_then_is_none_known(project, run, tmp_path):
    fix = project.commit("Head", {"a.c": code("head")})
    silent = project.commit("Body", {"a.c": code("head", "body")})
    (folder := tmp_path / "osv").mkdir()
    for id_, sha, more in (("OSV-2024-1", fix, {}), ("OSV-2024-2", silent, {"withdrawn": "2024"})):
        link = {"type": "FIX", "url": f"https://h.invalid/o/r/commit/{sha}"}
        (folder / f"{id_}.json").write_text(json.dumps({"id": id_, "references": [link], **more}))

    scripted_scan(project, {"Head": FIX, "Body": FIX})
    assert "Only messages and changelogs" in run("show", "--unannounced").stdout
    saved = scripted_scan(project, {"Head": FIX, "Body": FIX}, advisories=folder)
    assert [review.sha for review in saved.reviews(Filters(unannounced=True))] == [silent]
    assert saved.review(fix).advisories == ("OSV-2024-1",)

    commit_miner.record_verdict(silent, "confirm")
    assert "no advisory known" not in run("scan", project).stdout
    assert "no advisory known" in run("scan", project, "--advisories", folder).stdout


@pytest.mark.parametrize(
    ("message", "headline"),
    [
        ("Merge commit from fork\n\n* Escape names\n\n* Add a test", "Escape names"),
        ("Merge pull request #4 from ada/fix\n\nEscape names", "Escape names"),
        ("Merge commit from fork\n\nCo-authored-by: Ada", "Merge commit from fork"),
        ("Merge two lists\n\nThey were alike.", "Merge two lists"),
    ],
)
def test_a_subject_that_says_nothing_gives_way(message, headline):
    assert headline_of(message) == headline


def test_an_id_in_a_merges_title_is_its_branchs(project):
    start = project.tips["main"]
    fix = project.commit("Tighten it", {"a.c": code("head")}, branch="fork", parents=[start])
    merge = "Merge pull request from GHSA-2222-3333-4444"
    project.commit(merge, {"a.c": code("head")}, parents=[start, fix])
    assert by_sha(project)[fix].advisories == ("GHSA-2222-3333-4444",)
