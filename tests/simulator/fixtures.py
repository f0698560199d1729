import pytest

from tests.simulator import ChatHost, Simulator


@pytest.fixture
def simulator(monkeypatch):
    """A running simulator, with the environment (and so any child process) pointed at it."""
    with Simulator() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def chat(monkeypatch):
    """A running chat host, with the environment pointed at it."""
    with ChatHost() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        yield running
