"""The sampled commits, with their features and their folds."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from sklearn.metrics import average_precision_score

from commit_miner.history import Commit
from training.corpus import Corpus
from training.matrices import Examples
from training.sampling import Row

FOLDS = 4
_MOST_FIXES = 60


def fold_of(repo: str) -> int:
    """Whole repositories are held out, along with their forks, whose names start alike."""
    return zlib.crc32(repo.partition("/")[2][:6].encode()) % FOLDS


@dataclass(frozen=True)
class Dataset:
    rows: Sequence[Row]
    headers: Sequence[Commit]
    """Each row's commit, without its files."""
    examples: Examples

    @classmethod
    def read(cls, corpus: Corpus, rows: Sequence[Row]) -> "Dataset":
        headers = []

        def commits() -> Iterator[Commit]:
            for repo, group in groupby(rows, lambda row: row.repo):
                for commit in corpus.commits(repo, (row.sha for row in group)):
                    headers.append(replace(commit, files=()))
                    yield commit

        return cls(rows, headers, Examples.of(commits()))

    @cached_property
    def repos(self) -> np.ndarray:
        return np.array([row.repo for row in self.rows])

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([row.kind for row in self.rows])

    @cached_property
    def folds(self) -> np.ndarray:
        return np.array([fold_of(row.repo) for row in self.rows])

    def share(self, chosen: np.ndarray, most: float) -> np.ndarray:
        """Weights for the chosen rows, so that no repository counts for more than `most` rows."""
        counts = Counter(self.repos[chosen])
        return chosen * np.array([min(1, most / max(counts[repo], 1)) for repo in self.repos])

    def as_history(self, others_per_fix: int) -> np.ndarray:
        """Weights that give each repository so many random commits for each known fix."""
        fixes, is_random = self.share(self.kinds == "fix", _MOST_FIXES), self.kinds == "random"
        group = np.unique(self.repos, return_inverse=True)[1]
        ratios = np.bincount(group, fixes) / np.maximum(np.bincount(group, is_random), 1)
        return fixes + is_random * others_per_fix * ratios[group]

    def describe(self, chances: np.ndarray, rankings: Mapping[int, Sequence[str]]) -> str:
        """What the data holds, and the cross-validated figures."""
        truth, weights = self.kinds == "fix", self.as_history(20)
        precision = average_precision_score(truth, chances, sample_weight=weights)
        is_right = np.array([np.isin(top[:3], self.rows[i].cwes) for i, top in rankings.items()])
        is_named = np.isin(np.arange(len(self.rows)), list(rankings))
        shares = self.share(is_named, _MOST_FIXES)[is_named]
        first, three = np.average([is_right[:, 0], is_right.any(axis=1)], axis=1, weights=shares)
        return (
            f"{len(set(self.repos))} repositories: {dict(Counter(row.kind for row in self.rows))}\n"
            f"Cross-validated: average precision {precision:.3f}, "
            f"CWE top-1 {first:.3f}, top-3 {three:.3f}"
        )
