"""One review from the two that a cascade has of a commit."""

import math
from dataclasses import replace
from typing import NamedTuple

from commit_miner.review.records import NOT_CONFIRMED, Review
from commit_miner.review.taxonomy import SECURITY_IDS

SURE = 0.8
"""From this first score a commit stays flagged, since its text could have swayed the second."""
_STILL_FLAGGED = 0.65
_OVERRULED = "The second reader doubts it, but the local engine is sure, so it stays flagged."


class Blend(NamedTuple):
    """Logistic regression on the log odds of both security scores. By default the second stands."""

    first: float = 0.0
    second: float = 1.0
    bias: float = 0.0

    def of(self, first: float, second: float) -> float:
        if self == Blend():
            return second
        odds = self.first * log_odds(first) + self.second * log_odds(second) + self.bias
        return 1 / (1 + math.exp(-odds))


def log_odds(chance: float) -> float:
    bounded = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def combine(first: Review, second: Review, blend: Blend) -> Review:
    """The second review with the blended score, and the first's for what it did not judge."""
    if not (first.scorer and second.scorer) or first.security is None or second.security is None:
        return unconfirmed(first, *second.warnings)
    score, lead, warnings = blend.of(first.security, second.security), second, second.warnings
    to_read = sum(file.added + file.removed for file in second.files if not file.left_out)
    if second.coverage.lines_read < to_read and max(score, second.security) < first.security:
        score, lead = first.security, first  # The fix may be in the part that was not read.
    elif first.security >= SURE and score < _STILL_FLAGGED:
        score, lead, warnings = _STILL_FLAGGED, first, (*warnings, _OVERRULED)
    # Weaknesses come from the review that decides, and move with the score.
    factor = score / lead.security if lead.security else 1
    probabilities = {
        id_: min(1, p * factor) if id_ in SECURITY_IDS else p
        for review in (first, second)
        for id_, p in review.probabilities.items()
        if review is lead or id_ not in SECURITY_IDS
    }
    if "bug_fix" not in second.probabilities:  # Every security fix repairs a defect.
        probabilities["bug_fix"] = max(probabilities.get("bug_fix", 0), score)
    cutoffs = {**first.scorer.cutoffs, **second.scorer.cutoffs}
    sure = second.scorer.sure
    if lead is first:
        sure = first.scorer.sure
        cutoffs |= {k: cut for k, cut in first.scorer.cutoffs.items() if k in SECURITY_IDS}
    return replace(
        second,
        scorer=replace(second.scorer, cutoffs=cutoffs, sure=sure),
        probabilities=probabilities | {"security_fix": score},
        cwe_ranking=tuple(dict.fromkeys((*second.cwe_ranking, *first.cwe_ranking)))[:5],
        warnings=warnings,
        reasons=first.reasons,
    )


def unconfirmed(first: Review, *causes: str) -> Review:
    """`partial`, so that a gate does not pass and `resume` tries again."""
    warning = " ".join([NOT_CONFIRMED, *(c for c in causes if c not in first.warnings)])
    return replace(first, status="partial", warnings=(*first.warnings, warning))
