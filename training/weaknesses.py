"""Fitting the head that names a fix's CWE."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax, softmax

from commit_miner.review.local.bags import Arrays, Vocabulary
from commit_miner.review.local.features import HASH_BITS, Field, Floats
from training import cues
from training.dataset import FOLDS, Dataset
from training.matrices import quantize, rarity

_FEWEST_EXAMPLES = 4
_RANK = 48
# How loudly each field speaks, in the order of `Field`.
_EVERYTHING = (0.6, 1, 0.7, 0.7, 1.2, 0.8, 0.7, 0.7, 0.8, 1, 0.3)
_DIFF = (0, 0, *_EVERYTHING[2:])
_CUES = (1, 2, 0.1, 0.1, 0.4, 0.4, 0.2, 0.2, 0.5, 0.15, 0)


class Fitted(NamedTuple):
    arrays: Arrays
    rankings: dict[int, list[str]]
    """For each row that has a CWE, from models that never saw its repository."""


class _Lesson(NamedTuple):
    """Rows to learn from, each with a share for every CWE and the logits it starts from."""

    index: np.ndarray
    targets: Floats
    weights: np.ndarray
    offsets: Floats


def fit(data: Dataset, vocabulary: Vocabulary, rows: sparse.csr_matrix, chances: Floats) -> Fitted:
    """`chances` of being a security fix pick out unlabelled fixes whose message names a CWE."""
    counts = Counter(cwe for row in data.rows for cwe in row.cwes)
    common = {cwe for cwe, count in counts.items() if count >= _FEWEST_EXAMPLES}
    cwes = sorted(common | set(cues.WORDS), key=cues.number)
    is_known = np.array([not set(row.cwes).isdisjoint(cwes) for row in data.rows])
    known = np.flatnonzero(is_known)
    truth = _shares(np.array([[cwe in data.rows[i].cwes for cwe in cwes] for i in known]))
    weights = np.sqrt(data.share(is_known, 20))[known]
    prior = np.log(weights @ truth + 1)

    families = np.array([[cwe in family for cwe in cwes] for family in cues.FAMILIES], np.float32)
    kin = np.minimum(families.T @ families, 1) * (1 - np.eye(len(cwes), dtype=np.float32))
    own = np.array([[cwe == cued for cwe in cwes] for cued in cues.WORDS], np.float32)
    idf, fields = rarity(rows), vocabulary >> HASH_BITS
    loudness = idf**2 * np.array(_CUES, np.float32)[fields]
    cue_table = sparse.diags(loudness) @ cues.counter(vocabulary, list(Field))
    cued = np.sqrt((rows[known].sign() @ cue_table).toarray())
    hints = [np.broadcast_to(prior, truth.shape), cued @ own, cued @ own @ kin]
    offsets = np.tensordot(_blend(hints, truth, weights), hints, 1)

    softened = 0.85 * truth + 0.15 * _shares(truth @ (kin * np.exp(prior) + np.eye(len(cwes))))
    likely = np.flatnonzero((chances > 0.005) & np.isin(data.kinds, ["random", "suspect"]))
    in_message = sparse.diags(fields <= Field.MESSAGE, dtype=np.float32) @ cue_table
    said = np.sqrt((rows[likely].sign() @ in_message).toarray()) @ own
    guessed = softmax(0.7 * prior + 1.6 * said, axis=1)
    is_clear = guessed.max(axis=1) > 0.35
    labelled = _Lesson(known, softened, weights, offsets)
    widened = _Lesson(
        np.r_[known, likely[is_clear]],
        np.r_[softened, guessed[is_clear]],
        np.r_[weights, np.full(is_clear.sum(), 0.4)],
        np.broadcast_to(prior, (len(known) + is_clear.sum(), len(cwes))),
    )

    uses = np.bincount(rows[widened.index].indices, minlength=len(vocabulary))
    columns = np.flatnonzero(uses >= 10)
    rows, folds = rows[:, columns], data.folds[known]
    opinions, readers = [], []
    for lesson, volume, epochs in ((labelled, _EVERYTHING, 6), (widened, _DIFF, 4)):
        scale = (idf * np.array(volume, np.float32)[fields])[columns]
        opinion = np.zeros(truth.shape)
        for fold in range(FOLDS):
            reader = _descend(rows, scale, lesson, data.folds[lesson.index] != fold, epochs)
            opinion[folds == fold] = rows[known[folds == fold]] @ reader
        opinions.append(opinion)
        readers.append(_descend(rows, scale, lesson, lesson.weights > 0, epochs))

    blend = _blend(hints + opinions, truth, weights)
    embedding, output = _factor(np.tensordot(blend[3:], readers, 1), rows[widened.index])
    cue_columns = np.flatnonzero(cue_table.getnnz(axis=1))
    arrays = {
        "cwes": np.array([cues.number(cwe) for cwe in cwes]),
        "reported_as": np.array([cues.number(cues.COVERED_BY.get(cwe, cwe)) for cwe in cwes]),
        "vocabulary": vocabulary[columns],
        "embedding": embedding,
        "cue_vocabulary": vocabulary[cue_columns],
        "cue_weights": cue_table.tocsr()[cue_columns].toarray().astype(np.float16),
        "output": np.vstack([output, blend[1] * own + blend[2] * own @ kin]).astype(np.float32),
        "bias": (blend[0] * prior).astype(np.float32),
    }
    orders = np.argsort(-np.tensordot(blend, hints + opinions, 1), axis=1)[:, :5]
    rankings = {int(i): [cwes[at] for at in order] for i, order in zip(known, orders, strict=True)}
    return Fitted(arrays, rankings)


def _shares(counts: np.ndarray) -> Floats:
    return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)


def _blend(opinions: list[Floats], truth: Floats, weights: np.ndarray) -> np.ndarray:
    """One factor for each opinion, shared by all CWEs, so that rare ones gain from common ones."""
    stacked = np.array(opinions)

    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(factors, stacked, 1), axis=1)
        errors = (np.exp(logs) - truth) * weights[:, None]
        return -weights @ (truth * logs).sum(axis=1), np.tensordot(stacked, errors)

    return optimize.minimize(loss, np.zeros(len(opinions)), jac=True, method="L-BFGS-B").x


def _descend(
    rows: sparse.csr_matrix, scale: Floats, lesson: _Lesson, allowed: np.ndarray, epochs: int
) -> Floats:
    """Softmax regression by AdaGrad, with three features in ten hidden at each step."""
    chance = np.random.default_rng(0)
    weights = np.zeros((rows.shape[1], lesson.targets.shape[1]), np.float32)
    squares = np.full(rows.shape[1], 0.5, np.float32)
    for _ in range(epochs):
        order = chance.permutation(np.flatnonzero(allowed))
        for batch in np.array_split(order, len(order) // 500 + 1):
            part = rows[lesson.index[batch]]
            part.data *= scale[part.indices] * (chance.random(part.nnz) > 0.3) / 0.7
            part.eliminate_zeros()
            errors = softmax(part @ weights + lesson.offsets[batch], axis=1) - lesson.targets[batch]
            step = part.T @ (errors * lesson.weights[batch, None]).astype(np.float32)
            squares += np.einsum("ij,ij->i", step, step)
            step *= (0.5 / np.sqrt(squares))[:, None]
            weights -= step
    return weights * scale[:, None]


def _factor(weights: Floats, rows: sparse.csr_matrix) -> tuple[np.ndarray, Floats]:
    """Two thin matrices whose product scores `rows` nearly as `weights` do."""
    directions = np.linalg.svd(rows @ weights, full_matrices=False)[2][:_RANK]
    embedding, steps = quantize(weights @ directions.T)
    return embedding, steps[:, None] * directions
