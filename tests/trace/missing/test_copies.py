"""Folders and tarballs, the patches for them, and the reports."""

import json
import shutil
import subprocess

import pytest

from commit_miner import missing_fixes, write_patches
from tests.mcp.serving import served
from tests.trace.missing.shapes import FIX
from tests.trace.samples import filler, parser, reader

needs_patch = pytest.mark.skipif(not shutil.which("patch"), reason="needs the patch program")
COOKIES = "Fix a buffer overflow in cookie parsing (CVE-2026-5678)"


@pytest.fixture
def upstream(repo):
    """Three releases. Version 1.1 lacks both fixes."""
    repo.git("tag", "v1.0", repo.commit("Start", {"lib/parser.c": reader("header"), "A": "a\n"}))
    files = {"lib/parser.c": parser(), "lib/count.c": filler("a"), "tools/main.c": reader("tool")}
    repo.git("tag", "v1.1", repo.commit("Read cookies", files))
    repo.header = repo.commit(FIX, {"lib/parser.c": parser(64), "NEWS": "Fixed\n"})
    repo.tool = repo.commit(FIX.replace("header", "tool"), {"tools/main.c": reader("tool", 64)})
    repo.cookie = repo.commit(COOKIES, {"lib/parser.c": parser(64, 64)})
    repo.git("tag", "v1.2", repo.cookie)
    return repo


@pytest.fixture
def vendor(tmp_path):
    def write(code, folder="third_party/my lib"):
        root = tmp_path / "app"
        (root / folder).mkdir(parents=True)
        (root / folder / "parser.c").write_bytes(code.encode())
        (root / folder / "count.c").write_text(filler("a"))
        (root / "main.c").write_text(filler("app"))
        return root

    return write


def edited(code):
    return code.replace('trace_event("reading header")', "our_log()")


def apply_series(patches, root):
    for name in (patches / "series").read_text().split():
        command = ["patch", "-p1", "-F0", "-f", "-i", patches / name]
        subprocess.run(command, cwd=root, check=True, capture_output=True)


@pytest.mark.parametrize("is_packed", [False, True])
def test_an_edited_copy_of_one_folder_is_placed_and_judged(upstream, vendor, run, is_packed):
    copy = vendor(edited(parser()))
    copy = shutil.make_archive(str(copy), "gztar", copy) if is_packed else copy
    shown = run("missing", upstream, "--in", copy, "-f", "jsonl", "--fail-on", "security", code=3)
    assert "nearest to v1.1" in shown.stderr
    rows = {row["sha"]: row for row in map(json.loads, shown.stdout.splitlines())}
    assert {sha: row["state"] for sha, row in rows.items()} == {
        upstream.header: "missing",
        upstream.cookie: "missing",
        upstream.tool: "not_applicable",
    }
    row = rows[upstream.header]
    assert (row["released_in"], row["advisories"]) == ("v1.2", ["CVE-2026-1234"])
    assert row["hunks"][0]["path"] == "third_party/my lib/parser.c"


@pytest.mark.parametrize("base", ["", "v1.1..", "v1.2.."])
def test_a_copy_with_one_fix_lacks_the_other_whichever_release_is_nearest(upstream, vendor, base):
    backlog = missing_fixes(upstream, f"{base}main", vendor(parser(cookie=64)))
    assert [c.finding.sha for c in backlog.commits if c.finding.is_lacking] == [upstream.header]


def test_an_unrelated_or_absent_folder_is_refused(upstream, tmp_path, run):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/parser.c").write_text(filler("unrelated"))
    assert "is like one of" in run("missing", upstream, "--in", tmp_path / "other", code=1).stderr
    assert "Cannot read" in run("missing", upstream, "--in", tmp_path / "none", code=1).stderr


@needs_patch
@pytest.mark.parametrize("alter", [str, edited, str.rstrip, lambda c: c.replace("\n", "\r\n")])
def test_the_series_fixes_the_copy(upstream, vendor, run, tmp_path, alter):
    copy, patches = vendor(alter(parser())), tmp_path / "patches"
    run("missing", upstream, "--in", copy, "--patches", patches)
    apply_series(patches, copy)
    assert (copy / "third_party/my lib/parser.c").read_bytes() == alter(parser(64, 64)).encode()
    header = next(patches.glob("0001-*")).read_text()
    assert header.startswith(f"Description: {FIX}\n")
    assert f"Applied-Upstream: v1.2, commit:{upstream.header}\n" in header
    run("missing", upstream, "--in", copy, "--fail-on", "security")


@needs_patch
def test_a_conflict_is_set_apart_and_the_rest_applies(upstream, vendor, run, tmp_path):
    def renamed(code):
        return code.replace("header_length", "size")

    copy, patches = vendor(renamed(parser()), "lib"), tmp_path / "patches"
    shown = run("missing", upstream, "--in", copy, "--patches", patches)
    assert f"{upstream.header[:10]}  {FIX}: lib/parser.c" in shown.stderr
    (apart,) = (patches / "conflicts").iterdir()
    assert "Conflicts in: lib/parser.c" in apart.read_text()
    apply_series(patches, copy)
    assert (copy / "lib/parser.c").read_text() == renamed(parser(cookie=64))


@needs_patch
def test_the_series_holds_what_a_fix_needs_to_build_and_its_repair(upstream, vendor, tmp_path):
    limit = upstream.commit("Name a limit", {"lib/count.c": "#define MOST 32\n" + filler("a")})
    upstream.commit("Add a feature", {"lib/feature.c": filler("feature")})
    fix = upstream.commit(FIX, {"lib/parser.c": parser("MOST", 64)})
    repair = upstream.commit("Allow one more", {"lib/parser.c": parser("MOST + 1", 64)})
    copy = vendor(parser(), "lib")
    backlog = missing_fixes(upstream, "main", copy)
    patches = write_patches(backlog, tmp_path / "patches", [backlog.by_sha[fix]])
    shas = [patch.commit.finding.sha for patch in patches]
    assert shas == [upstream.header, limit, fix, repair]
    apply_series(tmp_path / "patches", copy)
    assert (copy / "lib/parser.c").read_text() == parser("MOST + 1")


@needs_patch
def test_a_diff_in_a_message_is_not_applied(upstream, vendor, run, tmp_path):
    quoted = "--- /dev/null\n+++ b/planted\n@@ -0,0 +1 @@\n+text\n\n1a\ntext\n\nend"
    upstream.commit(f"{FIX}\n\n{quoted}", {"lib/parser.c": parser(32, 64)})
    copy = vendor(parser(), "lib")
    run("missing", upstream, "--in", copy, "--patches", tmp_path / "patches")
    apply_series(tmp_path / "patches", copy)
    assert not (copy / "planted").exists()
    assert (copy / "lib/parser.c").read_text() == parser(32, 64)


def test_a_folder_with_files_is_never_written_to(upstream, vendor, run):
    copy = vendor(parser())
    assert (
        "not an empty" in run("missing", upstream, "--in", copy, "--patches", copy, code=1).stderr
    )


@pytest.mark.parametrize("name", ["report.md", "report.html", "report.txt"])
def test_a_report_shows_the_score_and_keeps_text_inert(upstream, vendor, run, rows, tmp_path, name):
    upstream.commit("Tidy <script>x()</script> | up", {"lib/count.c": filler("b")})
    copy = vendor(parser())
    run("missing", upstream, "--in", copy, "-o", tmp_path / name)
    report, best = (tmp_path / name).read_text(), rows("missing", upstream, "--in", copy)[0]
    assert " ".join([f"{best['security_score']:.0%}", *best["cwes"]]) in report
    assert ("<script>x" in report) == name.endswith(".txt")


def test_an_agent_checks_a_copy_and_writes_patches_inside_the_roots(upstream, vendor, tmp_path):
    copy, outside = vendor(parser()), str(tmp_path.parent)
    with served("--tools", "history", cwd=tmp_path) as server:

        def ask(method, **arguments):
            return method("history_missing", source=str(upstream.path), **arguments)

        result = ask(server.call, path="app", patches="patches")
        assert [patch["sha"] for patch in result["patches"]] == [upstream.header, upstream.cookie]
        assert (tmp_path / "patches" / result["patches"][0]["file"]).exists()
        assert ask(server.error, path=outside)["kind"] == "file_access"
        assert ask(server.error, path="app", patches=f"{outside}/new")["kind"] == "file_access"
        assert "revision" in ask(server.error, branch=str(copy))["message"]
