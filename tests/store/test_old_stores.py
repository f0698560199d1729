"""What an earlier release stored opens, whole."""

import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import commit_miner
from commit_miner.store import Answers, Database


def test_the_first_schema(data_dir):
    data_dir.mkdir()
    with closing(sqlite3.connect(data_dir / "commit-miner.db")) as sql:
        sql.executescript(Path(__file__).with_name("schema-1.sql").read_text())

    scan = commit_miner.open_scan()
    pending, failed, fix = scan.reviews()
    assert (scan.info.source, scan.info.status) == ("https://example.com/project", "incomplete")
    assert (scan.options.since, scan.options.exclude) == (date(2023, 1, 1), ("*.md",))
    assert (scan.info.usage.usd, scan.info.usage.cache_hits) == (0.000042, 3)
    assert (pending.type, failed.warnings) == ("Not analyzed", ("The judge gave no answer.",))
    assert fix.probabilities == {"security_fix": 0.9, "bug_fix": 0.01, "cwe_79": 0.65}
    assert (fix.type, fix.cwes, fix.date) == ("Security fix", ("CWE-79",), "2023-11-14")
    assert fix.message == "Escape names\n\nThey reach the page."
    assert (fix.reverted_by, fix.also_in) == (failed.sha, ("https://example.com/fork",))
    assert (fix.verdict.decision, fix.verdict.by, fix.verdict.note) == ("confirm", "Ada", "seen")
    assert [(file.path, file.added) for file in fix.files] == [("app.py", 1)]
    assert [s.text for s in scan.evidence(fix)] == ["@@ -0,0 +1 @@\n+print(escape(name))\n"]
    assert scan.security_fixes() == [fix]
    assert Answers(Database()).get(b"key") == {"bug_fix": 0.25}
