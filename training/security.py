"""Fitting the head that finds security fixes."""

from typing import NamedTuple

import lightgbm
import numpy as np
from sklearn.linear_model import LogisticRegression

from commit_miner.engines.embedded.bags import Arrays, Bag
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats
from commit_miner.engines.embedded.messages import DENIAL
from commit_miner.engines.embedded.security import evidence
from commit_miner.evaluation import metrics
from training import cues, linear
from training.corpus import FOLDS
from training.dataset import Dataset
from training.matrices import quantize, rarity, scaled
from training.trees import export

# Chosen in cross-validation: the best F1, and nine in ten `Security fix` rows real.
CUTOFF, SURE, CWE_CUTOFF = 0.3, 0.8, 0.2

# How much each field's words count, in the order of `Field`.
_FIELD_SCALES = np.array([0.6, 1, 0.35, 0.4, 1.1, 0.6, 0.35, 0.35, 0.6, 0.7, 0.25], np.float32)
# Each group gets a linear model of its own. The CWEs that none lists are mostly access and secrets.
_GROUPS = (
    (119, 120, 121, 122, 125, 129, 190, 191, 369, 401, 415, 416, 457, 476, 617, 787, 824, 843, 908),
    (248, 400, 407, 409, 674, 770, 789, 835, 1333),
    (20, 22, 59, 74, 77, 78, 79, 88, 89, 93, 94, 113, 434, 444, 502, 601, 611, 918, 1321, 1336),
)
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
    unseen, steps = Bag(bag.count, bag.cells, own_fold), np.ones(tables.shape[-1], np.float32)
    seen = evidence(unseen, np.vstack(tables), steps, features.measures)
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
    """Weights by fold, feature and model, in the order that `evidence` expects."""
    vocabulary, rows = data.features.vocabulary, data.features.rows
    idf, fields = rarity(rows)[:, None], vocabulary >> HASH_BITS
    scales, weights = _FIELD_SCALES[fields], linear.by_fold(weights, data.folds)
    everything = scaled(rows, scales)

    def read(part: np.ndarray) -> Floats:
        return linear.logistic(scaled(rows, part), target, weights) * part[:, None]

    def read_all(target: np.ndarray, weights: Floats, epochs: int) -> Floats:
        table = linear.logistic(everything, target.astype(np.float32), weights, epochs)
        return table * scales[:, None]

    is_repair = (data.column("type") == "fix") | data.column("is_fix")
    cwes = np.array([cues.number(label.cwe or "0") for label in data.labels])
    groups = [np.isin(cwes, group) for group in _GROUPS]
    groups.append((cwes > 0) & ~np.any(groups, axis=0))
    is_cue = cues.counter(vocabulary, list(Field)).getnnz(axis=1) > 0
    tables = [
        read(1.3 * scales * (fields <= Field.MESSAGE)),
        read(scales * (fields > Field.MESSAGE)),
        read_all(target, weights, 3),
        idf * is_cue[:, None],
        10 * np.isin(vocabulary, cues.ids([DENIAL], [Field.MESSAGE]))[:, None],
        linear.ridge(scaled(everything, idf[:, 0]), target, weights) * idf * scales[:, None],
        read_all(is_repair, weights, 2),
        read_all(target, weights * is_repair[:, None], 3),
        *(read_all(target * group, weights, 2) for group in groups),
    ]
    return np.stack(np.broadcast_arrays(*tables), axis=-1, dtype=np.float32).transpose(1, 0, 2)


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
