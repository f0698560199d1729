"""A store that release 0.1.0 wrote opens whole, and its work carries on.

Newest first, it holds a Jev scan that its cost cap stopped, a fleet, a plain scan, and two runs of
a watch. The plain scan saw a fix that the watch has yet to report.
"""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import commit_miner
from tests.store import forge

RELEASED = Path(__file__).with_name("0.1.0")


@pytest.fixture(autouse=True)
def store(data_dir):
    data_dir.mkdir()
    with closing(sqlite3.connect(data_dir / "commit-miner.db")) as sql:
        sql.executescript((RELEASED / "store.sql").read_text(encoding="utf-8"))


@pytest.fixture
def shop(tmp_path, monkeypatch):
    shop, _ = forge.start(tmp_path / "forge")
    shop.commit("Tidy", {"README.md": "Shop\n"})
    forge.fix(shop, "bb")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{shop.path.parent.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", forge.FORGE)
    return shop


@pytest.mark.parametrize("is_writable", [True, False])
def test_every_review_and_verdict_is_as_it_was(run, rows, monkeypatch, is_writable):
    monkeypatch.setattr(os, "access", lambda *_: is_writable)
    then = list(map(json.loads, (RELEASED / "reviews.jsonl").read_bytes().splitlines()))
    now = [row for info in commit_miner.list_scans() for row in rows("export", info.id)]
    assert [{name: row[name] for name in then[0]} for row in now] == then
    exported = run("verdict", "--export", "-").stdout_bytes
    assert exported.splitlines() == (RELEASED / "verdicts.csv").read_bytes().splitlines()


@pytest.mark.parametrize("format", ["html", "md", "csv"])
def test_each_scan_can_be_exported(run, format):
    for info in commit_miner.list_scans():
        assert run("export", info.id, "-f", format).stdout


def test_its_verdict_file_imports(run, tmp_path):
    result = run("--data-dir", tmp_path / "new", "verdict", "--import", RELEASED / "verdicts.csv")
    assert "Imported 2 new" in result.stdout


def test_the_jev_scan_resumes_within_its_cap(shop, run, simulator):
    left = commit_miner.open_scan().info.statuses["pending"]
    assert left
    run("resume", code=1)
    run("resume", "--max-cost", "1")
    assert commit_miner.open_scan().info.status == "completed"
    assert len(simulator.calls) == left


def test_the_watch_carries_on_with_no_flood_and_no_gap(shop, run, rows):
    unreported, new = shop.tips["main"], forge.fix(shop, "ccc")
    watch = ("scan", f"{forge.FORGE}/shop/", "--new", "--fail-on", "security")
    assert [row["sha"] for row in rows(*watch, code=3)] == [new, unreported]
    assert "no earlier" not in run(*watch).stderr


def test_a_filter_that_it_has_no_data_for_is_refused(run):
    assert "before advisories were recorded" in run("show", "--unannounced", code=1).stderr
