import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from hypothesis import settings

from commit_miner.cli import cli
from tests.repos import Repo
from tests.simulator.fixtures import chat, simulator  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """Each test has its own store, and neither a key nor the user's settings."""
    for name in set(os.environ) - {"JEV_LOCAL_MODELS"}:
        if name.startswith(("TYPESAFE_", "JEV_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("JEV_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("JEV_KEY_FILE", str(tmp_path / "no-key"))
    return tmp_path / "data"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def run():
    """Run the command line in this process, checking its exit code."""

    def run(*args, code=0, stdin=None):
        args = [os.fspath(arg) if isinstance(arg, os.PathLike) else str(arg) for arg in args]
        result = CliRunner().invoke(cli, args, input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def rows(run):
    """Run a command with `-f jsonl`, and parse what it prints."""

    def rows(*args, **keywords):
        output = run(*args, "-f", "jsonl", **keywords).stdout
        return [json.loads(line) for line in output.splitlines()]

    return rows


@pytest.fixture
def spawn():
    """Start the command line as a process of its own."""
    started = []

    def spawn(*args, **keywords):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-P", "-m", "commit_miner", *map(os.fspath, args)]
        started.append(subprocess.Popen(command, **streams | keywords))
        return started[-1]

    yield spawn
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback, each with a data folder of its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def dask(name, *args):
            quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *args, *quiet],
                env=os.environ | {"JEV_DATA_DIR": str(tmp_path / name)},
                cwd=tmp_path,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "scheduler", "--port", str(port))
        worker = ("worker", address, "--nthreads", "1", "--no-nanny")
        yield address, [dask(f"worker{i}", *worker) for i in range(2)]
