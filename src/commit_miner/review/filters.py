"""Choosing among finished reviews. A filter never changes what is asked or saved."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from commit_miner.errors import MinerError
from commit_miner.review.labels import MERGE, UNREVIEWED_TYPES
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Entry, Review
from commit_miner.review.spellings import parse_cwe
from commit_miner.review.taxonomy import BUG_IDS, CATEGORIES, CHANGE_IDS, SECURITY_IDS

UNCLASSIFIED = "unclassified"
VERDICTS = ("confirm", "reject", "none")

_GROUPS = {
    "security": SECURITY_IDS,
    "security_fix": SECURITY_IDS,
    "bug": BUG_IDS,
    "bug_fix": BUG_IDS,
    "change": CHANGE_IDS,
    "context": frozenset({"insufficient_context"}),
}


@dataclass(frozen=True)
class Filters:
    """Any value within a field may match; every field that is set must.

    Values are taken as people type them: in any case, and several to a string with commas.
    """

    only: Collection[str] = ()
    """`security`, `bug`, `change`, `context`, `unclassified` or category ids."""
    cwes: Collection[str] = ()
    min_probability: float | None = None
    """Labels and Type are worked out again at this threshold."""
    verdicts: Collection[str] = ()
    """`confirm`, `reject` or `none`."""
    unannounced: bool = False
    """Only commits that no advisory is known for: security fixes, unless `only` says otherwise."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "only", tuple(map(_category, _values(self.only))))
        object.__setattr__(self, "cwes", tuple(map(_known_cwe, _values(self.cwes))))
        object.__setattr__(self, "verdicts", tuple(map(_verdict, _values(self.verdicts))))
        if self.min_probability is not None and not 0 <= self.min_probability <= 1:
            raise MinerError(f"{self.min_probability} is not a probability", "Give 0 to 1.")

    def __bool__(self) -> bool:
        is_set = self.only or self.cwes or self.verdicts or self.unannounced
        return bool(is_set) or self.min_probability is not None

    def __str__(self) -> str:
        """The flags that give these filters."""
        flags = {"--only": self.only, "--cwe": self.cwes, "--verdict": self.verdicts}
        parts = [f"{flag} {','.join(values)}" for flag, values in flags.items() if values]
        if self.min_probability is not None:
            parts.append(f"--min-probability {self.min_probability:g}")
        return " ".join(parts + ["--unannounced"] * self.unannounced)

    @cached_property
    def needed_labels(self) -> list[frozenset[str]]:
        """Sets of category ids: a matching review has a label from each, or a verdict."""
        only = frozenset() if UNCLASSIFIED in self.only else self._only_ids
        return list(filter(None, (only, self._cwe_ids)))

    def check(self, judged: Collection[str]) -> None:
        """Refuse what the engine cannot judge: an empty result would read as "none found"."""
        for value in (*self.only, *self.cwes):
            if value != UNCLASSIFIED and _ids(value).isdisjoint(judged):
                raise MinerError(
                    f"This engine cannot judge {value}",
                    "`commit-miner categories` shows what each engine judges.",
                )

    def matches(self, review: Review | Entry) -> bool:
        """Whether a review, already labelled at `min_probability`, passes.

        A person's `confirm` counts as the label `security_fix`, and as that of its CWE.
        """
        return not self or self._passes(review, review.labels)

    def trips(self, review: Review | Entry) -> bool:
        """Whether a review fails a `--fail-on` gate. A verdict overrules security scores."""
        if review.verdict is None:
            return self.matches(review)
        if review.verdict.decision == "confirm":
            return self.matches(review) or self.wants_flaw([review.verdict.cwe or ""])
        return self._passes(review, set(review.labels) - SECURITY_IDS)

    def wants_flaw(self, cwes: Iterable[str]) -> bool:
        """Whether `only` and `cwes` keep a flaw that is known without any score."""
        ids = _flaw_ids(cwes)
        return all(not wanted or wanted & ids for wanted in (self._only_ids, self._cwe_ids))

    def _passes(self, review: Review | Entry, labels: Collection[str]) -> bool:
        decision = review.verdict.decision if review.verdict else "none"
        if review.type in UNREVIEWED_TYPES or (self.verdicts and decision not in self.verdicts):
            return False
        known = labels
        if review.verdict and decision == "confirm":
            known = _flaw_ids([review.verdict.cwe or ""]).union(labels)
        if self.cwes and self._cwe_ids.isdisjoint(known):
            return False
        if self.unannounced and (review.advisories or not (self.only or is_flagged(review))):
            return False
        if not self.only:
            return bool(labels or self.cwes or self.verdicts or self.unannounced)
        if not self._only_ids.isdisjoint(known):
            return True
        is_wanted = UNCLASSIFIED in self.only and review.type != MERGE
        return is_wanted and _GROUPS["context"].issuperset(labels)

    @cached_property
    def _only_ids(self) -> frozenset[str]:
        return frozenset().union(*map(_ids, self.only))

    @cached_property
    def _cwe_ids(self) -> frozenset[str]:
        return frozenset().union(*map(_ids, self.cwes))


def _values(values: Iterable[str]) -> list[str]:
    text = values if isinstance(values, str) else ",".join(map(str, values))
    return [value.strip() for value in text.split(",")] if text else []


def _id(value: str) -> str:
    return value.lower().replace("-", "_")


def _flaw_ids(cwes: Iterable[str]) -> set[str]:
    return {"security_fix", *map(_id, cwes)}


def _ids(value: str) -> frozenset[str]:
    return _GROUPS.get(value) or frozenset({_id(value)})


def _category(value: str) -> str:
    id_ = _id(value)
    if id_ != "behavior_change" and (id_ in CATEGORIES or id_ in _GROUPS or id_ == UNCLASSIFIED):
        return id_
    raise MinerError(
        f"Unknown category: {value!r}",
        "Use security, bug, change, context, unclassified or an id from `commit-miner categories`.",
    )


def _known_cwe(value: str) -> str:
    if _id(cwe := parse_cwe(value)) in CATEGORIES:
        return cwe
    raise MinerError(f"{cwe} is not in the taxonomy", "`commit-miner categories` lists the CWEs.")


def _verdict(value: str) -> str:
    if (decision := value.lower().removesuffix("ed")) in VERDICTS:
        return decision
    raise MinerError(f"Unknown verdict: {value!r}", "Use confirm, reject or none.")
