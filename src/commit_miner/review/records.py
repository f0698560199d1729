"""What is known about a commit once an engine has judged it."""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import InitVar, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from commit_miner.advisories.changelog import named_by
from commit_miner.history.records import Commit, Hunk, headline_of
from commit_miner.redact import mask, mask_repeated
from commit_miner.review import labels as rule
from commit_miner.review.taxonomy import CWES

Status = Literal["complete", "partial", "failed", "pending"]
NOT_CONFIRMED = "Not confirmed: it keeps its first score."


@dataclass(frozen=True)
class Scorer:
    """Who gave a review's probabilities, and from what value each category counts."""

    engine: str
    model: str
    cutoffs: Mapping[str, float]
    """Has every category that this scorer can judge, and no other."""
    sure: float = 0
    """A weakness becomes a label only where `security_fix` is at least this."""

    def at(self, threshold: float | None) -> "Scorer":
        """The same scorer with one cutoff for every category."""
        if threshold is None:
            return self
        return replace(self, cutoffs=dict.fromkeys(self.cutoffs, threshold), sure=0)


class Coverage(NamedTuple):
    """How much of the diff the scores rest on."""

    kind: Literal["full", "selected", "metadata", "unavailable"] = "unavailable"
    lines_changed: int = 0
    lines_read: int = 0
    lines_in_final: int = 0


class FileSummary(NamedTuple):
    path: str
    role: str
    change: str
    added: int
    removed: int
    left_out: str | None = None
    """Why the engine did not read its content: its role, its kind of content, or `excluded`."""
    old_path: str | None = None


@dataclass(frozen=True, slots=True)
class Section:
    """A piece of evidence, with credentials masked.

    `text` is unified hunks with their `@@` lines, or plain text when `path` is empty (part of a
    long message) or it has no such line (a condensed lockfile).
    """

    path: str
    text: str
    scores: Mapping[str, float] = field(default_factory=dict)
    """How strongly this piece supports `security_fix`, `bug_fix` or `change`, from 0 to 1."""
    in_final: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", mask_repeated(self.path))

    def hunks(self) -> Iterator[Hunk]:
        return Hunk.split(self.text.encode())


@dataclass(frozen=True)
class Verdict:
    """A person's lasting call on whether a commit is a security fix."""

    sha: str
    decision: Literal["confirm", "reject"]
    by: str
    at: str
    """ISO 8601, in UTC."""
    cwe: str | None = None
    note: str = ""
    repo: str = ""


@dataclass(frozen=True)
class Review:
    """One commit's result. A category that was not judged is absent from `probabilities`."""

    sha: str
    status: Status = "pending"
    message: str = ""
    author: str = ""
    timestamp: int | None = None
    parents: tuple[str, ...] = ()
    is_clean_merge: bool = False
    scorer: Scorer | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)
    cwe_ranking: tuple[str, ...] = ()
    """The five likeliest CWEs, such as `CWE-79`, supposing that it were a security fix."""
    coverage: Coverage = field(default_factory=Coverage)
    files: tuple[FileSummary, ...] = ()
    warnings: tuple[str, ...] = ()
    """Why it is failed or partial, and anything else that a reader must know."""
    reasons: tuple[str, ...] = ()
    """Words of the message that drove the security score."""
    explanation: str | None = None
    """A language model's reason for the security score."""
    evidence: Collection[Section] = field(default=(), repr=False, compare=False)
    """Set by an engine for the store. A saved scan gives it through `SavedScan.evidence`."""
    source: str = ""
    """The repository's path or URL. This field and those below are filled in by the store."""
    also_in: tuple[str, ...] = ()
    """Other repositories of a fleet that hold the same commit."""
    verdict: Verdict | None = None
    """Its own, or else a twin's: the verdict's `sha` says which."""
    reverts: str | None = None
    reverted_by: str | None = None
    relanded_by: str | None = None
    """Set only while the reverted change is in force again."""
    released_in: str | None = None
    """The tag of the first release that has this change."""
    advisories: tuple[str, ...] = ()
    """The ids of the advisories that are known to describe it."""
    twin_of: str | None = None
    """Another commit that made the same change, and shipped no later."""
    twins: tuple[str, ...] = ()
    """In a ranked list, the copies of this change that its row stands for."""
    labels: tuple[str, ...] = field(init=False)
    """Category ids at or above their cutoff. A clean merge has none: its branch has them."""
    type: str = field(init=False)
    saved_as: InitVar[tuple[tuple[str, ...], str] | None] = None
    """The labels and Type that it was saved with. Without them, both follow from the scores."""

    def __post_init__(self, saved_as: tuple[tuple[str, ...], str] | None) -> None:
        labels, type_ = saved_as or self._labelled()
        object.__setattr__(self, "labels", labels)
        object.__setattr__(self, "type", type_)

    @classmethod
    def of(cls, commit: Commit, **outcome: Any) -> "Review":
        """A review of `commit`: complete, or partial if it had a problem, unless told otherwise."""
        status = "failed" if commit.is_missing else "partial" if commit.problem else "complete"
        warnings = (*filter(None, [commit.problem]), *outcome.pop("warnings", ()))
        return cls(
            commit.sha,
            outcome.pop("status", status),
            mask(commit.message),
            mask_repeated(commit.author),
            commit.timestamp,
            commit.parents,
            commit.is_clean_merge,
            warnings=tuple(map(mask, warnings)),
            advisories=outcome.pop("advisories", None) or named_by(commit),
            **outcome,
        )

    def at(self, threshold: float | None) -> "Review":
        """The same scores, labelled at another threshold."""
        if threshold is None or self.scorer is None:
            return self
        return replace(self, scorer=self.scorer.at(threshold))

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def headline(self) -> str:
        """The line that says what it is: the subject, unless that is "Merge commit from fork"."""
        return "Awaiting review" if self.status == "pending" else headline_of(self.message)

    @property
    def date(self) -> str:
        """The committer's date in UTC, as `YYYY-MM-DD`; empty if it was not read."""
        if self.timestamp is None:
            return ""
        return time.strftime("%Y-%m-%d", time.gmtime(self.timestamp))

    @property
    def decision(self) -> str | None:
        """The standing verdict's `confirm` or `reject`, if there is one."""
        return self.verdict.decision if self.verdict else None

    @property
    def is_reviewed(self) -> bool:
        return self.status in ("complete", "partial")

    @property
    def is_unconfirmed(self) -> bool:
        """Whether a cascade's second stage owed this commit an answer and gave none."""
        return any(warning.startswith(NOT_CONFIRMED) for warning in self.warnings)

    @property
    def security(self) -> float | None:
        """The chance that it fixes a vulnerability; None if it was not judged."""
        return self.probabilities.get("security_fix")

    @property
    def cwes(self) -> tuple[str, ...]:
        """The CWEs of a `Security fix`, in the taxonomy's order."""
        if self.type != rule.SECURITY_FIX:
            return ()
        return tuple(cwe.cwe for cwe in CWES if cwe.cwe and cwe.id in self.labels)

    def _labelled(self) -> tuple[tuple[str, ...], str]:
        if not self.is_reviewed:
            return (), rule.FAILED if self.status == "failed" else rule.NOT_ANALYZED
        if self.is_clean_merge:
            return (), rule.MERGE
        scorer = self.scorer
        labels = rule.labels_of(self.probabilities, scorer.cutoffs, scorer.sure) if scorer else ()
        has_code = self.coverage.lines_read > 0
        return labels, rule.type_of(labels, self.probabilities, has_code=has_code)


class Shipping(NamedTuple):
    """The fields of a review that come from the history around its commit."""

    released_in: str | None = None
    advisories: tuple[str, ...] = ()
    twin_of: str | None = None


class Entry(NamedTuple):
    """A commit's place in a scan, and as much of its review as filters and totals need."""

    position: int
    sha: str
    source: str
    type: str
    labels: tuple[str, ...]
    security: float | None
    verdict: Verdict | None
    advisories: tuple[str, ...]
    twin_of: str | None

    @property
    def decision(self) -> str | None:
        return self.verdict.decision if self.verdict else None
