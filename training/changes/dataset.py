"""Examples as arrays: what each commit shows, what its label allows, and how much it counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Vocabulary
from commit_miner.engines.embedded.features import Floats
from commit_miner.history import Commit
from commit_miner.review.prefixes import CATEGORIES, without_prefixes
from commit_miner.review.taxonomy import BUG_KINDS, CHANGES
from training.changes.examples import Example
from training.changes.keywords import without_keyword
from training.corpus import Corpus, fold_of
from training.matrices import Features

PURPOSES = ("bug_fix", *(change.id for change in CHANGES))
KINDS = tuple(kind.id for kind in BUG_KINDS)

_LEAST_REPOSITORIES = 12
# For a prefix or one of the seven types, how often a commit of each purpose would be given it.
_OF_TYPE = {
    **{type_: dict.fromkeys(purposes, 1.0) for type_, purposes in CATEGORIES.items()},
    "feat": {"change_feature": 1, "change_api": 0.6, "change_ux": 0.6, "change_observability": 0.6},
    "refactor": {"change_refactor": 1, "change_cleanup": 0.8, "change_api": 0.2},
    "docs": {"change_docs": 1, "change_ux": 0.3},  # Translations count as docs.
}
_TRUST = {"prefix": 1, "detailed": 3, "stretches": 1.5, "chosen": 1, "advisories": 0.5}
_ROWS_PER_PREFIX = 7000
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
        commits = corpus.read((example.repo, example.sha) for example in examples)
        repos = [example.repo for example in examples]
        read = Features.of(map(_shown, examples, commits), repos, _LEAST_REPOSITORIES)
        return cls(examples, read.vocabulary, read.rows, read.measures)

    def describe(self) -> str:
        sources = Counter(example.source for example in self.examples)
        return f"Change types, {len(set(self.column('repo')))} repositories: {dict(sources)}"

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(example, name) for example in self.examples])

    @cached_property
    def folds(self) -> np.ndarray:
        """A repository is never on both sides."""
        return np.array([fold_of(example.repo) for example in self.examples])

    @cached_property
    def purposes(self) -> Floats:
        """How well each purpose fits the label: `feat` may mean a feature, an API change or UX."""
        allowed = (_allowed(example.label) for example in self.examples)
        return np.array([[each.get(id_, 0) for id_ in PURPOSES] for each in allowed], np.float32)

    @cached_property
    def kinds(self) -> Floats:
        """1 at the kind of bug that the label names, if it names one."""
        labels = self.column("label")[:, None]
        return (labels == [f"kind:{kind}" for kind in KINDS]).astype(np.float32)

    def weights(self, *, keyword: float) -> Floats:
        """Each prefix counts by its share, however common, and a big repository less a row."""
        sources, labels = self.column("source"), self.column("label")
        trust = _TRUST | {"keyword": keyword}
        weights = np.array([trust[source] for source in sources], np.float32)
        is_prefix = sources == "prefix"
        sizes = Counter((e.repo, e.label) for e in self.examples if e.source == "prefix")
        evened = np.array([(sizes[e.repo, e.label] + 30) ** -0.5 for e in self.examples])
        for label, share in _PREFIX_SHARES.items():
            rows = is_prefix & (labels == label)
            weights[rows] = evened[rows] * share * _ROWS_PER_PREFIX / evened[rows].sum()
        return weights


def _allowed(label: str) -> Mapping[str, float]:
    return _OF_TYPE.get("fix" if label.startswith("kind:") else label, {label: 1})


def _shown(example: Example, commit: Commit) -> Commit:
    message = without_prefixes(commit.message)
    if example.source == "keyword" and commit.sha[-1] < "8":  # Half of them.
        message = without_keyword(message, example.label)
    return replace(commit, message=message)
