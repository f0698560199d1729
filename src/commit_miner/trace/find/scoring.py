"""From each commit's evidence to the probability that it is the fix."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

import numpy as np

from commit_miner.review.records import Review
from commit_miner.trace.find.outline import Floats
from commit_miner.trace.ranking import WEIGHTS, Evidence

RELATIVE = """message subject subject_share title_cover phrases message_code changed around
functions best_file best_path cover tests around_code function_code new_words added_repair
title_in_diff any_message named_alone""".split()  # noqa: SIM905
"""Evidence that also counts by how it stands against the best, whatever the advisory's length."""

# Links to commits are removed from the training records, so their worth is set and not learnt.
# A linked commit that changes no code is often only the release.
_LINKED_CODE, _LINKED_OTHER = 14.0, 4.0
# These two are chosen on projects that the embedded model was not trained on.
_SECURITY, _CWE = 0.3, 0.5


class Network(NamedTuple):
    """One hidden layer beside a linear term. `python -m training.trace.find` fits it."""

    names: list[str]
    linear: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    none: float
    """The strength of "the fix is none of these"."""

    def strengths(self, table: Floats) -> Floats:
        return table @ self.linear + np.maximum(table @ self.hidden + self.bias, 0) @ self.output


@cache
def fitted() -> Network:
    saved = json.loads((WEIGHTS / "find.json").read_bytes())
    arrays = (np.array(saved[name]) for name in ("linear", "hidden", "bias", "output"))
    linear, hidden, bias, output = arrays
    return Network(saved["names"], linear, hidden, bias, output, saved["none"])


def tabulate(candidates: Sequence[Evidence], names: Sequence[str]) -> Floats:
    return np.array([[row.get(name, 0) for name in names] for row in candidates], float)


def with_relative(table: Floats, names: Sequence[str]) -> Floats:
    """Add columns that set each commit beside the others that the versions point to."""
    inside = table[:, names.index("any_window")] + table[:, names.index("any_guessed_window")]
    has_code = table[:, names.index("has_code")] > 0
    likely = (inside > 0) & has_code
    rivals = table[likely] if likely.any() else table
    columns = [names.index(name) for name in RELATIVE]
    best = np.maximum(rivals[:, columns].max(0), 0.2)
    crowd = np.full((len(table), 1), math.log1p(likely.sum()) / 3)
    return np.hstack([table, np.minimum(table[:, columns] / best, 1.2) ** 2, crowd])


def chances(candidates: Sequence[Evidence], network: Network) -> Floats:
    """What they leave of 1 is the chance that the fix is none of them."""
    table = with_relative(tabulate(candidates, network.names), network.names)
    linked, has_code = tabulate(candidates, ["linked", "has_code"]).T
    strengths = network.strengths(table) + linked * np.where(has_code, _LINKED_CODE, _LINKED_OTHER)
    odds: Floats = np.exp(np.append(strengths, network.none) - max(strengths.max(), network.none))
    return odds[:-1] / float(odds.sum())


def with_reviews(shares: Floats, reviews: Mapping[int, Review], cwes: Set[str]) -> Floats:
    """Let the embedded model share out again what the commits that it reviewed hold together."""
    reviewed, updated = list(reviews), shares.copy()
    odds = shares[reviewed] * np.exp([_support(review, cwes) for review in reviews.values()])
    updated[reviewed] = odds * shares[reviewed].sum() / max(odds.sum(), 1e-300)
    return updated


def _support(review: Review, cwes: Set[str]) -> float:
    chance = min(max(review.security or 0, 0.002), 0.9)
    ranks = [rank for rank, cwe in enumerate(review.cwe_ranking) if cwe in cwes]
    return _SECURITY * math.log(chance / (1 - chance)) + (_CWE / (1 + ranks[0]) if ranks else 0)
