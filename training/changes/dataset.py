"""Examples as arrays: what each commit shows, what its label allows, and how much it counts."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Vocabulary
from commit_miner.engines.embedded.changes import KINDS, PURPOSES, measures
from commit_miner.engines.embedded.features import Floats
from commit_miner.engines.embedded.makeup import makeups
from commit_miner.history import Commit
from commit_miner.review.prefixes import CATEGORIES, without_prefixes
from training.changes.examples import Example
from training.changes.keywords import without_keyword
from training.corpus import Corpus
from training.matrices import Examples, matrix

FOLDS = 4
_LEAST_REPOSITORIES = 14
_NOT_BUG = frozenset(PURPOSES) - {"bug_fix"}
_ALLOWED = {
    **CATEGORIES,
    "feat": {"change_feature", "change_api", "change_ux"},
    **{purpose: {purpose} for purpose in PURPOSES},
    **dict.fromkeys(("bug", "corrective"), CATEGORIES["fix"]),
    **dict.fromkeys(("not_bug", "other", "adaptive"), _NOT_BUG),
    "perfective": _NOT_BUG - {"change_feature"},
}
_READ = 3
"""The weight of a commit that a person or a model has read."""
_ROWS_PER_PREFIX = 11_000
_PREFIX_SHARES = {"fix": 1.15, "feat": 1, "refactor": 0.9, "test": 0.8, "docs": 0.7, "perf": 0.6}
_PREFIX_SHARES |= {"ci": 0.45, "build": 0.35, "chore": 0.2, "style": 0.1}


@dataclass(frozen=True)
class Dataset:
    examples: Sequence[Example]
    vocabulary: Vocabulary
    words: sparse.csr_matrix
    measures: Floats

    @classmethod
    def of(cls, corpus: Corpus, examples: Sequence[Example]) -> "Dataset":
        makeup = []

        def commits() -> Iterator[Commit]:
            for repo, group in groupby(examples, lambda example: example.repo):
                rows = list(group)
                shown = list(map(_shown, rows, corpus.commits(repo, [row.sha for row in rows])))
                makeup.append(makeups(shown))
                yield from shown

        read = Examples.of(commits())
        vocabulary = read.vocabulary([example.repo for example in examples], _LEAST_REPOSITORIES)
        bag = read.bag(vocabulary)
        sizes = measures(bag, read.shapes, np.vstack(makeup))
        return cls(examples, vocabulary, matrix(bag, len(vocabulary)), sizes)

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(example, name) for example in self.examples])

    @cached_property
    def folds(self) -> np.ndarray:
        """A repository is never on both sides."""
        return np.array([zlib.crc32(example.repo.encode()) % FOLDS for example in self.examples])

    @cached_property
    def purposes(self) -> Floats:
        """1 where a purpose fits the label: `feat` may mean a feature, an API change or UX."""
        labels = ["fix" if e.label.startswith("kind:") else e.label for e in self.examples]
        return np.array([[p in _ALLOWED[label] for p in PURPOSES] for label in labels], np.float32)

    @cached_property
    def kinds(self) -> Floats:
        """1 at the kind of bug that the label names, if it names one."""
        labels = self.column("label")[:, None]
        return (labels == [f"kind:{kind}" for kind in KINDS]).astype(np.float32)

    def weights(self, *, keyword: float) -> Floats:
        """Each prefix counts by its share, however common, and a big repository less a row."""
        sources, labels = self.column("source"), self.column("label")
        weights = np.where(sources == "keyword", keyword, _READ).astype(np.float32)
        is_prefix = sources == "prefix"
        sizes = Counter((e.repo, e.label) for e in self.examples if e.source == "prefix")
        evened = np.array([(sizes[e.repo, e.label] + 30) ** -0.5 for e in self.examples])
        for label, share in _PREFIX_SHARES.items():
            rows = is_prefix & (labels == label)
            weights[rows] = evened[rows] * share * _ROWS_PER_PREFIX / evened[rows].sum()
        return weights * (self.column("sample") != "measure")


def _shown(example: Example, commit: Commit) -> Commit:
    message = without_prefixes(commit.message)
    if example.source == "keyword" and commit.sha[-1] < "8":  # Half of them.
        message = without_keyword(message, example.label)
    return replace(commit, message=message)
