"""Fitting the head that finds security fixes."""

from typing import NamedTuple

import lightgbm
import numpy as np
from sklearn.linear_model import LogisticRegression

from commit_miner.engines.embedded.bags import Arrays, Bag
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats
from commit_miner.engines.embedded.security import DETAILED, evidence
from commit_miner.evaluation import metrics
from training import cues, linear
from training.corpus import FOLDS
from training.dataset import Dataset
from training.matrices import quantize, rarity, scaled
from training.trees import export

# Chosen in cross-validation: the best F1, and nine in ten `Security fix` rows real.
CUTOFF, SURE, CWE_CUTOFF = 0.35, 0.78, 0.2

# How much each field's words count, in the order of `Field`.
_FIELD_SCALES = np.array([0.6, 1, 0.35, 0.4, 1.1, 0.6, 0.35, 0.35, 0.6, 0.7, 0.25], np.float32)
# Each group gets a linear model of its own. The CWEs that none lists are mostly access and secrets.
_GROUPS = (
    (119, 120, 121, 122, 125, 129, 190, 191, 369, 401, 415, 416, 457, 476, 617, 787, 824, 843, 908),
    (248, 400, 407, 409, 674, 770, 789, 835, 1333),
    (20, 22, 59, 74, 77, 78, 79, 88, 89, 93, 94, 113, 434, 444, 502, 601, 611, 918, 1321, 1336),
)
_ADVISORY_WORDS = ("cve", "ghsa", "from fork")
_TREES = {
    "objective": "cross_entropy",
    "num_iterations": 200,
    "learning_rate": 0.06,
    "num_leaves": 15,
    "max_depth": 5,
    "min_data_in_leaf": 60,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}


class _Stage(NamedTuple):
    """Trees and a logistic regression, whose log odds are added: each errs on other projects."""

    trees: lightgbm.Booster
    slopes: Floats
    bias: float

    def odds(self, seen: Floats) -> np.ndarray:
        return self.trees.predict(seen, raw_score=True) + seen @ self.slopes + self.bias


def fit(data: Dataset) -> tuple[Arrays, str]:
    """The weights, and the cross-validated figures."""
    features, is_fix, samples = data.features, data.column("is_fix"), data.column("sample")
    target, weights = _targets(data)
    tables = _linear_models(data, target, weights)

    # Each row is read by the models of the fold that left it out.
    bag = features.bag
    own_fold = bag.columns + len(features.vocabulary) * data.folds[bag.cells // len(Field)]
    seen = evidence(Bag(bag.count, bag.cells, own_fold), np.vstack(tables), features.measures)
    odds = np.zeros(bag.count)
    for fold in range(FOLDS):
        is_out = data.folds == fold
        odds[is_out] = _second_stage(seen, target, is_fix, weights * ~is_out).odds(seen[is_out])

    # Only whole stretches have the real share of fixes.
    is_whole = samples == "stretches"
    platt = LogisticRegression(C=100).fit(odds[is_whole, None], is_fix[is_whole])
    stage, slope = _second_stage(seen, target, is_fix, weights), platt.coef_[0, 0]
    table, steps = quantize(tables.mean(axis=0))
    arrays = {
        "vocabulary": features.vocabulary,
        "weights": table,
        "steps": steps,
        "linear": stage.slopes,
        "calibration": np.array([slope, platt.intercept_[0] + slope * stage.bias], np.float32),
        "cutoffs": np.array([CUTOFF, SURE, CWE_CUTOFF]),
        **export(stage.trees, "forest"),
    }
    return arrays, _report(is_fix[is_whole], platt.predict_proba(odds[is_whole, None])[:, 1])


def _targets(data: Dataset) -> tuple[Floats, np.ndarray]:
    """The labelling model's `p` teaches more than a yes or no. An advisory raises it."""
    p = np.array([label.p or 0 for label in data.labels], np.float32) / 100
    target = np.maximum(p, 0.7 * (data.column("is_fix") & (data.column("advisory") != "")))
    weights = np.where(data.column("sample") == "advisories", 0.4, 1)
    return target.astype(np.float32), weights * [0.3 if x.p is None else 1 for x in data.labels]


def _linear_models(data: Dataset, target: Floats, weights: np.ndarray) -> Floats:
    """Weights by fold, feature and model. The last two models only count words."""
    vocabulary, rows = data.features.vocabulary, data.features.rows
    idf, fields = rarity(rows), vocabulary >> HASH_BITS
    scales, weights = idf * _FIELD_SCALES[fields], linear.by_fold(weights, data.folds)
    message, diff = 1.3 * scales * (fields <= Field.MESSAGE), scales * (fields > Field.MESSAGE)
    tables = [
        linear.logistic(scaled(rows, part), target, weights) * part[:, None]
        for part in (message, diff)
    ]

    rows = scaled(rows, scales)
    is_repair = (data.column("type") == "fix") | data.column("is_fix")
    cwes = np.array([cues.number(label.cwe or "0") for label in data.labels])
    groups = [np.isin(cwes, group) for group in _GROUPS]
    groups.append((cwes > 0) & ~np.any(groups, axis=0))
    whole = [
        linear.logistic(rows, target, weights),
        linear.ridge(rows, target, weights),
        linear.logistic(rows, is_repair.astype(np.float32), weights, epochs=2),
        linear.logistic(rows, target, weights * is_repair[:, None]),
        *(linear.logistic(rows, target * group, weights, epochs=2) for group in groups),
    ]
    tables += [table * scales[:, None] for table in whole]
    cued = idf * (cues.counter(vocabulary, list(Field)).getnnz(axis=1) > 0)
    cited = np.isin(vocabulary, cues.ids(_ADVISORY_WORDS, list(Field)))
    tables[DETAILED - 1 : DETAILED - 1] = [np.tile(cued[:, None], FOLDS)]
    tables.append(np.tile(cited[:, None], FOLDS))
    return np.stack(tables, axis=-1, dtype=np.float32).transpose(1, 0, 2)


def _second_stage(seen: Floats, target: Floats, is_fix: np.ndarray, weights: np.ndarray) -> _Stage:
    seen, target, is_fix, weights = (each[weights > 0] for each in (seen, target, is_fix, weights))
    trees = lightgbm.train(_TREES, lightgbm.Dataset(seen, target, weight=weights))
    mean, spread = seen.mean(axis=0), seen.std(axis=0) + 0.05
    line = LogisticRegression(C=0.02, max_iter=300).fit((seen - mean) / spread, is_fix, weights)
    slopes = (line.coef_[0] / spread).astype(np.float32)
    return _Stage(trees, slopes, line.intercept_[0] - mean @ slopes)


def _report(truth: np.ndarray, chances: np.ndarray) -> str:
    lines = [
        f"Cross-validated on stretches: AP {metrics.average_precision(truth, chances):.3f}, "
        f"Brier skill {metrics.brier_skill(truth, chances):.3f}"
    ]
    for cutoff in (0.25, 0.3, 0.35, 0.4, 0.5, 0.65, 0.8):
        hits = metrics.hits(truth, chances >= cutoff)
        figures = f"precision {hits.precision or 0:.2f}, recall {hits.recall:.2f}, F1 {hits.f1:.3f}"
        lines.append(f"  from {cutoff}: {figures}")
    return "\n".join(lines)
