"""A commit's diff as sections that are safe to store and show."""

from collections.abc import Iterator, Sequence

from commit_miner.history import Commit
from commit_miner.redact import mask
from commit_miner.review.records import Section


def sections_of(commit: Commit, support: Sequence[Sequence[float]] = ()) -> Iterator[Section]:
    """One section a hunk. `support` holds each file's security score for each of its hunks."""
    for index, file in enumerate(commit.files):
        scores = iter(support[index] if support else ())
        for hunk in file.hunks():
            text = mask(f"{hunk.header}\n{hunk.body.decode(errors='replace')}")
            score = next(scores, None)
            yield Section(file.path, text, {} if score is None else {"security_fix": float(score)})
