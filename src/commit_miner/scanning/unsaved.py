"""A quick look at one commit, without a scan."""

from dataclasses import replace

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Job
from commit_miner.engines.options import EngineOptions
from commit_miner.history import Repository, Source, read_commits
from commit_miner.review.evidence import sections_of
from commit_miner.review.records import Review, Section
from commit_miner.scanning.shipping.run import shipping_of, with_shipping


def review_unsaved(
    source: Source, repository: Repository, sha: str
) -> tuple[Review, list[Section]]:
    """The embedded model's review, and the diff. A merge stands for its branch."""
    [commit] = read_commits(repository, [sha], first_parent=True)
    batches = create_engine(EngineOptions()).review(Job.of(repository, [commit]))
    [review] = (review for batch in batches for review in batch)
    review = with_shipping(review, shipping_of(repository, [sha]).get(sha))
    return replace(review, source=source.name), list(sections_of(commit))
