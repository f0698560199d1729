"""Fitting the linear views, the network over them and the head for kinds of bug."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Arrays
from commit_miner.engines.embedded.changes import VIEWS, network_inputs, softmax, weigh
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats
from training.changes.dataset import KINDS, PURPOSES, Dataset
from training.changes.fitting import Linear, cross_fit, fit_network
from training.corpus import FOLDS
from training.matrices import quantize

# A larger value lets a field's weights grow faster.
_FIELD_SCALES = {Field.SUBJECT: 2, Field.MESSAGE: 1, Field.PATH: 1, Field.CONTEXT: 0.3}
_FIELD_SCALES |= {Field.ADDED: 0.7, Field.REMOVED: 0.7}


class Views(NamedTuple):
    """The linear models, and their scores for rows of repositories that they had not seen."""

    models: list[Linear]
    scores: list[Floats]


def fit_views(data: Dataset) -> Views:
    """One model for each view, then one that reads everything."""
    fields, weights = data.vocabulary >> HASH_BITS, data.weights(keyword=0.4)
    view_of = np.searchsorted(VIEWS, fields, side="right") - 1
    fits = [
        _fit(data, view_of == view, data.purposes, weights, rate=0.55) for view in range(len(VIEWS))
    ]
    fits.append(_fit(data, view_of >= 0, data.purposes, weights, rate=0.5, doubt=0.15))
    return Views([model for model, _ in fits], [scores for _, scores in fits])


def fit_purposes(data: Dataset, views: Views) -> tuple[Arrays, Floats]:
    """The network, and the logits of rows that it had not seen."""
    scores, weights = np.stack(views.scores, axis=1), data.weights(keyword=0.1)
    inputs, unseen = network_inputs(scores, data.measures), np.zeros_like(data.purposes)
    for fold in range(FOLDS):
        rows = data.folds == fold
        network = fit_network(inputs, data.purposes, weights * ~rows)
        unseen[rows] = weigh(network, scores[rows], data.measures[rows])
    return fit_network(inputs, data.purposes, weights), unseen


def fit_kinds(data: Dataset) -> tuple[Linear, Floats]:
    """Which kind of bug, supposing that the commit fixes one."""
    weights = data.weights(keyword=0.25) * data.kinds.any(axis=1)
    everything = np.ones(len(data.vocabulary), bool)
    model, scores = _fit(data, everything, data.kinds, weights, rate=0.5, epochs=8)
    # No keyword names `logic`, the commonest kind, so the shares come from model labels alone.
    rows = (weights > 0) & (data.column("source") == "detailed")
    shift = np.zeros_like(model.bias)
    for _ in range(50):
        expected = softmax(scores[rows] + shift).sum(axis=0)
        shift += np.log((data.kinds[rows].sum(axis=0) + 1) / (expected + 1)) / 2
    return Linear(model.weights, model.bias + shift), scores + shift


def pack(data: Dataset, views: Views, kinds: Linear) -> Arrays:
    """A feature belongs to one view, so the views' weights share their columns."""
    *separate, whole = views.models
    table = np.hstack([sum(model.weights for model in separate), whole.weights, kinds.weights])
    weights, steps = quantize(table)
    # Most weights are next to nothing, and zeros compress.
    weights[np.abs(weights) <= 1] = 0
    return {
        "purposes": np.array(PURPOSES),
        "kinds": np.array(KINDS),
        "vocabulary": data.vocabulary,
        "weights": weights,
        "steps": steps,
        "view_biases": np.stack([model.bias for model in views.models]),
        "kind_bias": kinds.bias,
    }


def _fit(
    data: Dataset, is_read: np.ndarray, allowed: Floats, weights: Floats, **settings: float
) -> tuple[Linear, Floats]:
    by_field = np.array([_FIELD_SCALES.get(field, 0.5) for field in Field], np.float32)
    scales = by_field[data.vocabulary >> HASH_BITS] * is_read
    words = data.words @ sparse.diags(scales)
    model, scores = cross_fit(words, allowed, weights, data.folds, **settings)
    return Linear(model.weights * scales[:, None], model.bias), scores
