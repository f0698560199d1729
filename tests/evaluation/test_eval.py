import json
import shutil

import pytest

from commit_miner.errors import MinerError
from commit_miner.evaluation import evaluate, running
from commit_miner.evaluation.truth import parse_truth
from tests.repos import Repo, git
from tests.scripted import ScriptedEngine

SCRIPT = {
    "Escape names": {"security_fix": 0.9, "cwe_79": 0.9},
    "Tidy": {"security_fix": 0.7},
    "Check paths": {"security_fix": 0.4},
    "Bump": {},
    "stop the crash": {"bug_fix": 0.9},
    "add a flag": {"change_ux": 0.9},
    "fix: stop the crash": {"change_docs": 0.9},
    "Broken": "failed",
}


@pytest.fixture
def shas(repo, monkeypatch):
    monkeypatch.setattr(running, "create_engine", lambda *_: ScriptedEngine(SCRIPT))
    subjects = ["Escape names", "Tidy", "Check paths", "Bump", "fix: stop the crash"]
    subjects += ["feat(cli)!: add a flag", "Broken"]
    return repo.commits((subject, {"a.py": subject}) for subject in subjects)[::-1]


@pytest.fixture
def table(tmp_path):
    def table(*lines):
        path = tmp_path / "labels.csv"
        path.write_text("\n".join(lines) + "\n")
        return path

    return table


@pytest.fixture
def labels(table, shas):
    cells = zip(shas, ["1,CWE-79", "0,", "1,200", "0,"], strict=False)
    return table("repo,sha,label,cwe", *(f"repo,{sha},{rest}" for sha, rest in cells))


def test_security_figures(labels):
    security = evaluate(labels, budget=0.25).security
    assert security.ranking.average_precision == pytest.approx((1 + 2 / 3) / 2)
    assert security.ranking.recall_at_budget == 0.5
    assert (security.flagged.precision, security.typed_as_fix.precision) == (0.5, 1)
    assert (security.cwe.top_1, security.cwe.top_3) == (0.5, 1)
    assert 0.01 < security.suggested_threshold <= 0.4


def test_the_suggested_threshold_gives_what_it_promises(labels):
    first = evaluate(labels).security
    again = evaluate(labels, threshold=first.suggested_threshold).security
    assert again.flagged == first.at_suggested_threshold != first.flagged


def test_text_and_json_agree_and_no_scan_is_saved(run, labels):
    text = run("eval", labels).stdout
    figures = json.loads(run("eval", labels, "-f", "json").stdout)
    assert f"{figures['security']['ranking']['average_precision']:.3f}" in text
    assert "Scored 4 of 4 rows" in text
    assert "Check paths" in text
    assert [answer["lines"] for answer in figures["answers"]] == [[2], [3], [4], [5]]
    assert run("list").stdout == ""


def test_a_table_as_a_spreadsheet_saves_it(labels, table, shas, repo):
    clean = evaluate(labels).security
    cells = zip(shas, ["TRUE;79.0", "No;n/a", "1,0;cwe 200", "reject;"], strict=False)
    rows = [f" {sha[:12].upper()} ;{rest}" for sha, rest in cells]
    saved = table("\ufeffOur audit;;", ";;", "Commit;Label;CWE", *rows, ";;")
    assert evaluate(saved, source=repo).security == clean


def test_every_row_is_scored_or_named(run, table, shas):
    path = table(
        "repo,sha,label",
        f"repo,{shas[0]},1",
        f"repo,{shas[0][:8]},yes",
        f"repo,{shas[1]},1",
        f"repo,{shas[1]},0",
        f"repo,{shas[2]},maybe\x1b[2J",
        f"repo,{'0' * 40},1",
        "repo,HEAD,1",
        f"no/where,{shas[2]},1",
        f",{shas[2]},1",
        f"{'x' * 5000},{shas[2]},1",
    )
    result = evaluate(path)
    assert [answer.case.lines for answer in result.answers] == [(2, 3)]
    assert [row.line for row in result.skipped] == list(range(4, 12))
    assert result.security.ranking is None
    text = run("eval", path).stdout
    assert all(f"line {line} " in text for line in range(4, 12))
    assert "disagree (2)" in text
    assert "\x1b" not in text


def test_a_failed_review_is_not_a_no(run, table, shas):
    path = table("repo,sha,label", f"repo,{shas[0]},1", f"repo,{shas[6]},1")
    assert evaluate(path).security.flagged.recall == 1
    assert "The judge gave no answer" in run("eval", path, code=1).stdout


@pytest.mark.parametrize("folder", ["Acme/Tool", "acme+tool", "acme__tool", "tool.git", "tool"])
@pytest.mark.parametrize("name", ["acme/tool", "https://example.invalid/acme/tool.git"])
def test_a_name_is_found_in_a_folder_of_clones(tmp_path, table, shas, repo, folder, name):
    shutil.copytree(repo, tmp_path / "clones" / folder)
    path = table("repo,sha,label", f"{name},{shas[0]},1")
    assert len(evaluate(path, repos=tmp_path / "clones").answers) == 1


def test_a_url_is_cloned_and_fetched_again_for_a_new_commit(table, shas, repo):
    url = repo.path.as_uri()
    assert evaluate(table("repo,sha,label", f"{url},{shas[0]},1")).answers
    later = repo.commit("Later", {"b.py": "b"})
    assert evaluate(table("repo,sha,label", f"{url},{later},1")).answers


def test_exported_verdicts_are_labels(run, tmp_path, shas, repo):
    run("verdict", shas[0], "confirm", "--cwe", "79", "--note", "a, b", "--source", repo)
    run("verdict", shas[1], "reject", "--source", repo)
    run("verdict", "--export", tmp_path / "verdicts.csv")
    security = evaluate(tmp_path / "verdicts.csv").security
    assert (security.ranking.average_precision, security.cwe.top_1) == (1, 1)


def test_prefixes_are_hidden_and_the_repository_is_untouched(table, shas, repo):
    path = table("repo,sha,label", f"repo,{shas[4]},fix", f"repo,{shas[5]},Feature")
    before = sorted(repo.path.rglob("*"))
    result = evaluate(path)
    assert (result.change.macro_f1, result.bug_fix.hits.f1, result.hidden_prefixes) == (1, 1, 2)
    assert [answer.case.sha for answer in result.answers] == shas[4:6]
    assert sorted(repo.path.rglob("*")) == before
    assert evaluate(path, keep_prefixes=True).change.macro_f1 == 0


def test_prefixes_are_hidden_at_the_edge_of_a_shallow_clone(tmp_path, table, shas):
    deep = Repo(tmp_path / "deep", "--object-format=sha256")
    deep.commit("Start", {"a.py": "a"})
    sha = deep.commit("fix: stop the crash", {"a.py": "b"})
    git(tmp_path, "clone", "--depth=1", deep.path.as_uri(), "shallow")
    assert evaluate(table("repo,sha,label", f"shallow,{sha},bug")).bug_fix.hits.f1 == 1


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["sha,label"], "has no rows"),
        (["name,size", "a,1"], "no header row"),
        (["repo,sha,label", "acme/tool,abcdef12,1"], "Line 2: no clone of acme/tool"),
    ],
)
def test_a_table_with_nothing_to_score(table, shas, lines, complaint):
    with pytest.raises(MinerError, match=complaint):
        evaluate(table(*lines))


@pytest.mark.parametrize(
    "cell", ["CWE-79;CWE-20", "79, 20", "['CWE-79', 'CWE-20']", "CWE-79 (XSS) NVD-CWE-Other 020"]
)
def test_several_cwes_in_a_cell(cell):
    assert parse_truth("1", cell).cwes == {"CWE-79", "CWE-20"}
