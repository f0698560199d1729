"""Fitting the head that names a fix's CWE."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import compress

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax, softmax

from commit_miner.engines.embedded.bags import Arrays, Vocabulary
from commit_miner.engines.embedded.features import HASH_BITS, Field, Floats
from commit_miner.engines.embedded.weaknesses import are_old
from training import cues
from training.corpus import FOLDS
from training.dataset import Dataset
from training.labelling.table import Label
from training.matrices import narrowed, quantize, rarity, scaled

_FEWEST_EXAMPLES = 10
_FEWEST_USES = 14
_EPOCHS = 4
_RANK = 48
# How much each field's words count, in the order of `Field`.
_FIELD_SCALES = np.array([0.7, 1.2, 0.7, 0.7, 1.2, 0.8, 0.7, 0.6, 0.8, 1, 0.3], np.float32)
_CUES = (1, 2, 0.1, 0.1, 0.4, 0.4, 0.2, 0.2, 0.5, 0.15, 0)


class _KnownCues:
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
    cwes, known, truth, weights = _answers(data)
    labels, folds = [data.labels[index] for index in known], data.folds[known]
    vocabulary, rows = data.features.vocabulary, data.features.rows[known]
    idf, prior = rarity(rows), np.log(weights @ truth + 1)
    hints = _KnownCues(cwes, vocabulary, idf)
    cued = hints.found_in(rows)
    scores = [np.broadcast_to(prior, truth.shape), cued, cued @ hints.kin]
    start = (np.tensordot(_blend(scores, truth, weights), scores, 1) + prior) / 2

    columns = np.flatnonzero(rows.getnnz(axis=0) >= _FEWEST_USES)
    rows, scales = rows[:, columns], (idf * _FIELD_SCALES[vocabulary >> HASH_BITS])[columns]
    examples = truth * weights[:, None].astype(np.float32)
    tables = []
    for learn in (partial(_regress, start=start.astype(np.float32)), _associate):
        tables.append(learn(rows, scales, examples) / 3)
        scores.append(np.zeros(truth.shape))
        for fold in range(FOLDS):
            table = learn(rows, scales, examples * (folds != fold)[:, None])
            scores[-1][folds == fold] = rows[folds == fold] @ table
            tables[-1] += table * 2 / 3 / FOLDS  # One fit alone is noisy.

    # Whole stretches have today's mix of weaknesses, so they count most.
    is_whole = np.array([label.sample == "stretches" for label in labels])
    blend = _blend(scores, truth, weights * (1 + 3 * is_whole))
    shares = softmax(np.tensordot(blend, scores, 1), axis=1)
    is_old = are_old([data.features.timestamps[index] for index in known])
    for fold in range(FOLDS):
        filed_as = _filed_as(cwes, compress(labels, is_old & (folds != fold)))
        shares[is_old & (folds == fold)] @= filed_as

    of_prior, of_cues, of_kin, *of_tables = blend
    embedding, output = _factor(np.tensordot(of_tables, tables, 1), rows)
    cue_output = of_cues * hints.own + of_kin * hints.own @ hints.kin
    cue_columns = np.flatnonzero(hints.table.getnnz(axis=1))
    arrays = {
        "cwes": np.array([cues.number(cwe) for cwe in cwes]),
        "reported_as": np.array([cues.number(cues.COVERED_BY.get(cwe, cwe)) for cwe in cwes]),
        "vocabulary": vocabulary[columns],
        "embedding": embedding,
        "cue_vocabulary": vocabulary[cue_columns],
        "cue_weights": hints.table[cue_columns].toarray().astype(np.float16),
        "output": np.vstack([output, cue_output]).astype(np.float32),
        "biases": (of_prior * prior).astype(np.float32),
        "filed_as": _filed_as(cwes, compress(labels, is_old)),
    }
    return arrays, _report(labels, np.array(cwes)[np.argsort(-shares, axis=1)[:, :3]])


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


def _blend(scores: list[Floats], truth: Floats, weights: np.ndarray) -> np.ndarray:
    """A factor for each kind of score. All CWEs share it, so rare ones gain from the rest."""
    stacked = np.array(scores)

    def loss(factors: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(factors, stacked, 1), axis=1)
        errors = (np.exp(logs) - truth) * weights[:, None]
        return -weights @ (truth * logs).sum(axis=1), np.tensordot(stacked, errors)

    return optimize.minimize(loss, np.zeros(len(scores)), jac=True, method="L-BFGS-B").x


def _filed_as(cwes: list[str], labels: Iterable[Label]) -> Floats:
    """For each CWE of the labelling model, the shares of those that advisories gave instead."""
    counts = 3 * np.eye(len(cwes))
    for label in labels:
        named = np.isin(cwes, label.advisory_cwes.split(";"))
        if label.cwe in cwes and named.any():
            counts[cwes.index(label.cwe)] += named / named.sum()
    return 0.7 * _shares(counts) + 0.3 * np.eye(len(cwes), dtype=np.float32)


def _regress(rows: sparse.csr_matrix, scales: Floats, examples: Floats, start: Floats) -> Floats:
    """Softmax regression from `start` by AdaGrad, with half of the features hidden at each step."""
    chance, rows = np.random.default_rng(0), scaled(rows, scales)
    used = chance.permutation(np.flatnonzero(examples.any(axis=1)))
    batches = [(b, *narrowed(rows[b])) for b in np.array_split(used, len(used) // 400 + 1)]
    table = np.zeros((rows.shape[1], examples.shape[1]), np.float32)
    squares = np.full(len(table), 0.5, np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        batch, columns, values = batches[index]
        values, part, wanted = values.copy(), table[columns], examples[batch]
        values.data *= 2 * (chance.random(values.nnz) > 0.5)
        values.eliminate_zeros()
        given = softmax(values @ part + start[batch], axis=1) * wanted.sum(axis=1, keepdims=True)
        slopes = values.T @ (given - wanted)
        squares[columns] += np.einsum("ij,ij->i", slopes, slopes)
        slopes /= np.sqrt(squares[columns])[:, None]
        table[columns] = part - slopes
    return table * scales[:, None]


def _associate(rows: sparse.csr_matrix, scales: Floats, examples: Floats) -> Floats:
    """How much more often than by chance each feature comes with each CWE, as in naive Bayes."""
    found, totals = rows.sign().T @ examples, examples.sum(axis=0)
    expected = found.sum(axis=1, keepdims=True) * totals / totals.sum()
    return np.maximum(np.log((found + 2) / (expected + 2)), 0) * scales[:, None] ** 2


def _factor(weights: Floats, rows: sparse.csr_matrix) -> tuple[np.ndarray, Floats]:
    """Two thin matrices whose product scores `rows` nearly as `weights` do."""
    directions = np.linalg.svd(rows @ weights, full_matrices=False)[2][:_RANK]
    embedding, steps = quantize(weights @ directions.T)
    return embedding, steps[:, None] * directions
