"""The one rule from probabilities to labels and Type."""

from collections.abc import Mapping

from commit_miner.review.taxonomy import BUG_IDS, CHANGES, CWES, SECURITY_IDS

SECURITY_FIX = "Security fix"
SECURITY_REVIEW = "Security review"
BUG_FIX = "Bug fix"
MERGE = "Merge"
METADATA_REVIEW = "Metadata review"
UNCLASSIFIED = "Unclassified"
FAILED = "Failed"
NOT_ANALYZED = "Not analyzed"

SECURITY_TYPES = (SECURITY_FIX, SECURITY_REVIEW)
UNREVIEWED_TYPES = (FAILED, NOT_ANALYZED)
UNLABELLED_TYPES = (MERGE, *UNREVIEWED_TYPES)
"""No score or threshold changes these."""
TYPES = (
    *SECURITY_TYPES,
    BUG_FIX,
    *(change.label for change in CHANGES),
    *(MERGE, METADATA_REVIEW, UNCLASSIFIED, FAILED, NOT_ANALYZED),
)
DECIDING_IDS = {
    **dict.fromkeys(SECURITY_TYPES, "security_fix"),
    BUG_FIX: "bug_fix",
    **{change.label: change.id for change in CHANGES},
}

WEAKNESS_IDS = SECURITY_IDS - {"security_fix"}

_CWE_IDS = frozenset(cwe.id for cwe in CWES)


def labels_of(
    probabilities: Mapping[str, float], cutoffs: Mapping[str, float], sure: float = 0
) -> tuple[str, ...]:
    """The categories that reach their cutoff, likeliest first. See `Scorer` for `sure`."""
    reached = [id_ for id_, p in probabilities.items() if p >= cutoffs[id_]]
    if probabilities.get("security_fix", 0) < sure:
        reached = [id_ for id_ in reached if id_ not in WEAKNESS_IDS]
    reached.sort(key=probabilities.__getitem__, reverse=True)
    # Nearly every fix changes behaviour, so that score is saved but labels nothing.
    return tuple(id_ for id_ in reached if id_ != "behavior_change")


def type_of(labels: tuple[str, ...], probabilities: Mapping[str, float], *, has_code: bool) -> str:
    """The Type of a reviewed commit that is not a clean merge."""
    if "security_fix" in labels and not _CWE_IDS.isdisjoint(labels):
        return SECURITY_FIX
    if not SECURITY_IDS.isdisjoint(labels):
        return SECURITY_REVIEW
    if not BUG_IDS.isdisjoint(labels):
        return BUG_FIX
    # `max` keeps the first of equals, and a tie goes to the later category.
    if changes := [change for change in reversed(CHANGES) if change.id in labels]:
        return max(changes, key=lambda change: probabilities[change.id]).label
    return UNCLASSIFIED if has_code else METADATA_REVIEW
