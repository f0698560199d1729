"""The seam between the scan loop and whatever judges commits."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from commit_miner.history import Commit, FileChange, PathRules, Repository, read_commits
from commit_miner.redact import mask_repeated
from commit_miner.review.records import Coverage, FileSummary, Review
from commit_miner.review.usage import Usage


@dataclass(frozen=True)
class Job:
    """Commits to judge, and how to read them."""

    repository: Repository
    shas: Sequence[str]
    first_parent: bool = False
    """Diff a merge against its first parent, so that it stands for its branch."""
    rules: PathRules = field(default_factory=PathRules)
    threshold: float | None = None
    """Replaces the engine's own cutoffs."""
    finished: Sequence[str] = ()
    """The scan's other commits, done in earlier runs."""
    in_hand: Mapping[str, Commit] | None = None
    """Every one of the commits by sha, if the caller has read them already."""
    explain: bool = True
    """Whether the caller wants a flagged commit's reasons and evidence."""
    save_usage: Callable[[], None] | None = None
    """Called from another thread before each capped call is sent, to record `Engine.usage`."""

    @classmethod
    def of(cls, repository: Repository, commits: Sequence[Commit], **how: Any) -> "Job":
        """A job that asks Git for no diff a second time."""
        in_hand = {commit.sha: commit for commit in commits}
        return cls(repository, list(in_hand), in_hand=in_hand, **how)

    def read(self) -> Generator[Commit, None, None]:
        if self.in_hand is None:
            yield from read_commits(self.repository, self.shas, first_parent=self.first_parent)
        else:
            yield from map(self.in_hand.__getitem__, self.shas)


@dataclass(frozen=True)
class Forecast:
    """What reviewing a job would take."""

    requests: int = 0
    tokens: int = 0
    usd: float | None = 0.0
    """None when the model's price is unknown."""
    seconds: float = 0.0
    cache_hits: int = 0


class Engine(Protocol):
    """Callers ask what an engine does, and never which one it is."""

    @property
    def description(self) -> str:
        """One line that names the engine and says where code is sent."""

    @property
    def categories(self) -> frozenset[str]:
        """The category ids that it can judge."""

    @property
    def sends_code(self) -> bool:
        """Whether it asks a host. One that does not can run in any process, and repeats itself."""

    @property
    def costs_money(self) -> bool: ...

    @property
    def needs_whole_scan(self) -> bool:
        """Whether a review depends on the other commits, so that a job must name them all."""

    @property
    def usage(self) -> Usage:
        """What it has spent so far."""

    @property
    def activity(self) -> str:
        """What it is waiting for just now, if anything."""

    def check(self) -> None:
        """Raise `MinerError` if it could not review anything, as when a key is missing."""

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        """Yield reviews as they finish, in any order, one for each sha.

        An empty batch is a sign of life while waiting. Closing the generator stops the work. A
        `MinerError` stops the run, after all finished reviews were yielded: the rest stay pending.
        """

    def forecast(self, job: Job) -> Forecast:
        """Sends nothing and needs no key."""

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        """The bodies that `review` would send, except those that depend on an answer."""


class AnswerCache(Protocol):
    """Paid answers by content. Safe to call from any thread."""

    def get(self, key: bytes) -> Mapping[str, Any] | None: ...

    def put(self, key: bytes, answers: Mapping[str, Any]) -> None: ...


def coverage_of(
    commit: Commit, changed: int, read: int, in_final: int, *, is_whole: bool = True
) -> Coverage:
    """Of the `changed` lines, an engine `read` some, and its scores rest on those `in_final`."""
    if not read:
        return Coverage("unavailable" if commit.problem else "metadata", changed)
    return Coverage(
        "full" if is_whole and not commit.problem else "selected", changed, read, in_final
    )


def summarize(file: FileChange, *, is_read: bool, by_default: bool = True) -> FileSummary:
    """Name a file in a review; `by_default` says whether the engine reads files of its role."""
    left_out: str | None = None
    if file.content != "text":
        left_out = file.content
    elif not is_read:
        left_out = "excluded" if by_default and file.role != "secret" else file.role.value
    path, old_path = mask_repeated(file.path), file.old_path and mask_repeated(file.old_path)
    return FileSummary(
        path, file.role.value, file.change, file.added, file.removed, left_out, old_path
    )
