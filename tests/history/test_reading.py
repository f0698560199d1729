"""Odd repositories are read rightly, and nothing in one is run or changed."""

import os
import sys
from pathlib import Path

import pytest

from commit_miner.errors import MinerError
from commit_miner.history import Repository, commits, opaque, read_commits
from tests.history.reading import read, signed
from tests.repos import START, Repo, Submodule, Symlink, git

APP = "".join(f"def step_{i}(x):\n    return x + {i}\n\n" for i in range(8))


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def app(repo):
    repo.commit("Add the app", {"src/app.py": APP})
    return repo


def test_a_declared_encoding_is_honoured(app):
    app.commit("Répare le café".encode("latin-1"), encoding="ISO-8859-1")
    app.git("config", "i18n.logOutputEncoding", "UTF-16")
    assert read(app)[0].subject == "Répare le café"


def test_an_impossible_zone_leaves_the_time_alone(app):
    app.commit("Travel", time=START, zone="+51800")
    assert read(app)[0].timestamp == START


@pytest.mark.parametrize(
    ("message", "subject"),
    [
        ("one\rtwo\n\nbody", "one\rtwo"),
        ("Windows\r\n\r\nbody", "Windows"),
        ("", ""),
        ("quote\n\ndiff --git a/x b/x\n@@ -1 +1 @@\n+no\ndiff --commit 12", "quote"),
    ],
)
def test_only_a_line_feed_ends_the_subject(app, message, subject):
    app.commit(message, {"b.py": "x\n"})
    newest, _ = read(app)
    assert (newest.subject, signed(newest)) == (subject, ["x"])


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (b"src/caf\xe9.py", "src/caf\\xe9.py"),
        *((name, name) for name in ('my "new" dir/it\'s\ta.py', "a b/c b/d.py", "é\n.py", "a\\n")),
    ],
)
def test_any_path_keeps_its_diff_and_survives_a_rename(app, name, shown):
    app.commit("Add", {name: "marker = 1\n"})
    app.commit("Move", {name: None, "moved to.py": "marker = 1\n"})
    moved, added, _ = read(app)
    assert ([file.path for file in added.files], signed(added)) == ([shown], ["marker = 1"])
    assert [(f.old_path, f.path, f.change, f.patch) for f in moved.files] == [
        (shown, "moved to.py", "renamed", b"")
    ]


def test_content_that_looks_like_a_patch_is_content(app):
    lines = [
        "diff --git a/x b/x",
        "++ b/x",
        "-- a/x",
        "@@ -1 +1 @@",
        "\\ No newline",
        "diff --cc y",
    ]
    app.commit("Quote", {"notes.py": "\n".join(lines)})
    app.commit("Drop", {"notes.py": None})
    dropped, quoted, _ = read(app)
    assert signed(quoted) == signed(dropped, "-") == lines
    assert [(f.added, f.removed) for f in (*quoted.files, *dropped.files)] == [(6, 0), (0, 6)]


def test_a_huge_line_is_read_to_its_end(app):
    app.commit("Table", {"table.js": "1234567," * 700_000 + "MARKER\n"})
    assert signed(read(app)[0])[0].endswith("MARKER")


def test_a_change_of_line_ending_is_visible(repo):
    repo.commits([("Add", {"a.py": "x\n"}), ("CRLF", {"a.py": "x\r\n"})])
    assert signed(read(repo)[0]) == ["x\r"]


def test_a_nul_byte_does_not_hide_code(app):
    app.commit("Sneak", {"a.js": "// \0\nevil()\n", "logo.png": b"\x89PNG\0"})
    commit = read(app)[0]
    assert "evil()" in signed(commit)
    assert [file.content for file in commit.files] == ["text", "binary"]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_large_file_is_read_as_git_would_read_it(repo, monkeypatch, ending):
    text = "\n".join(f"line {i}" for i in range(20_000)) + ending
    versions = [text, text.replace("line 77\n", "edit\n"), None]
    repo.commits([("Edit", {"data": v, "blob": v and f"\0{v}"}) for v in versions])
    expected = read(repo)
    monkeypatch.setattr(opaque, "_LARGE", 1000)
    monkeypatch.setattr(commits, "_LOG", ("-c", "core.bigFileThreshold=1000", *commits._LOG[2:]))
    assert read(repo) == expected
    assert [(f.content, f.added) for f in expected[2].files] == [("binary", 0), ("text", 20_000)]


def test_links_and_submodules_have_no_lines(app):
    app.commit("Add", {"alias.py": Symlink("app.py"), "engine": Submodule("1" * 40)})
    app.commit("Move", {"alias.py": Symlink("../x.py"), "engine": Submodule("2" * 40)})
    app.commit("Become a link", {"src/app.py": Symlink("x.py")})
    became, *others, _ = read(app)
    for commit in others:
        assert [(f.content, f.added) for f in commit.files] == [("symlink", 0), ("submodule", 0)]
    assert (signed(became), signed(became, "-")) == ([], APP.splitlines())


def test_a_secret_is_named_but_never_loaded(app):
    secret = "".join(f"KEY_{i}=hunter2\n" for i in range(9))
    app.commit("Oops", {".env": secret})
    app.commit("Move", {".env": None, "settings.txt": secret + "A=1\n"})
    for commit in read(app)[:2]:
        assert [(file.role, file.patch) for file in commit.files] == [("secret", b"")]


def test_sha256(tmp_path):
    repo = Repo(tmp_path / "new", "--object-format=sha256")
    sha = repo.commit("Add", {"a.py": "x\n"})
    assert [(len(c.sha), c.sha, signed(c)) for c in read(repo)] == [(64, sha, ["x"])]


def test_an_empty_repository_is_refused(repo):
    with pytest.raises(MinerError, match="no commits"):
        read(repo)


def merge(app, ours, side, result):
    base = app.tips["main"]
    extra = {"side.py": "SIDE = 1\n"}
    tip = app.commit("Side", {"src/app.py": side, **extra}, branch="side", parents=[base])
    main = app.commit("Ours", {"src/app.py": ours})
    app.commit("Merge", {"src/app.py": result, **extra}, parents=[main, tip])


def test_a_merge_holds_only_its_resolution(app):
    merge(app, APP + "N = 5\n", APP + "N = 20\n", APP + "N = 10\n")
    commit = read(app)[0]
    assert (signed(commit), signed(commit, "-")) == (["N = 10"], ["N = 5"])
    assert signed(read(app, first_parent=True)[0]) == ["SIDE = 1", "N = 10"]


def test_a_merge_of_nearby_edits_is_clean(app):
    ours, side = APP.replace("+ 1", "+ 11"), APP.replace("+ 2", "+ 22")
    merge(app, ours, side, ours.replace("+ 2", "+ 22"))
    assert read(app)[0].is_clean_merge


@pytest.mark.parametrize("dropped", ["", "def step_5(x):\n"])
def test_a_merge_is_followed_across_a_rename(app, dropped):
    base, edited = app.tips["main"], APP.replace("+ 1", "+ 11")
    side = app.commit("Edit", {"src/app.py": edited}, branch="side", parents=[base])
    main = app.commit("Move", {"src/app.py": None, "lib/app.py": APP})
    app.commit("Merge", {"lib/app.py": edited.replace(dropped, "")}, parents=[main, side])
    commit = read(app)[0]
    assert (signed(commit), signed(commit, "-")) == ([], dropped.splitlines())


def test_a_shallow_boundary_is_not_the_whole_tree(app, tmp_path):
    app.commits([("Two", {"b.py": "b\n"}), ("Three", {"c.py": "c\n"})])
    for depth in (2, 3):
        git(tmp_path, "clone", "-q", f"--depth={depth}", app.path.as_uri(), f"depth{depth}")
    newest, boundary = read(tmp_path / "depth2")
    assert (signed(newest), boundary.files) == (["c"], ())
    assert "shallow" in boundary.problem
    assert [commit.problem for commit in read(tmp_path / "depth3")] == [None] * 3


@pytest.mark.parametrize("filter_", ["blob:limit=1k", "blob:none", "tree:0"])
def test_a_partial_clone_is_never_fetched_into(app, tmp_path, filter_):
    app.commits([("Mixed", {"big.py": APP * 9, "small.py": "s\n"}), ("Small", {"c.py": "c\n"})])
    app.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", f"--filter={filter_}", app.path.as_uri(), "partial")
    before = snapshot(tmp_path / "partial")
    small, mixed, _ = read(tmp_path / "partial")
    assert Repository.open(tmp_path / "partial").find_commits(["1" * 40]) == [None]
    assert snapshot(tmp_path / "partial") == before
    assert mixed.problem
    if filter_ == "blob:limit=1k":
        assert (small.problem, signed(small), signed(mixed)) == (None, ["c"], ["s"])
        assert {f.path: f.content for f in mixed.files} == {
            "big.py": "unreadable",
            "small.py": "text",
        }
    else:
        assert small.problem


def test_every_sha_gets_a_commit_in_order(app):
    first, second = app.tips["main"], app.commit("Two", {"b.py": "b\n"})
    found = list(read_commits(Repository.open(app), [second, "1" * 40, first, second]))
    assert [(c.is_missing, len(signed(c))) for c in found] == [
        (False, 1),
        (True, 0),
        (False, 24),
        (False, 1),
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_only_the_commits_decide_what_is_read(app, tmp_path, monkeypatch):
    root = app.tips["main"]
    app.commit("Hide", {".gitattributes": "* -diff\n*.rs diff=trap\n", "a.txt": "text\n"})
    tip = app.commit("Edit", {"src/app.py": APP.replace("+ 4", "- 4"), "b.rs": "fn b() {}\n"})
    app.git("checkout", "-qf")
    expected = read(app)

    trap = tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    trap.chmod(0o755)
    app.git("replace", tip, root)
    (app.path / ".git/info").mkdir(exist_ok=True)
    (app.path / ".git/info/grafts").write_text(f"{tip}\n")
    (app.path / ".git/info/attributes").write_text("* -diff\n")
    config = f"""[diff]\nnoprefix = true\ncontext = 0\nrenames = false\nexternal = {trap}
        [diff "trap"]\ntextconv = {trap}\n[color]\nui = always\n[log]\nshowSignature = true
        [core]\nfsmonitor = {trap}\npager = {trap}\nbigFileThreshold = 1\nuseReplaceRefs = true\n"""
    with (app.path / ".git/config").open("a") as file:
        file.write(f"{config}worktree = {tmp_path}\n")
    (tmp_path / ".gitconfig").write_text(config)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_EXTERNAL_DIFF"):
        monkeypatch.setenv(name, str(trap))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")

    before = snapshot(app)
    assert read(app) == expected
    assert "text" in signed(expected[1])
    assert Repository.open(app).resolve("HEAD~2") == root
    assert snapshot(app) == before
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(
    not hasattr(os, "geteuid") or os.geteuid(), reason="only root can give files away"
)
def test_another_users_repository_is_refused_until_trusted(app, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for path in (app.path, app.path / ".git"):
        os.chown(path, 12345, 12345)
    with pytest.raises(MinerError, match="another user owns") as refusal:
        read(app)
    assert "safe.directory" in refusal.value.hint
    (tmp_path / ".gitconfig").write_text(f"[safe]\ndirectory = {app.path}\n")
    assert len(read(app)) == 1
