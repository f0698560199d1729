import pytest

from commit_miner.engines.interface import Job
from commit_miner.engines.jev.engine import JevEngine
from commit_miner.history import Repository


class Cache(dict):
    put = dict.__setitem__


@pytest.fixture
def cache():
    return Cache()


@pytest.fixture(autouse=True)
def calm(simulator, monkeypatch):
    """Nothing is flagged unless a test asks for it, and retries are quick."""
    simulator.flag_every = 0
    monkeypatch.setattr("commit_miner.judge.client._FIRST_BACKOFF", 0.001)


@pytest.fixture
def job(repo):
    return lambda *shas, **details: Job(Repository.open(repo), shas, **details)


@pytest.fixture
def review(job):
    """Review commits, and return their reviews in the order given."""

    def review(*shas, engine=None, **details):
        batches = (engine or JevEngine()).review(job(*shas, **details))
        reviews = [review for batch in batches for review in batch]
        assert sorted(review.sha for review in reviews) == sorted(shas)
        return sorted(reviews, key=lambda review: shas.index(review.sha))

    return review
