"""A watch reports every commit at least once, and goes quiet when it has."""

import random

import pytest

import commit_miner
from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.history import Source
from commit_miner.scanning.options import Options
from commit_miner.scanning.start import start
from commit_miner.store import Database
from tests.scripted import ScriptedEngine, scripted_scan

FIX = {"security_fix": 0.9, "cwe_79": 0.9}


def news(source, script=None, **options):
    saved = scripted_scan(source, script or {}, new=True, **options)
    return [review.subject for review in saved.reviews()]


@pytest.fixture
def watched(repo):
    repo.commits([(name, {"a.py": name}) for name in ("old", "first")])
    assert news(repo, limit=1) == ["first"]
    return repo


@pytest.fixture
def scripted(monkeypatch):
    """The command line's engine takes "fix" for a fix, and fails on "broken" while told to."""
    script = {"fix": FIX}
    monkeypatch.setattr(EmbeddedEngine, "review", lambda _, job: ScriptedEngine(script).review(job))
    return script


def test_an_unfinished_run_has_reported_nothing(watched):
    watched.commits([(name, {}) for name in "abc"])
    assert news(watched, {"b": "failed"}) == ["c", "b", "a"]
    assert news(watched) == ["c", "b", "a"]
    assert news(watched) == []


def test_other_scans_and_watchers_take_nothing_away(watched):
    watched.commit("fix")
    scripted_scan(watched, {})
    scripted_scan(watched, {}, commits=["HEAD"])
    assert "fix" in news(watched, watcher="agent")
    commit_miner.forget_scan("latest")
    assert news(watched) == ["fix"]


def test_a_limit_only_puts_commits_off(repo):
    repo.commit("scanned")
    scripted_scan(repo, {})
    repo.commits([(name, {}) for name in "abc"])
    assert news(repo, limit=1) == ["c"]
    assert news(repo) == ["b", "a"]


def test_a_url_is_one_watch_however_it_ends(watched):
    url = watched.path.as_uri()
    news(url)
    watched.commit("fix")
    assert news(f"{url}/") == ["fix"]
    assert news(url) == []


def test_a_rejected_commit_that_cannot_be_read_holds_nothing_up(watched):
    huge = watched.commit("huge")
    assert news(watched, {"huge": "failed"}) == ["huge"]
    commit_miner.record_verdict(huge, "reject")
    assert news(watched, {"huge": "failed"}) == []


def test_a_watch_with_no_history_says_so(repo, run):
    repo.commit("first")
    assert "no earlier --new run" in run("scan", repo, "--new").stderr
    assert "no earlier --new run" not in run("scan", repo, "--new").stderr


def test_a_report_that_was_not_written_is_still_owed(watched, run, scripted, monkeypatch):
    fix = watched.commit("fix", {"a.py": "x"})
    gate = ("scan", watched, "--new", "--fail-on", "security", "-f", "csv")
    for fault, code in ((OSError(28, "No space left"), 1), (BrokenPipeError(), 3)):
        with monkeypatch.context() as patched:

            def fail(*_, fault=fault):
                raise fault

            patched.setattr("commit_miner.cli.running.write_report", fail)
            run(*gate, code=code)
    assert fix in run(*gate, code=3).stdout
    assert fix not in run(*gate).stdout


def test_a_fix_that_a_filter_hid_is_still_owed(watched, run, scripted):
    fix = watched.commit("fix", {"a.py": "x"})
    assert fix[:10] not in run("scan", watched, "--new", "--only", "bug").output
    assert fix[:10] in run("scan", watched, "--new").stdout


def test_a_match_is_named_whatever_the_filter_or_exit(watched, run, scripted):
    fix = watched.commit("fix", {"a.py": "x"})
    gate = ("scan", watched, "--no-cache", "--fail-on", "security", "--min-probability", "0.99")
    assert fix[:10] in run(*gate, code=3).stderr
    scripted["first"] = "failed"
    assert "1 commit matched --fail-on" in run(*gate, code=1).stderr


def test_a_fleet_watches_each_repository(watched, tmp_path):
    fork = tmp_path / "fork"
    watched.git("clone", "-q", ".", str(fork))

    def fleet_news():
        return [review.subject for review in commit_miner.scan_fleet([watched, fork], new=True)]

    assert fleet_news() == ["first", "old"]
    watched.commit("later")
    assert fleet_news() == ["later"]
    assert fleet_news() == []


@pytest.mark.parametrize("seed", range(6))
def test_no_commit_is_lost_whatever_happens_between_runs(watched, seed):
    chance, delivered, line = random.Random(seed), [], [watched.tips["main"]]
    for step in range(25):
        match chance.choice(["push", "push", "force", "kill", "fail", "scan", "agent", "watch"]):
            case "push":
                line.append(watched.commit(f"{step}"))
            case "force":
                del line[chance.randint(1, len(line)) :]
                line.append(watched.commit(f"{step}", parents=line[-1:]))
                watched.git("prune")
            case "kill":
                options = Options(engine="jev", new=True)
                doomed = start(Database(), Source.parse(watched), options, ScriptedEngine({}))
                for _ in zip(range(chance.randint(0, 3)), doomed.batches(), strict=False):
                    pass
            case "fail":
                news(watched, {f"{number}": "failed" for number in range(step)})
            case "scan":
                scripted_scan(watched, {}, limit=chance.randint(1, 5))
            case "agent":
                news(watched, watcher="agent")
            case "watch":
                delivered += news(watched, limit=chance.choice([None, 1]))
    delivered += news(watched)
    assert set(watched.git("log", "--format=%s").split()) - {"old", "first"} <= set(delivered)
    assert len(delivered) == len(set(delivered))
    assert not {"old", "first"} & set(delivered)
