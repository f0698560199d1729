"""The labelled commits that the security heads learn from, with their features and folds."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from training.corpus import Corpus, fold_of
from training.labelling.table import Label, read_labels
from training.matrices import Features

_LEAST_REPOSITORIES = 8


@dataclass(frozen=True)
class Dataset:
    labels: Sequence[Label]
    features: Features

    @classmethod
    def read(cls, corpus: Corpus, before: float = math.inf) -> "Dataset":
        """The labelled commits of the training repositories, up to a Unix time."""
        labels = read_labels("stretches", "chosen", "advisories", folder=corpus.labels)
        repos = set(corpus.repos("train"))
        labels = sorted((each for each in labels if each.repo in repos), key=lambda x: x.repo)
        commits = corpus.read((label.repo, label.sha) for label in labels)
        pairs = [pair for pair in zip(labels, commits, strict=True) if pair[1].timestamp < before]
        labels, commits = zip(*pairs, strict=True)
        repos = [label.repo for label in labels]
        return cls(labels, Features.of(commits, repos, _LEAST_REPOSITORIES))

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(label, name) for label in self.labels])

    @cached_property
    def folds(self) -> np.ndarray:
        return np.array([fold_of(label.repo) for label in self.labels])

    def share(self, chosen: np.ndarray, most: float) -> np.ndarray:
        """Weights for the chosen rows, so that no repository counts for more than `most` rows."""
        repos = self.column("repo")
        counts = Counter(repos[chosen])
        return chosen * np.array([min(1, most / max(counts[repo], 1)) for repo in repos])

    def describe(self) -> str:
        counts = Counter(label.sample for label in self.labels)
        fixes = Counter(label.sample for label in self.labels if label.is_fix)
        parts = (f"{name} {count:,} ({fixes[name]:,} fixes)" for name, count in counts.items())
        return f"Security, {len(set(self.column('repo')))} repositories: {', '.join(parts)}"
