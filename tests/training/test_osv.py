import csv
import json

from click.testing import CliRunner

from training import osv

FIX, RELEASE = "a" * 40, "b" * 40


def advisory(folder, name, links=()):
    span = {
        "type": "GIT",
        "repo": "https://github.com/Acme/Tool.git",
        "events": [{"fixed": RELEASE}],
    }
    record = {
        "id": name,
        "summary": "Path traversal",
        "database_specific": {"cwe_ids": ["CWE-22", "CWE-23"]},
        "affected": [{"ranges": [span]}],
        "references": [{"type": "FIX", "url": link} for link in links],
    }
    (folder / f"{name}.json").write_text(json.dumps(record))


def derive(folder):
    return CliRunner().invoke(osv.main, [str(folder), str(folder / "labels")])


def test_a_linked_commit_wins_over_the_end_of_a_range(tmp_path):
    advisory(tmp_path, "CVE-2020-1", [f"https://github.com/Acme/Tool/pull/7/commits/{FIX}"])
    advisory(tmp_path, "CVE-2020-2")
    (tmp_path / "cut.json").write_text('{"id": ')
    result = derive(tmp_path)
    assert list(csv.reader((tmp_path / "labels/security-fixes.csv").read_text().splitlines())) == [
        ["repo", "sha", "advisory", "cwe"],
        ["acme/tool", FIX, "CVE-2020-1", "CWE-22;CWE-23"],
        ["acme/tool", RELEASE, "CVE-2020-2", "CWE-22;CWE-23"],
    ]
    assert "cut.json" in result.stderr


def test_it_neither_writes_an_empty_table_nor_replaces_one(tmp_path):
    assert "names a GitHub commit" in derive(tmp_path).stderr
    advisory(tmp_path, "CVE-2020-1")
    assert derive(tmp_path).exit_code == 0
    assert "exists" in derive(tmp_path).stderr
