"""Whatever stops a scan, finished reviews stay and `resume` gives a clean run's result."""

import signal
import sqlite3
import stat
import time
from contextlib import closing

import pytest

import commit_miner
from commit_miner.store import Database, StoreError, database
from tests.repos import Repo

COMMITS = 4000


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("big") / "repo")
    repo.commits([(f"Fix case {i}", {f"{i % 9}.py": f"x = {i}\n"}) for i in range(COMMITS)])
    return repo


@pytest.fixture(scope="module")
def clean(big, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return list(
        commit_miner.scan(big, all=True, engine="local", data_dir=folder).finish().reviews()
    )


def classified():
    return sum(scan.classified for scan in commit_miner.list_scans())


@pytest.mark.parametrize(
    ("stop", "code", "status"), [("SIGINT", 130, "cancelled"), ("SIGKILL", -9, "interrupted")]
)
def test_a_stopped_scan_resumes(big, clean, spawn, run, stop, code, status):
    process = spawn("scan", big, "--all", "-w", "1")
    while not (finished := classified()) and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    [scan] = commit_miner.list_scans()
    assert (process.returncode, scan.status, scan.total) == (code, status, COMMITS)
    assert finished <= scan.classified < COMMITS
    run("resume", scan.id)
    assert list(commit_miner.open_scan().reviews()) == clean


def test_a_full_disk_stops_the_scan_resumably(big, clean, run):
    with commit_miner.scan(big, all=True) as scan:
        [(pages,)] = scan._database.query("PRAGMA page_count")
        scan._database.query(f"PRAGMA max_page_count = {pages + 400}")
        with pytest.raises(StoreError, match="disk is full"):
            scan.finish()
    assert 0 < classified() < COMMITS
    run("resume")
    assert list(commit_miner.open_scan().reviews()) == clean


def test_four_writers_at_once(big, clean, spawn):
    processes = [spawn("scan", big, "-n", "600", "-w", "1", "--no-cache") for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    scans = [commit_miner.open_scan(scan.id) for scan in commit_miner.list_scans()]
    assert [list(scan.reviews()) for scan in scans] == [clean[:600]] * 4


def test_a_running_scan_cannot_be_resumed_twice(big, run):
    with closing(commit_miner.scan(big, limit=3).batches()) as batches:
        next(batches)
        assert "running" in run("list").stdout
        assert "still running" in run("resume", code=1).stderr


def test_files_are_private(big, data_dir):
    with commit_miner.scan(big.path.as_uri(), limit=1) as scan:
        scan.finish()
        paths = [data_dir, *data_dir.iterdir()]
        assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_newer_database_is_refused_untouched(data_dir, run):
    with Database() as store:
        store.query("PRAGMA user_version = 999")
    before = store.path.read_bytes()
    assert "newer release" in run("list", code=1).stderr
    assert store.path.read_bytes() == before


def test_a_damaged_database_is_named(data_dir, run):
    data_dir.mkdir()
    (data_dir / "commit-miner.db").write_text("not a database" * 99)
    assert "damaged" in run("list", code=1).stderr


def test_a_migration_is_all_or_nothing(monkeypatch):
    Database().close()
    good, bad = "CREATE TABLE a (x);", "CREATE TABLE b (x); DROP TABLE absent;"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, good, bad])
    with pytest.raises(StoreError):
        Database()
    with closing(sqlite3.connect(database.folders()[0] / "commit-miner.db")) as sql:
        assert sql.execute("SELECT name FROM sqlite_master WHERE length(name) = 1").fetchall() == [
            ("a",)
        ]
        assert sql.execute("PRAGMA user_version").fetchone() == (len(database.MIGRATIONS) - 1,)
