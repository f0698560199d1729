import pytest

from tests.trace.samples import parser, start_branch


@pytest.fixture
def forked(repo):
    start_branch(repo, "stable", repo.commit("Start", {"parser.c": parser(), "twin.c": parser()}))
    return repo
