"""The seam between the scan loop and whatever judges commits."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from commit_miner.history import FileChange, PathRules, Repository
from commit_miner.review.records import FileSummary, Review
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


class Engine(Protocol):
    @property
    def description(self) -> str:
        """One line that names the engine and says where code is sent."""

    @property
    def categories(self) -> frozenset[str]:
        """The category ids that it can judge."""

    @property
    def usage(self) -> Usage:
        """What it has spent so far."""

    @property
    def activity(self) -> str:
        """What it is waiting for just now, if anything."""

    def review(self, job: Job) -> Generator[Sequence[Review], None, None]:
        """Yield reviews as they finish, in any order, one for each sha.

        An empty batch is a sign of life while waiting. Closing the generator stops the work. A
        `MinerError` stops the run, after all finished reviews were yielded: the rest stay pending.
        """


class AnswerCache(Protocol):
    """Paid answers by content. Safe to call from any thread."""

    def get(self, key: bytes) -> Mapping[str, float] | None: ...

    def put(self, key: bytes, answers: Mapping[str, float]) -> None: ...


def summarize(file: FileChange, *, is_read: bool, by_default: bool = True) -> FileSummary:
    """Name a file in a review; `by_default` says whether the engine reads files of its role."""
    left_out: str | None = None
    if file.content != "text":
        left_out = file.content
    elif not is_read:
        left_out = "excluded" if by_default and file.role != "secret" else file.role.value
    return FileSummary(
        file.path, file.role.value, file.change, file.added, file.removed, left_out, file.old_path
    )
