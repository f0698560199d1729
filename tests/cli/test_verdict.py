import pytest

from commit_miner import Filters
from tests.scripted import scripted_scan

SCRIPT = {"Escape": {"security_fix": 0.9, "cwe_79": 0.8}}


@pytest.fixture
def shas(repo):
    shas = repo.commits([("Quiet", {"a.py": "1\n"}), ("Escape", {"a.py": "2\n"})])
    scripted_scan(repo, SCRIPT)
    return shas


def decisions(rows):
    return [row["verdict"] and row["verdict"]["decision"] for row in rows("export")]


def test_a_verdict_survives_a_rescan_and_stands_beside_the_model(shas, repo, run, rows):
    run("verdict", shas[1][:5], "confirm", "--cwe", "22", "--note", "silent", "--by", "Ada")
    saved = scripted_scan(repo, SCRIPT)
    [row] = rows("export", "--verdict", "confirmed")
    assert (row["sha"], row["type"], row["verdict"]["cwe"]) == (shas[1], "Unclassified", "CWE-22")
    assert "confirmed as CWE-22 by Ada" in run("show").stdout
    assert [review.sha for review in saved.security_fixes()] == shas[::-1]


def test_undo_brings_back_the_call_before(shas, run, rows):
    for step, expected in [
        ("confirm", "confirm"),
        ("reject", "reject"),
        ("undo", "confirm"),
        ("undo", None),
    ]:
        run("verdict", shas[0], step)
        assert decisions(rows) == [expected, None]
    assert "has no verdict" in run("verdict", shas[0], "undo", code=1).stderr


def test_verdicts_overrule_the_gate_and_hidden_rows_are_counted(shas, repo, run, simulator):
    run("verdict", shas[0], "reject")
    run("verdict", shas[1], "confirm")
    reviews = scripted_scan(repo, SCRIPT).reviews()
    assert [Filters(only=["security"]).trips(review) for review in reviews] == [False, True]
    assert "1 rejected commit hidden." in run("resume").stdout


def test_a_teammate_imports_an_export(shas, run, tmp_path):
    run("verdict", shas[0], "reject", "--note", '=HYPERLINK("x"), really')
    run("verdict", "--export", tmp_path / "v.csv")
    assert "\"'=HYPERLINK" in (tmp_path / "v.csv").read_text()
    theirs = ["--data-dir", tmp_path / "theirs", "verdict"]
    assert "1 new" in run(*theirs, "--import", tmp_path / "v.csv").stdout
    assert "0 new" in run(*theirs, "--import", tmp_path / "v.csv").stdout
    assert run(*theirs).stdout == run("verdict").stdout


def test_a_file_as_a_spreadsheet_saves_it_and_an_older_call_loses(shas, run, rows):
    run("verdict", shas[1], "confirm")
    text = f"\ufeffTriage\r\n\r\nCommit;Verdict;When\r\n{shas[0].upper()};TRUE;\r\n;;\r\n"
    run("verdict", "--import", "-", stdin=f"{text}{shas[1][:8]}; 0 ;2020-01-02 03:04\r\n")
    assert decisions(rows) == ["confirm", "confirm"]


@pytest.mark.parametrize(
    "damage", ["zz,1,", "{sha},maybe,", "{sha},1,01/02/2024", '{sha},"1', "{sha},1,,x"]
)
def test_a_damaged_file_changes_nothing_and_names_the_line(shas, run, rows, damage):
    text = f"sha,label,at\n{shas[0]},1,\n{damage.format(sha=shas[1])}\n"
    assert "line 3" in run("verdict", "--import", "-", stdin=text, code=1).stderr
    assert decisions(rows) == [None, None]


@pytest.mark.parametrize(
    "filters",
    ["--cwe 22", "--only cwe_22", "--only security --cwe 22", "--cwe 22 --min-probability 0.5"],
)
def test_filters_find_the_cwe_that_a_person_gave(shas, run, rows, filters):
    run("verdict", shas[0], "reject", "--cwe", "22")
    run("verdict", shas[1], "confirm", "--cwe", "22")
    assert [row["sha"] for row in rows("export", *filters.split())] == [shas[1]]
    assert not rows("export", "--cwe", "89")


def test_a_confirmed_commit_is_a_security_fix_to_filters(shas, run, rows):
    run("verdict", shas[1], "confirm")
    assert {row["sha"] for row in rows("export", "--only", "security")} == set(shas)
    assert [row["sha"] for row in rows("export", "--cwe", "79")] == [shas[0]]


@pytest.mark.parametrize(
    "older", ["1,Ada,2024-01-02T03:04:05Z", "1,Me,2024-01-02T03:04:05Z", "1,Ada,2024-01-02", "1,,"]
)
def test_an_older_file_does_not_bring_back_what_was_undone(shas, run, rows, older):
    def load(cells):
        return run("verdict", "--import", "-", stdin=f"sha,label,by,at\n{shas[0]},{cells}\n")

    load("1,Ada,2024-01-02T03:04:05Z")
    run("verdict", shas[0], "undo")
    result = load(older)
    assert "0 new" in result.stdout and f"verdict {shas[0][:10]} confirm" in result.stderr
    assert decisions(rows) == [None, None]


@pytest.mark.parametrize(
    "other", ["0,Ada,2024-01-02", "1,Ada,2024-01-03", "1,Grace,2024-01-01", "0,,"]
)
def test_an_undo_keeps_no_other_call_out(shas, run, other):
    header = f"sha,label,by,at\n{shas[0]}"
    run("verdict", "--import", "-", stdin=f"{header},1,Ada,2024-01-02\n")
    run("verdict", shas[0], "undo")
    assert "1 new" in run("verdict", "--import", "-", stdin=f"{header},{other}\n").stdout
