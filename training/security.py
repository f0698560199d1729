"""Fitting the head that finds security fixes."""

import re
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from commit_miner.engines.embedded.bags import Arrays, Bag, Vocabulary
from commit_miner.engines.embedded.features import HASH_BITS, SHAPE, Field, Floats
from commit_miner.engines.embedded.security import evidence
from training import cues
from training.dataset import FOLDS, Dataset
from training.matrices import quantize, rarity
from training.trees import export

COMMITS_PER_FIX = 300
# Chosen on the whole dev histories: under 3% flagged, and four in five sure ones real.
REVIEW_CUTOFF, FIX_CUTOFF = 0.017, 0.04

# How loudly each field speaks to a reader, in the order of `Field`.
_EVERYTHING = (0.6, 1, 0.35, 0.4, 1.1, 0.6, 0.35, 0.35, 0.6, 0.7, 0.25)
_MESSAGE = (0.6, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0)
_DIFF = (0, 0, 0.5, 0.6, 1.5, 0.9, 0.5, 0.5, 0.9, 1, 0.4)
_TREES = {
    "objective": "binary",
    "num_iterations": 250,
    "learning_rate": 0.045,
    "num_leaves": 15,
    "max_depth": 5,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 50,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}
_ADVISORY = re.compile(r"cve-\d|ghsa-|from fork", re.IGNORECASE)
_ADVISORY_WORDS = ("cve", "ghsa", "from fork")
_CHORE = re.compile(
    r"""^(\w+(\(.*?\))?:\s*)?
        (bump | release\ (v|\d) | prepare\ (for\ )?(release|v?\d) | (version\ |v)?\d+\.\d+\S*$)
    | ^docs?[:(] | \(deps | change\ ?log | release.?notes
    | \b(update|upgrade|bump).*\ to\ v?\d+\.\d""",
    re.IGNORECASE | re.VERBOSE,
)


class Labels(NamedTuple):
    """A weight for each row, as an example of a fix and as an example of something else."""

    fixes: np.ndarray
    others: np.ndarray


class Fitted(NamedTuple):
    arrays: Arrays
    chances: Floats
    """For each row, from models that never saw its repository."""


def fit(data: Dataset, vocabulary: Vocabulary, bag: Bag, rows: sparse.csr_matrix) -> Fitted:
    is_chore = _is_chore(data)
    cites = np.array([bool(_ADVISORY.search(c.message)) for c in data.headers]) & ~is_chore
    is_random, is_suspect = data.kinds == "random", data.kinds == "suspect"
    labels = Labels(
        np.sqrt(data.share((data.kinds == "fix") & ~is_chore, 30)),
        1.0 * (is_random & ~cites | is_suspect & is_chore),
    )
    readers = _readers(data, vocabulary, rows, labels, (is_random | is_suspect) & ~is_chore)

    # Each row is read by the readers of the fold that left it out.
    own_fold = bag.columns + len(vocabulary) * data.folds[bag.cells // len(Field)]
    seen = evidence(Bag(bag.count, bag.cells, own_fold), np.vstack(readers), data.examples.shapes)
    odds = np.zeros(bag.count)
    for fold in range(FOLDS):
        is_out = data.folds == fold
        odds[is_out] = _boost(seen, labels, ~is_out).predict(seen[is_out], raw_score=True)

    platt = LogisticRegression(C=100)
    platt.fit(odds[:, None], data.kinds == "fix", data.as_history(COMMITS_PER_FIX))
    weights, steps = quantize(readers.mean(axis=0))
    arrays = {
        "vocabulary": vocabulary,
        "weights": weights,
        "steps": steps,
        "calibration": np.array([platt.coef_[0, 0], platt.intercept_[0]], np.float32),
        "cutoffs": np.array([REVIEW_CUTOFF, FIX_CUTOFF]),
        **export(_boost(seen, labels, np.ones(bag.count, bool)), "forest"),
    }
    return Fitted(arrays, platt.predict_proba(odds[:, None])[:, 1])


def _is_chore(data: Dataset) -> np.ndarray:
    """Docs, tests, releases and version bumps may tell of a fix, but they are not it."""
    has_source = data.examples.shapes[:, SHAPE.index("source_files")] > 0
    return ~has_source | [bool(_CHORE.search(commit.subject)) for commit in data.headers]


def _readers(
    data: Dataset,
    vocabulary: Vocabulary,
    rows: sparse.csr_matrix,
    labels: Labels,
    is_unknown: np.ndarray,
) -> Floats:
    """Weights by fold, feature and reader, in the order of `Reader`.

    Advisories miss most fixes, and many a fix's message says nothing. So a first reading of the
    messages decides how far to trust each label, and finds more fixes for the diff to learn from.
    """
    idf = rarity(rows)

    def read(loudness: tuple[float, ...], labels: Labels, c: float) -> Floats:
        scale = idf * np.array(loudness, np.float32)[vocabulary >> HASH_BITS]
        return _regress(rows, scale, labels, data.folds, c)

    def chances(weights: Floats) -> np.ndarray:
        return expit(
            (rows @ weights[:, :-1].T + weights[:, -1])[np.arange(len(data.rows)), data.folds]
        )

    told = chances(read(_MESSAGE, Labels(5 * labels.fixes, labels.others), 0.3))
    trusted = Labels(2.5 * labels.fixes * (0.3 + told), labels.others * (1 - told * is_unknown / 2))
    widened = Labels(
        5 * labels.fixes + 2 * told * (is_unknown & (told > 0.1)),
        labels.others * (1 - told * is_unknown),
    )
    even = Labels(2.5 * labels.fixes, trusted.others)
    learned = [
        read(_EVERYTHING, even, 0.5),
        read(_MESSAGE, trusted, 0.8),
        read(_DIFF, widened, 0.15),
    ]
    listed = [
        idf * (cues.counter(vocabulary, list(Field)).getnnz(axis=1) > 0),
        np.isin(vocabulary, cues.ids(_ADVISORY_WORDS, list(Field))),
    ]
    columns = [weights[:, :-1] for weights in learned] + [np.tile(w, (FOLDS, 1)) for w in listed]
    return np.stack(columns, axis=-1).astype(np.float32)


def _regress(
    rows: sparse.csr_matrix, scale: Floats, labels: Labels, folds: np.ndarray, c: float
) -> Floats:
    """Logistic regression without each fold in turn: a row of weights each, the bias last."""
    columns = np.flatnonzero(scale)
    scaled = rows[:, columns]
    scaled.data *= scale[columns][scaled.indices]
    side, index = np.nonzero(np.stack([labels.others, labels.fixes]))
    weight = np.where(side, labels.fixes[index], labels.others[index])
    weights = np.zeros((FOLDS, len(scale) + 1), np.float32)
    for fold in range(FOLDS):
        kept = folds[index] != fold
        model = LogisticRegression(C=c, solver="liblinear", dual=True, tol=0.1, random_state=0)
        model.fit(scaled[index[kept]], side[kept], weight[kept])
        weights[fold, columns] = model.coef_[0] * scale[columns]
        weights[fold, -1] = model.intercept_[0]
    return weights


def _boost(seen: Floats, labels: Labels, allowed: np.ndarray) -> lightgbm.Booster:
    weight = 2 * labels.fixes + labels.others
    kept = allowed & (weight > 0)
    return lightgbm.train(
        _TREES, lightgbm.Dataset(seen[kept], labels.fixes[kept] > 0, weight=weight[kept])
    )
