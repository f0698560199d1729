"""`list`, `show` and `export`."""

import os
import shutil
from pathlib import Path

import pytest

from commit_miner.report.text import UNSAFE
from tests.repos import START
from tests.scripted import scripted_scan

HOSTILE = "=1+1 </script> \x1b[31mred\x9b\u202e\rnext"
SCRIPT = {
    'Escape "names"': {"security_fix": 0.9, "cwe_79": 0.8, "cwe_22": 0.7},
    "Tighten": {"security_fix": 0.7},
    "Broken": "failed",
    "Waiting": "pending",
    HOSTILE: {"bug_fix": 0.66},
}


@pytest.fixture
def shas(repo):
    shas = [
        repo.commit(
            subject, {"a\x1b.py": f"same\nv{i}\u202e\n"}, time=START, zone="+0900", author="E\x1b"
        )
        for i, subject in enumerate(SCRIPT)
    ]
    scripted_scan(repo, SCRIPT)
    return shas


def test_csv_byte_for_byte(shas, run, tmp_path):
    run("export", "latest", "-o", tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().decode() == (
        '"Commit","Message","Type","CWE","Date"\r\n'
        f'"{shas[4]}","\'=1+1 </script> [31mred next","Bug fix","","2023-11-14"\r\n'
        f'"{shas[3]}","Awaiting review","Not analyzed","",""\r\n'
        f'"{shas[2]}","Broken","Failed","","2023-11-14"\r\n'
        f'"{shas[1]}","Tighten","Security review","Unresolved","2023-11-14"\r\n'
        f'"{shas[0]}","Escape ""names""","Security fix","CWE-79; CWE-22","2023-11-14"\r\n'
    )
    assert (tmp_path / "out.CSV").stat().st_mode & 0o777 == 0o600


def test_json_lines_keep_text_and_leave_out_what_was_not_judged(shas, rows):
    hostile, waiting, broken, _, fix = rows("export")
    assert hostile["subject"] == HOSTILE
    assert [(r["status"], r["probabilities"]) for r in (waiting, broken)] == [
        ("pending", {}),
        ("failed", {}),
    ]
    assert fix["probabilities"] == {"bug_fix": 0.01, **SCRIPT['Escape "names"']}
    assert fix["coverage"] == {
        "kind": "full",
        "lines_changed": 2,
        "lines_read": 2,
        "lines_in_final": 2,
    }


def test_nothing_steers_the_terminal(shas, run):
    for args in (["show"], ["show", "--commit", shas[4][:6]], ["export", "-f", "jsonl"]):
        assert not UNSAFE.search(run(*args).output.replace("\n", ""))


def test_one_commit_has_scores_and_numbered_lines_without_its_repository(shas, repo, run):
    shutil.rmtree(repo.path)
    shown = run("show", "latest", "--commit", shas[1][:8]).stdout
    assert "*  70.0%  security" in shown
    assert "     1      1  same\n     2        -v0\\u202e\n            2 +v1\\u202e\n" in shown


def test_filters_say_what_they_hid_and_totals_follow_the_threshold(shas, run, rows):
    shown = run("show", "--only", "security", "--min-probability", "0.75").stdout
    assert "1 matched --only security --min-probability 0.75; 4 hidden." in shown
    assert "Security review" not in shown
    assert "Not complete: 1 failed, 1 pending" in shown
    assert [row["sha"] for row in rows("export", "--cwe", "22")] == shas[:1]


def test_a_scan_is_found_by_id_or_prefix(shas, run):
    id_, _, _, status, counts, _ = run("list").stdout.splitlines()[1].split()
    assert (status, counts) == ("incomplete", "3/5")
    assert run("show", id_[:4].upper()).stdout == run("show", id_).stdout
    assert "No scan '%'" in run("show", "%", code=1).stderr


@pytest.mark.parametrize(
    ("flags", "no_color", "coloured"),
    [
        ([], "", False),
        (["--color", "always"], "1", True),
        (["--color=always", "--plain"], "", False),
    ],
)
def test_colour(shas, run, monkeypatch, flags, no_color, coloured):
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in run(*flags, "show").stdout) is coloured
    assert ("\x1b[" in run("show", *flags).stdout) is coloured


def test_a_closed_pipe_is_no_error(shas, spawn):
    process = spawn("show")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_full_disk_is_one_message(shas, spawn):
    if not (full := Path("/dev/full")).exists():
        pytest.skip("needs /dev/full")
    with full.open("w") as device:
        process = spawn("export", "-f", "csv", stdout=device)
    assert process.stderr.read().splitlines() == [
        "Error: No space left on device",
        "Check free disk space and permissions.",
    ]
    assert process.wait() == 1


def test_html_is_not_poured_onto_a_terminal(shas, spawn):
    screen, terminal = pytest.importorskip("pty").openpty()
    with os.fdopen(screen, "rb"), os.fdopen(terminal, "wb") as stdout:
        process = spawn("export", stdout=stdout)
        assert (process.wait(30), "-o report.html" in process.stderr.read()) == (2, True)
