"""Choosing which commits to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePath

from commit_miner.errors import MinerError
from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.releases.revisions import replace_versions
from commit_miner.history.repository import Repository

DEFAULT_LIMIT = 250
_EPOCH = date(1970, 1, 1)
_DAY = 86_400


@dataclass(frozen=True)
class Selection:
    """Which commits to read: by default the newest 250 of HEAD. Dates are UTC and inclusive."""

    limit: int | None = None
    commits: tuple[str, ...] | None = None
    range: str | None = None
    all: bool = False
    since: date | None = None
    until: date | None = None
    first_parent: bool = False
    paths: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise MinerError(f"--since {self.since} is after --until {self.until}", "Swap them.")
        if self.limit is not None and self.limit < 1:
            raise MinerError(f"A limit of {self.limit} selects nothing", "Give 1 or more.")
        for path in self.paths:
            if not path or PurePath(path).anchor or ".." in PurePath(path).parts:
                raise MinerError(
                    f"{path!r} is not a path inside the repository", "Give it from the root."
                )
        walks = (self.limit, self.range, self.all, self.since, self.until, self.first_parent)
        if self.commits is not None and any((*walks, self.paths)):
            raise MinerError(
                "Named commits cannot be combined with a count, range, date or path",
                "Use one way of choosing commits.",
            )

    @property
    def count(self) -> int | None:
        """The most commits to take, or None for no limit."""
        is_bounded = self.all or self.range or self.since or self.until or self.commits is not None
        return self.limit or (None if is_bounded else DEFAULT_LIMIT)

    @property
    def whole_merges(self) -> bool:
        """Whether a merge stands for its branch, whose commits are then not selected with it."""
        return self.first_parent or self.commits is not None

    def __str__(self) -> str:
        if self.commits is not None:
            return self.commits[0] if len(self.commits) == 1 else "listed commits"
        parts = [
            f"newest {self.count:,} of" if self.count else "",
            self.range or "HEAD",
            f"since {self.since}" if self.since else "",
            f"until {self.until}" if self.until else "",
            "(first parent)" if self.first_parent else "",
            f"touching {', '.join(self.paths)}" if self.paths else "",
        ]
        return " ".join(filter(None, parts))


def select(repository: Repository, selection: Selection, after: Sequence[str] = ()) -> list[str]:
    """Full shas, children before parents, leaving out `after` and all their ancestors."""
    if selection.commits is not None:
        return _named(repository, selection.commits)
    revisions = revisions_of(repository, selection.range)
    by_date = selection.since or selection.until
    options = [
        *(["--first-parent"] if selection.first_parent else []),
        *(["--full-history", "--simplify-merges"] if selection.paths else []),
        *([f"--max-count={selection.count}"] if selection.count and not by_date else []),
    ]
    listing = repository.stream(
        *("rev-list", "--topo-order", "--timestamp", *options, "--ignore-missing", "--stdin"),
        *("--", *selection.paths),
        stdin=git.lines([*revisions, *(f"^{sha}" for sha in after)]),
    )
    # Git's own --since stops at the first old commit, so a skewed clock would hide newer ones.
    first = (selection.since - _EPOCH).days * _DAY if selection.since else 0
    last = ((selection.until - _EPOCH).days + 1) * _DAY if selection.until else float("inf")
    rows = map(bytes.split, git.split(listing, b"\n"))
    try:
        return [sha.decode() for time, sha in rows if first <= int(time) < last][: selection.count]
    except GitError as error:
        raise git.GitFailed(
            f"Git could not list the commits: {error}",
            "Paths are relative to the repository's root; `git fsck` finds damage.",
        ) from None


def _named(repository: Repository, names: Sequence[str]) -> list[str]:
    shas = repository.find_commits([replace_versions(repository, name) for name in names])
    if unknown := [name for name, sha in zip(names, shas, strict=True) if not sha]:
        repository.resolve("HEAD")
        more = f" and {len(unknown) - 3:,} more" if len(unknown) > 3 else ""
        raise repository.unknown_revision(", ".join(unknown[:3]) + more)
    return list(dict.fromkeys(filter(None, shas)))


def revisions_of(repository: Repository, text: str | None) -> list[str]:
    """Turn `v1.0..v1.1` or `main ^stable` into object ids, with `^` on the excluded ones."""
    if text is None:
        return [repository.resolve("HEAD")]
    words = replace_versions(repository, text).split()
    if not words or any(word.startswith(("-", ":", "^:")) for word in words):
        raise repository.unknown_revision(repr(text))
    try:
        revisions = repository.look_up("rev-parse", "--revs-only", *words, "--").split()
    except GitError:
        raise repository.unknown_revision(text) from None
    if not all(repository.find_commits([revision.lstrip("^") for revision in revisions])):
        raise repository.unknown_revision(text)
    return revisions
