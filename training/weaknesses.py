"""Fitting the head that names a fix's CWE."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax, softmax

from commit_miner.engines.embedded.bags import Arrays, Vocabulary
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats
from commit_miner.engines.embedded.weaknesses import YEARS, eras
from training import cues
from training.corpus import FOLDS
from training.dataset import Dataset
from training.labelling.table import Label
from training.matrices import quantize, rarity

_FEWEST_EXAMPLES = 10
_FEWEST_USES = 10
_RANK = 48
# How loudly each field speaks, in the order of `Field`.
_EVERYTHING = (0.6, 1, 0.7, 0.7, 1.2, 0.8, 0.7, 0.7, 0.8, 1, 0.3)
_DIFF = (0, 0, *_EVERYTHING[2:])
_CUES = (1, 2, 0.1, 0.1, 0.4, 0.4, 0.2, 0.2, 0.5, 0.15, 0)


class _Lesson(NamedTuple):
    """Rows to learn from, each with a share for every CWE and the logits it starts from."""

    index: np.ndarray
    targets: Floats
    weights: np.ndarray
    offsets: Floats


class _Cues:
    """Our own knowledge of `cwes`, as matrices."""

    def __init__(self, cwes: list[str], vocabulary: Vocabulary, idf: Floats) -> None:
        families = np.array([[cwe in each for cwe in cwes] for each in cues.FAMILIES], np.float32)
        self.kin = np.minimum(families.T @ families, 1) * (1 - np.eye(len(cwes), dtype=np.float32))
        self.own = np.array([[cwe == cued for cwe in cwes] for cued in cues.WORDS], np.float32)
        loudness = idf**2 * np.array(_CUES, np.float32)[vocabulary >> HASH_BITS]
        self.table = (sparse.diags(loudness) @ cues.counter(vocabulary, list(Field))).tocsr()

    def found_in(self, rows: sparse.csr_matrix) -> Floats:
        """How strongly each row hints at each CWE."""
        return np.sqrt((rows.sign() @ self.table).toarray()) @ self.own


def fit(data: Dataset) -> tuple[Arrays, str]:
    """The weights, and the cross-validated figures."""
    vocabulary, rows = data.features.vocabulary, data.features.rows
    cwes, known, truth, weights = _answers(data)
    idf, fields, folds = rarity(rows), vocabulary >> HASH_BITS, data.folds[known]
    prior, lore = np.log(weights @ truth + 1), _Cues(cwes, vocabulary, idf)
    cued = lore.found_in(rows[known])
    opinions = [np.broadcast_to(prior, truth.shape), cued, cued @ lore.kin]

    # One reader learns what the cues leave out. A fix is also a faint example of its CWE's kin.
    targets = 0.85 * truth + 0.15 * _shares(truth @ (lore.kin * np.exp(prior) + np.eye(len(cwes))))
    offsets = np.tensordot(_blend(opinions, truth, weights), opinions, 1)
    labelled = _Lesson(known, targets, weights, offsets)
    # Another reads only the diff, which matters most where the message is silent.
    from_diff = labelled._replace(offsets=np.broadcast_to(prior, targets.shape))

    uses = np.bincount(rows[known].indices, minlength=len(vocabulary))
    columns = np.flatnonzero(uses >= _FEWEST_USES)
    rows, readers = rows[:, columns], []
    for lesson, loudness, epochs in ((labelled, _EVERYTHING, 4), (from_diff, _DIFF, 3)):
        scale = (idf * np.array(loudness, np.float32)[fields])[columns]
        readers.append(_descend(rows, scale, lesson, lesson.weights > 0, epochs))
        opinions.append(np.zeros(truth.shape))
        for fold in range(FOLDS):
            reader = _descend(rows, scale, lesson, data.folds[lesson.index] != fold, epochs)
            opinions[-1][folds == fold] = rows[known[folds == fold]] @ reader

    blend = _blend(opinions, truth, weights)
    logits = np.tensordot(blend, opinions, 1)
    era = eras([data.features.timestamps[index] for index in known])
    found, expected = truth * weights[:, None], softmax(logits, axis=1) * weights[:, None]
    for fold in range(FOLDS):
        is_in = folds != fold
        logits[~is_in] += _fashion(era[is_in], found[is_in], expected[is_in])[era[~is_in]]

    of_prior, of_cues, of_kin, *of_readers = blend
    embedding, output = _factor(np.tensordot(of_readers, readers, 1), rows[known])
    cue_output = of_cues * lore.own + of_kin * lore.own @ lore.kin
    cue_columns = np.flatnonzero(lore.table.getnnz(axis=1))
    arrays = {
        "cwes": np.array([cues.number(cwe) for cwe in cwes]),
        "reported_as": np.array([cues.number(cues.COVERED_BY.get(cwe, cwe)) for cwe in cwes]),
        "vocabulary": vocabulary[columns],
        "embedding": embedding,
        "cue_vocabulary": vocabulary[cue_columns],
        "cue_weights": lore.table[cue_columns].toarray().astype(np.float16),
        "output": np.vstack([output, cue_output]).astype(np.float32),
        "biases": (of_prior * prior + _fashion(era, found, expected)).astype(np.float32),
    }
    ranked = np.array(cwes)[np.argsort(-logits, axis=1)[:, :3]]
    return arrays, _report([data.labels[index] for index in known], ranked)


def _answers(data: Dataset) -> tuple[list[str], np.ndarray, Floats, np.ndarray]:
    """The CWEs worth learning, and the index, shares and weight of each row that has one."""
    votes = [_votes(label) for label in data.labels]
    counts = Counter(cwe for each in votes for cwe in each)
    common = {cwe for cwe, count in counts.items() if count >= _FEWEST_EXAMPLES}
    cwes = sorted(common | set(cues.WORDS), key=cues.number)
    is_known = np.array([not each.keys().isdisjoint(cwes) for each in votes])
    known = np.flatnonzero(is_known)
    truth = _shares(np.array([[votes[index][cwe] for cwe in cwes] for index in known]))
    weights = np.sqrt(data.share(is_known, 60)) * np.where(data.column("is_fix"), 1, 0.3)
    return cwes, known, truth, weights[known]


def _votes(label: Label) -> Counter[str]:
    """An advisory's CWEs share two votes, and the labelling model's has one."""
    named = label.advisory_cwes.split(";") if label.advisory_cwes and label.is_fix else []
    return Counter({cwe: 2 / len(named) for cwe in named}) + Counter([label.cwe] * bool(label.cwe))


def _report(labels: list[Label], ranked: np.ndarray) -> str:
    pairs = list(zip(labels, ranked, strict=True))
    read = [top[0] == each.cwe for each, top in pairs if each.sample == "stretches" and each.is_fix]
    named = [
        np.isin(top, each.advisory_cwes.split(";")) for each, top in pairs if each.advisory_cwes
    ]
    return (
        f"Cross-validated CWE: first as labelled {np.mean(read):.3f}; "
        f"as in the advisory, first {np.mean([hits[0] for hits in named]):.3f} "
        f"and in three {np.mean([hits.any() for hits in named]):.3f}"
    )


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


def _fashion(era: np.ndarray, found: Floats, expected: Floats) -> Floats:
    """By year and CWE, the log of how much more often it was given than the model expects."""
    nearness = np.exp(-0.5 * ((np.arange(len(YEARS))[:, None] - era) / 1.5) ** 2)
    return np.log((nearness @ found + 3) / (nearness @ expected + 3))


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
