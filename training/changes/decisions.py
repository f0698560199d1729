"""Choosing offsets, cutoffs and the categories worth judging, on unseen repositories' rows."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from commit_miner.engines.embedded.bags import Arrays
from commit_miner.engines.embedded.changes import KINDS, PURPOSES, softmax
from commit_miner.engines.embedded.features import Floats
from commit_miner.evaluation import metrics
from commit_miner.evaluation.truth import CLASS_OF_TYPE, parse_truth
from commit_miner.review.taxonomy import CATEGORIES
from training.changes.dataset import Dataset

CHANGE_CUTOFF = 0.2
KIND_CUTOFF = 0.5
_CLASSES = np.array([*(CLASS_OF_TYPE.get(CATEGORIES[id_].label, "") for id_ in PURPOSES), ""])
_PER_REPOSITORY, _PER_CLASS = 40, 800
_USEFUL_PRECISION, _USEFUL_HITS = 0.25, 10


class Decisions(NamedTuple):
    offsets: Floats
    bug_cutoff: float

    def probabilities(self, purposes: Floats) -> Floats:
        return softmax(np.log(purposes + 1e-12) + self.offsets)

    def answers(self, purposes: Floats) -> np.ndarray:
        """The place in `PURPOSES` of each row's Type, as `type_of` has it; -1 is unclassified."""
        shifted = self.probabilities(purposes)
        changes = shifted[:, 1:]
        change = np.where(changes.max(axis=1) >= CHANGE_CUTOFF, changes.argmax(axis=1) + 1, -1)
        return np.where(shifted[:, 0] >= self.bug_cutoff, 0, change)


class Judge:
    """Three yardsticks: authors' prefixes, people's labels and model labels."""

    def __init__(self, data: Dataset, purposes: Floats, kinds: Floats) -> None:
        self._data, self._purposes, self._kinds = data, purposes, softmax(kinds)
        sources, self._samples = data.column("source"), data.column("sample")
        self._repos, self._truth = data.column("repo"), data.purposes.argmax(axis=1)
        self._classes = np.array([parse_truth(e.label).change_class or "" for e in data.examples])
        self._prefixed = self._balanced(np.flatnonzero(sources == "prefix"))
        # The other sets hold only fixes, or were picked by keyword.
        self._people = np.flatnonzero(np.isin(sources, ("trautsch", "berger")))

    def choose(self) -> Decisions:
        best = Decisions(np.zeros(len(PURPOSES), np.float32), 0.4)
        rows = np.flatnonzero(self._samples == "random")

        def merit(choice: Decisions) -> float:
            agreement = np.mean(choice.answers(self._purposes[rows]) == self._truth[rows])
            fixes = self._fix_f1(choice, self._people)
            return self._macro_f1(choice, self._prefixed) + fixes + agreement / 2

        for _ in range(2):
            best = max((best._replace(bug_cutoff=c) for c in (0.3, 0.35, 0.4, 0.45)), key=merit)
            for name in sorted(set(_CLASSES) - {"fix", ""}):
                moves = (step * (_CLASSES[:-1] == name) for step in (0, -0.25, 0.25, 0.5))
                shifted = (np.float32(best.offsets + move) for move in moves)
                best = max((best._replace(offsets=offsets) for offsets in shifted), key=merit)
        return best

    def pack(self, choice: Decisions) -> Arrays:
        """A category is judged only if enough of its answers are right."""
        found = self._hits(choice, np.isin(self._samples, ("random", "enriched")))
        cutoffs = {
            id_: KIND_CUTOFF if id_ in KINDS else CHANGE_CUTOFF
            for id_, hits in found.items()
            if hits.correct >= _USEFUL_HITS and hits.precision >= _USEFUL_PRECISION
        } | {"bug_fix": choice.bug_cutoff}
        return {
            "offsets": choice.offsets,
            "judged": np.array(list(cutoffs)),
            "cutoffs": np.array(list(cutoffs.values())),
        }

    def report(self, choice: Decisions) -> Iterator[str]:
        measured = np.flatnonzero(self._samples == "measure")
        answers = choice.answers(self._purposes)
        for name, rows, figure in (
            ("Seven-class macro-F1", self._prefixed, lambda r: self._macro_f1(choice, r)),
            ("Bug fix F1, people-labelled", self._people, lambda r: self._fix_f1(choice, r)),
            ("Bug fix F1, model-labelled", measured, lambda r: self._fix_f1(choice, r)),
            ("Same Type as the model", measured, lambda r: np.mean(answers[r] == self._truth[r])),
        ):
            low, high = metrics.interval(lambda r, f=figure, at=rows: f(at[r]), self._repos[rows])
            yield f"{name}: {figure(rows):.3f} ({low:.2f}-{high:.2f}) on {len(rows)} rows"
        yield "Category: right/answered/labelled on the measuring sample, and on every sample"
        some, every = (
            self._hits(choice, self._samples == "measure"),
            self._hits(choice, self._samples != ""),
        )
        for id_ in some:
            counts = (f"{h.correct}/{h.flagged}/{h.labelled}" for h in (some[id_], every[id_]))
            yield f"  {id_}: {', '.join(counts)}"

    def _hits(self, choice: Decisions, rows: np.ndarray) -> dict[str, metrics.Hits]:
        answers, truth = choice.answers(self._purposes[rows]), self._truth[rows]
        kinds = choice.probabilities(self._purposes[rows])[:, :1] * self._kinds[rows]
        named = self._data.kinds[rows] > 0
        found = {id_: metrics.hits(truth == at, answers == at) for at, id_ in enumerate(PURPOSES)}
        for at, id_ in enumerate(KINDS):
            found[id_] = metrics.hits(named[:, at], kinds[:, at] >= KIND_CUTOFF)
        return found

    def _macro_f1(self, choice: Decisions, rows: np.ndarray) -> float:
        return metrics.macro_f1(self._classes[rows], _CLASSES[choice.answers(self._purposes[rows])])

    def _fix_f1(self, choice: Decisions, rows: np.ndarray) -> float:
        return metrics.hits(self._truth[rows] == 0, choice.answers(self._purposes[rows]) == 0).f1

    def _balanced(self, rows: np.ndarray) -> np.ndarray:
        """As many rows of each class, with no repository giving more than a few."""
        taken, kept = Counter(), []
        for row in np.random.default_rng(0).permutation(rows):
            name = self._classes[row]
            place = self._repos[row], name
            if name and taken[place] < _PER_REPOSITORY and taken[name] < _PER_CLASS:
                taken.update([place, name])
                kept.append(row)
        return np.array(kept)
