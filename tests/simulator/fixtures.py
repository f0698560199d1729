import pytest

from tests.simulator import Simulator


@pytest.fixture
def simulator(monkeypatch):
    """A running simulator, with the environment (and so any child process) pointed at it."""
    with Simulator() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running
