"""The embedded model's scores for commits whose diffs are already at hand.

The engine would read them from Git again, which doubles the time of a search or comparison.
"""

from collections.abc import Iterator, Sequence

from commit_miner.history import Commit
from commit_miner.review.local.model import Model
from commit_miner.review.records import Coverage, Review, Scorer


def score(commits: Sequence[Commit]) -> Iterator[Review]:
    """Reviews with the local engine's scores and Type, but no files or evidence."""
    model = Model.load()
    scorer = Scorer("local", model.name, dict(model.cutoffs))
    for commit, found in zip(commits, model.predict(commits), strict=True):
        changed, read = sum(file.added + file.removed for file in commit.files), found.lines_read
        yield Review.of(
            commit,
            scorer=scorer,
            probabilities={} if commit.is_missing else found.probabilities,
            cwe_ranking=found.cwe_ranking,
            coverage=Coverage("selected" if read else "metadata", changed, read, read),
        )
