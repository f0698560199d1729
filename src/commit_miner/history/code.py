"""What counts as a commit's code when it is compared with another commit, or with a file."""

import re

from commit_miner.history.records import Commit, FileChange
from commit_miner.history.roles import Role

SPACE = b" \t\r\f"
"""Lines are compared without these."""

_INDENTED = (".py", ".pyi", ".pyx", ".yml", ".yaml", ".hs", ".coffee", ".nim", ".mk", "Makefile")
_SUPPORT = re.compile(
    r"(?:[^/]+/){0,2}(?:playgrounds?|examples|demos|fixtures|benchmarks?|regress|\.github)/"
)
_NOTES = re.compile(r"(?:^|/)(?:change(?:s|log)|history|news|release.?notes)(?:\.txt)?$", re.I)


def main_files(commit: Commit) -> list[FileChange]:
    """Its source files, or all if it has none: a backport may well leave out tests and examples."""
    files = [file for file in commit.files if not _NOTES.search(file.path)]
    source = [file for file in files if file.role is Role.SOURCE]
    return (
        [file for file in source if not _SUPPORT.match(file.path)]
        or source
        or [file for file in files if file.role in (Role.VENDORED, Role.GENERATED)]
        or list(commit.files)
    )


def has_code(commit: Commit) -> bool:
    """Whether it may change more than documentation and release notes."""
    return bool(commit.problem) or any(
        f.role is not Role.DOCS and not _NOTES.search(f.path) for f in commit.files
    )


def is_indented(path: str) -> bool:
    """Whether indentation has meaning in this kind of file."""
    return path.endswith(_INDENTED)
