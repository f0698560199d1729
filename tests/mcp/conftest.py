import pytest

from tests.mcp.serving import isolated, served
from tests.simulator import Simulator


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="session")
def _shared(root):
    with Simulator() as api:
        env = isolated(root) | api.env | {"JEV_MAX_RETRIES": "0"}
        with served(env=env, cwd=root) as server:
            yield api, server


@pytest.fixture
def api(_shared):
    """The simulator behind `server`, as new."""
    api = _shared[0]
    api.calls.clear()
    api.script.clear()
    api.answer = api.fault = None
    api.latency = api.most_at_once = 0
    api.trailing_choice = False
    return api


@pytest.fixture
def server(_shared, api):
    """One keyed server for all tests, so each also shows that the others left it alive."""
    return _shared[1]
