"""A store that is damaged or cannot be written, a repository that loses its packs, and `forget`."""

import os
import random
from contextlib import suppress

import pytest

import commit_miner
from commit_miner import Filters, MinerError
from commit_miner.mcp.errors import describe
from commit_miner.store import Database, StoreError
from tests.scripted import scripted_scan

FIX = {"security_fix": 0.9, "cwe_79": 0.9}


@pytest.fixture
def store(repo, data_dir):
    repo.commits([(f"Change {n}", {"a.py": f"x = {n}\n"}) for n in range(30)])
    with scripted_scan(repo, {"Change 3": FIX}):
        pass
    return data_dir / "commit-miner.db"


def read_all():
    with commit_miner.open_scan() as scan:
        scan.totals(0.5)
        reviews = [*scan.reviews(), *scan.reviews(Filters(only="security"))]
        return [scan.saved_evidence(review) for review in reviews]


def test_changed_bytes_never_give_a_traceback(store):
    whole, chance, kinds = store.read_bytes(), random.Random(1), set()
    used = [at for at, byte in enumerate(whole) if byte]
    for _ in range(150):
        damaged = bytearray(whole)
        for at in chance.sample(used, 3):
            damaged[at] = chance.randrange(256)
        for side in store.parent.glob("*.db-*"):
            side.unlink()
        store.write_bytes(damaged)
        try:
            read_all()
        except MinerError as error:
            kinds.add(describe(error)["kind"])
    assert "store" in kinds


def test_a_read_only_store_can_be_read(store, repo, monkeypatch):
    before, files = read_all(), sorted(store.parent.rglob("*"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # Modes do not bind root.
    assert read_all() == before
    with pytest.raises(StoreError, match="readonly"):
        commit_miner.scan(repo)
    assert sorted(store.parent.rglob("*")) == files


def test_packs_that_vanish_leave_the_scan_unfinished(repo):
    repo.commits([(f"Change {n}", {"a.py": f"x = {n}\n"}) for n in range(30)])
    repo.git("gc", "-q")
    started = commit_miner.scan(repo)
    for pack in repo.path.glob(".git/objects/pack/*.pack"):
        pack.unlink()
    with suppress(MinerError):
        started.finish()
    assert started.saved().info.status in ("failed", "incomplete")
    assert started.saved().info.classified == 0


def test_forget_deletes_what_only_that_scan_used(repo, run, data_dir):
    repo.commit("Shared", {"a.py": "1\n"})
    url = repo.path.as_uri()
    kept = commit_miner.scan(url).finish().info.id
    sha = repo.commit("Confidential", {"a.py": "2\n"})
    commit_miner.scan(url).finish()
    commit_miner.record_verdict(sha, "confirm")

    run("forget", "latest")
    assert [review.subject for review in commit_miner.open_scan().reviews()] == ["Shared"]
    assert b"Confidential" not in b"".join(f.read_bytes() for f in data_dir.glob("*.db*"))
    assert list(data_dir.glob("clones/*/HEAD"))

    run("forget", kept[:6])
    assert commit_miner.list_scans() == []
    assert Database().query("SELECT * FROM reviews") == []
    assert not list(data_dir.glob("clones/*/HEAD"))
    assert sha[:10] in run("verdict").stdout
    assert "No scan" in run("forget", kept, code=1).stderr
