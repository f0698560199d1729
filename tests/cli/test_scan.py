"""`scan` with the embedded engine, as a user runs it."""

import os
import shutil

import pytest

import commit_miner
from commit_miner.cli import COMMANDS
from commit_miner.engines.embedded import engine
from tests.repos import git

BEFORE = "int parse(char *in, size_t len) {\n  char buf[64];\n  memcpy(buf, in, len);\n}\n"
AFTER = BEFORE.replace("  memcpy", "  if (len > sizeof(buf))\n    return -1;\n  memcpy")
FIX = "Fix heap buffer overflow in parse (CVE-2023-12345)\n\nCrafted input wrote out of bounds."


@pytest.fixture
def shas(repo):
    docs = {"README.md": "Install it with make.\n", ".env": "TOKEN=abc\n"}
    changes = [("Add a parser", {"src/parse.c": BEFORE}), (FIX, {"src/parse.c": AFTER})]
    return repo.commits([*changes, ("Describe how to install", docs)])


def test_the_closing_view_leads_with_the_security_fix(shas, repo, run, monkeypatch):
    monkeypatch.chdir(repo)
    result = run("scan")
    assert "local engine" in result.stderr.splitlines()[0]
    title, _, first, *rest = result.stdout.splitlines()
    assert (title, first.split()[0]) == ("Likely security fixes (1)", shas[1][:10])
    assert f"--commit {shas[1][:10]}" in "".join(rest)


def test_json_lines(shas, repo, rows):
    docs, fix, _ = rows("scan", repo)
    assert (docs["type"], docs["left_out"]) == ("Documentation", {".env": "secret"})
    assert (fix["sha"], fix["status"], fix["engine"]) == (shas[1], "complete", "local")
    assert fix["type"].startswith("Security")
    assert fix["probabilities"]["security_fix"] > docs["probabilities"]["security_fix"] > 0
    assert "insufficient_context" not in fix["probabilities"]
    assert len(docs["cwe_ranking"]) == 5
    assert fix["coverage"] == {
        "kind": "full",
        "lines_changed": 2,
        "lines_read": 2,
        "lines_in_final": 2,
    }


def test_the_library_gives_what_the_command_does(shas, repo, rows):
    reviews = list(commit_miner.scan(repo, limit=2, cache=False))
    assert [(r.sha, r.type, r.probabilities) for r in reviews] == [
        (row["sha"], row["type"], row["probabilities"]) for row in rows("scan", repo, "-n", 2)
    ]
    assert list(commit_miner.open_scan().reviews()) == reviews


def test_flagged_diffs_are_saved_and_others_are_read_while_they_can_be(shas, repo, run):
    run("scan", repo)
    assert "+Install it" in run("show", "--commit", shas[0]).stdout
    shutil.rmtree(repo.path)
    assert "+  if (len > sizeof(buf))" in run("show", "--commit", shas[1]).stdout
    assert "The diff was not saved" in run("show", "--commit", shas[0]).stdout


def test_excluded_files_are_named_and_not_read(shas, repo, rows):
    [row] = rows("scan", repo, "--commit", shas[1], "--exclude", "*.c")
    assert (row["left_out"], row["coverage"]["lines_read"]) == ({"src/parse.c": "excluded"}, 0)


def test_a_rescan_reviews_only_what_is_new_unless_the_model_changed(shas, repo, rows, monkeypatch):
    first = rows("scan", repo)
    newest, asked, review = repo.commit("More"), [], engine._review
    monkeypatch.setattr(engine, "_review", lambda job: asked.append(job.shas) or review(job))
    assert rows("scan", repo)[1:] == first
    monkeypatch.setattr(engine.EmbeddedEngine, "description", "another model")
    rows("scan", repo)
    assert asked == [[newest], [newest, *shas]]


def test_commits_from_a_list_as_people_paste_it(shas, repo, rows):
    text = f"\ufeff# picks\r\n{shas[2][:9]} Add a parser\r\n\r\n- HEAD\r\n{shas[2].upper()},\r\n"
    assert [row["sha"] for row in rows("scan", repo, "--commits-from", "-", stdin=text)] == shas[
        ::-2
    ]


def test_the_gate(shas, repo, run):
    run("scan", repo, "--fail-on", "security", "--only", "change", code=3)
    run("scan", repo, "--fail-on", "security", "-n", 1)


def test_an_unreadable_diff_is_partial_until_it_can_be_read(shas, repo, rows, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=2", repo.path.as_uri(), "shallow")
    cut = rows("scan", tmp_path / "shallow", "--fail-on", "security", code=1)[1]
    assert (cut["status"], cut["coverage"]["kind"]) == ("partial", "unavailable")
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert rows("resume")[1]["coverage"]["lines_read"] == 2


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        ("--commit nope", 1, "Unknown or ambiguous revision: nope"),
        ("--commit HEAD -n 2", 2, "cannot be combined with -n"),
        ("--commits-from absent.txt", 1, "Cannot read absent.txt"),
        ("--since 2024-02-30", 2, "YYYY-MM-DD"),
        ("--since 20240101", 2, "YYYY-MM-DD"),
        ("--since 2024-02-02 --until 2024-02-01", 1, "is after"),
        ("--path ../x", 1, "not a path inside the repository"),
        ("--threshold nan", 2, "finite"),
        ("--only behavior_change", 2, "Unknown category"),
        ("--fail-on context", 1, "cannot judge context"),
        ("--cwe 99999", 2, "not in the taxonomy"),
        ("--engine jev", 1, "TYPESAFE_API_KEY"),
        ("-o out.json", 2, "No format has the extension .json"),
        ("-o absent/out.csv", 1, "Cannot write absent/out.csv"),
        ("-o .git -f csv", 1, "it is a directory"),
        ("..", 1, "is not a Git repository"),
        ("file:///absent/repo", 1, "Could not fetch"),
    ],
)
def test_bad_input_is_named_before_any_work(shas, repo, run, monkeypatch, args, code, cause):
    monkeypatch.chdir(repo)
    assert cause in run("scan", *args.split(), code=code).stderr
    assert commit_miner.list_scans() == []


def test_no_git(repo, run, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert "Git is not installed" in run("scan", repo, code=1).stderr


def test_modules_planted_in_the_working_directory_never_run(repo, spawn):
    repo.commits([(f"Change {i}", {"a.py": f"{i}\n"}) for i in range(600)])
    for name in ("pickle", "numpy", "commit_miner"):
        (repo.path / f"{name}.py").write_text("open('ran', 'w')\n")
    process = spawn("scan", "--all", cwd=repo)
    assert "600 commits" in process.communicate()[0]
    assert not (repo.path / "ran").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(run, name):
    assert "--data-dir" in run(name, "-h").stdout
