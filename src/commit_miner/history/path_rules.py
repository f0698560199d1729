"""Which files the user lets an engine read."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from commit_miner.errors import MinerError
from commit_miner.history.records import FileChange
from commit_miner.history.roles import Role

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class PathRules:
    """A user's `--include` and `--exclude` patterns, in gitignore syntax."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for patterns in filter(None, (self.include, self.exclude)):
            _spec(patterns)

    def allows(self, file: FileChange, *, by_default: bool = True) -> bool:
        """Whether an engine reads this file. Exclusion wins, and nothing lets a secret in.

        A rename's diff shows the old file too, so excluding either path excludes it.
        """
        paths = filter(None, (file.path, file.old_path))
        if file.role is Role.SECRET or any(_matches(self.exclude, path) for path in paths):
            return False
        return by_default or _matches(self.include, file.path)


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(patterns) and _spec(patterns).match_file(path)


@lru_cache
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except ValueError as error:
        raise MinerError(str(error), "Path patterns use gitignore syntax.") from None
