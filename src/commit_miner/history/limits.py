"""How much one commit may hold. A few kilobytes of trees can stand for billions of files."""

from commit_miner.history.git import GitError

MOST_FILES = 200_000
MOST_BYTES = 512 << 20
GIT_MEMORY = 1 << 30


class TooLarge(GitError):
    """Reading stopped at a limit."""


def check_size(files: int = 0, size: int = 0) -> None:
    if files > MOST_FILES:
        raise TooLarge(f"it is over the limit of {MOST_FILES:,} files", "Read it by hand.")
    if size > MOST_BYTES:
        raise TooLarge(f"it is over the limit of {MOST_BYTES >> 20} MB", "Read it by hand.")
