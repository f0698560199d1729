import os

import pytest

from tests.simulator import Simulator


@pytest.fixture
def simulator(monkeypatch, tmp_path):
    """A running simulator, with the environment (and so any child process) pointed at it."""
    for name in [name for name in os.environ if name.startswith(("JEV_", "TYPESAFE_"))]:
        if name != "JEV_DATA_DIR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("JEV_KEY_FILE", str(tmp_path / "no-key"))
    with Simulator() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running
