"""The sampled commits, with their features and their folds."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from commit_miner.history import Commit
from training.corpus import Corpus
from training.matrices import Examples
from training.sampling import Row

FOLDS = 4


@dataclass(frozen=True)
class Dataset:
    rows: Sequence[Row]
    messages: Sequence[str]
    examples: Examples

    @classmethod
    def read(cls, corpus: Corpus, rows: Sequence[Row]) -> "Dataset":
        messages = []

        def commits() -> Iterator[Commit]:
            for repo, group in groupby(rows, lambda row: row.repo):
                for commit in corpus.commits(repo, (row.sha for row in group)):
                    messages.append(commit.message)
                    yield commit

        return cls(rows, messages, Examples.of(commits()))

    @cached_property
    def repos(self) -> np.ndarray:
        return np.array([row.repo for row in self.rows])

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([row.kind for row in self.rows])

    @cached_property
    def folds(self) -> np.ndarray:
        """Whole repositories are held out together."""
        return np.array([zlib.crc32(repo.encode()) % FOLDS for repo in self.repos])

    def share(self, chosen: np.ndarray, most: float) -> np.ndarray:
        """Weights for the chosen rows, so that no repository counts for more than `most` rows."""
        counts = Counter(self.repos[chosen])
        return chosen * np.array([min(1, most / max(counts[repo], 1)) for repo in self.repos])
