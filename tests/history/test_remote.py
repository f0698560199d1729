"""Fetching from hosts that stall or ask for a password, and with Git set up as users have it."""

import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest
from filelock import FileLock

import commit_miner
from commit_miner import MinerError
from commit_miner.history import Source
from commit_miner.history.clones import Clone


@pytest.fixture
def stalled():
    """The URL of a host that takes a connection and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/stalled"


def fetching(url):
    return [p for p in psutil.process_iter(["cmdline"]) if url in (p.info["cmdline"] or ())]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def configure(monkeypatch, **settings):
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(settings)))
    for index, (key, value) in enumerate(settings.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{index}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{index}", value)


def test_a_stalled_host_fails_alone(repo, stalled, monkeypatch):
    monkeypatch.setenv("JEV_GIT_TIMEOUT", "3")
    repo.commit("Start")
    info = commit_miner.scan_fleet([stalled, repo]).finish().info
    assert info.classified == 1
    assert "sent nothing for 3 s" in info.error
    eventually(lambda: not fetching(stalled))


@pytest.mark.parametrize("command", ["scan", "fleet"])
def test_children_end_with_their_parent(stalled, spawn, tmp_path, command):
    (listing := tmp_path / "list.txt").write_text(stalled)
    parent = spawn(command, stalled if command == "scan" else listing, start_new_session=True)
    eventually(lambda: any("remote" in p.info["cmdline"][0] for p in fetching(stalled)))
    children = psutil.Process(parent.pid).children(recursive=True)
    parent.kill()

    def is_gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(is_gone, children)))


def test_a_lock_whose_holder_is_stuck_times_out(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("JEV_GIT_TIMEOUT", "0.2")
    source = Source.parse(repo.path.as_uri())
    lock = FileLock(Clone(tmp_path, source.name).path.with_suffix(".lock"))
    with lock, pytest.raises(MinerError, match="a stalled process holds"):
        source.open(tmp_path)


def test_git_asks_for_no_password_where_nobody_can_answer(tmp_path, monkeypatch):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    (asker := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\necho x\n")
    asker.chmod(0o700)
    monkeypatch.setenv("GIT_ASKPASS", str(asker))
    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/private"
        for may_prompt in (False, True):
            with pytest.raises(MinerError, match="Could not fetch"):
                Source(url, url, may_prompt).open(tmp_path)
            assert (tmp_path / "asked").exists() == may_prompt
        server.shutdown()


def test_configuration_in_the_environment_counts(repo, monkeypatch):
    repo.commit("Start")
    mapping = {f"url.{repo.path.as_uri()}.insteadOf": "https://forge.invalid/shop"}
    configure(monkeypatch, **mapping, **{"safe.bareRepository": "explicit"})
    assert [r.subject for r in commit_miner.scan("https://forge.invalid/shop")] == ["Start"]


def test_the_working_directory_does_not_steer_a_fetch(repo, monkeypatch):
    repo.commit("Start")
    repo.git("config", f"url.{os.devnull}.insteadOf", repo.path.as_uri())
    monkeypatch.chdir(repo)
    assert commit_miner.scan(repo.path.as_uri()).total == 1


@pytest.mark.parametrize("stale", ["shallow.lock", "reftable/tables.list.lock"])
def test_locks_left_by_a_killed_fetch_are_cleared(repo, tmp_path, stale):
    repo.commit("Start")
    source = Source.parse(repo.path.as_uri())
    lock = source.open(tmp_path).git_dir / stale
    lock.parent.mkdir(exist_ok=True)
    lock.touch()
    source.open(tmp_path)
    assert not lock.exists()


@pytest.mark.parametrize("filter_", ["blob:none", "tree:0"])
def test_a_partial_clone_names_the_command_that_fills_it(repo, tmp_path, filter_):
    repo.commit("Start", {"a.c": "int a;\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = str(tmp_path / "clone")
    repo.git("clone", "-qn", f"--filter={filter_}", repo.path.as_uri(), clone)
    [review] = commit_miner.scan(clone)
    assert "partial clone" in review.warnings[0]
    repo.git("-C", clone, *review.warnings[0].split("`")[-2].split()[1:])
    assert [review.status for review in commit_miner.resume()] == ["complete"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("lib@1.2", "lib@1.2"),
        ("node_modules/@scope/pkg", "node_modules/@scope/pkg"),
        ("htps://ada:hunter2@forge.invalid/x", "htps://forge.invalid/x"),
        ("ada:hunter2@forge.invalid/x", "forge.invalid/x"),
        ("hunter2@forge.invalid/x", "forge.invalid/x"),
    ],
)
def test_an_error_drops_credentials_and_nothing_else(typed, shown):
    with pytest.raises(MinerError) as raised:
        Source.parse(typed)
    assert str(raised.value).endswith(f": {shown}")
