import pytest
from distributed import Client

import commit_miner
from commit_miner.scanning.fleet.listing import read_sources
from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.repos import Repo, git


@pytest.fixture
def listing(tmp_path):
    """An upstream, a fork of it, a vendor with a cherry-pick of its fix, and a typo."""
    history = [("Add a parser", {"parse.c": BEFORE}), (FIX, {"parse.c": AFTER})]
    Repo(tmp_path / "upstream").commits(history)
    git(tmp_path, "clone", "-q", "upstream", "fork")
    git(tmp_path / "fork", "commit", "-q", "--allow-empty", "-m", "Our own")
    Repo(tmp_path / "vendor").commits([("Start", {}), *history])
    (tmp_path / "list.txt").write_text(f"upstream\n{(tmp_path / 'fork').as_uri()}\ntypo\nvendor\n")
    return tmp_path / "list.txt"


def test_a_list_as_people_type_it(tmp_path, monkeypatch):
    (tmp_path / "my repo").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    lines = [
        *("\ufeffRepositories:", "", "# ours", '  "my repo/" ', "~/my repo  # again"),
        *(
            "- github.com/a/b,",
            "2. https://www.github.com/a/b/tree/main",
            "git clone git@host:c.git",
        ),
        "* [b](https://github.com/a/b) - a parser",
    ]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode())
    assert [entry.text for entry in read_sources(tmp_path / "list.txt")] == [
        *[str(tmp_path / "my repo")] * 2,
        *["https://github.com/a/b"] * 2,
        *("git@host:c.git", "https://github.com/a/b"),
    ]


def test_one_bad_repository_fails_alone_and_a_shared_fix_is_listed_once(listing, run, rows):
    shown = run("fleet", listing, code=1).stdout
    assert "1 of 4 repositories could not be read\ntypo: No such directory" in shown
    assert [row["source"].rsplit("/")[-1] for row in rows("export")] == [
        *("upstream", "upstream", "fork", "vendor", "vendor", "vendor")
    ]
    [fix] = commit_miner.open_scan().security_fixes()
    assert [name.rsplit("/")[-1] for name in (fix.source, *fix.also_in)] == [
        "upstream",
        "fork",
        "vendor",
    ]


def test_a_rerun_does_only_what_is_new(listing):
    commit_miner.scan_fleet(listing).finish()
    git(listing.parent / "fork", "commit", "-q", "--allow-empty", "-m", "Later")
    batches = commit_miner.scan_fleet(listing).batches()
    assert [review.subject for batch in batches for review in batch] == ["Later"]


def test_resume_takes_up_a_repository_that_failed(tmp_path, rows):
    (tmp_path / "list.txt").write_text((tmp_path / "late").as_uri())
    assert rows("fleet", tmp_path / "list.txt", code=1) == []
    sha = Repo(tmp_path / "late").commit("Arrive")
    assert [(row["sha"], row["status"]) for row in rows("resume")] == [(sha, "complete")]


@pytest.mark.parametrize("refused", [("--only", "context"), ("--scheduler", "nowhere://")])
def test_a_refused_fleet_saves_no_scan(listing, run, refused):
    run("fleet", listing, *refused, code=1)
    assert commit_miner.list_scans() == []


def test_one_cost_cap_holds_for_all_repositories(listing, simulator):
    whole = commit_miner.scan_fleet(listing, engine="jev", cache=False).finish().info.usage.usd
    with pytest.raises(commit_miner.MinerError, match="cap"):
        commit_miner.scan_fleet(listing, engine="jev", cache=False, max_cost=whole * 0.7).finish()
    assert 0 < commit_miner.open_scan().info.usage.usd <= whole * 0.7


def test_a_killed_dask_worker_loses_and_doubles_nothing(cluster, tmp_path):
    address, workers = cluster
    sources = []
    for number in range(6):
        repo = Repo(tmp_path / f"repo{number}")
        repo.commits([(f"Fix {number}.{i}", {"a.py": f"x = {i}\n"}) for i in range(400)])
        sources.append(repo.path.as_uri() if number else repo.path)
    expected = commit_miner.scan_fleet(sources, all=True, data_dir=tmp_path / "alone").finish()

    with Client(address, timeout=60) as client:
        client.wait_for_workers(2, timeout=60)
    fleet, shas = commit_miner.scan_fleet(sources, all=True, scheduler=address), []
    for batch in fleet.batches():
        if batch and not shas:
            workers[0].kill()
        shas += [review.sha for review in batch]

    assert len(shas) == len(set(shas)) == 2400
    assert list(fleet.saved().reviews()) == list(expected.reviews())
    assert (tmp_path / "worker1/clones").is_dir()
    assert not (tmp_path / "data/clones").exists()
