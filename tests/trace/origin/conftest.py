import pytest

from tests.trace.origin.flaws import FLAWED, OLD


@pytest.fixture
def flaw(repo):
    """The commit that writes a flawed reader, released as v1.1. v1.0 comes before it."""
    repo.git("tag", "v1.0", repo.commit("Start", {"parser.c": OLD}))
    sha = repo.commit("Read headers", {"parser.c": FLAWED})
    repo.git("tag", "-a", "-m", "Release", "v1.1", sha)
    return sha
