"""What counts as a commit's code when it is compared with another commit, or with a file."""

import re

from commit_miner.history.records import Commit, FileChange
from commit_miner.history.roles import Role

SPACE = b" \t\r\f"
"""Lines are compared without these."""

_INDENTED = (".py", ".pyi", ".pyx", ".yml", ".yaml", ".hs", ".coffee", ".nim", ".mk", "Makefile")
_NOTES = re.compile(r"(?:^|/)(?:change(?:s|log)|history|news|release.?notes)(?:\.txt)?$", re.I)


def main_files(commit: Commit) -> list[FileChange]:
    """Its source files, or all if it has none: a backport may well leave out tests and notes."""
    for roles in ((Role.SOURCE,), (Role.VENDORED, Role.GENERATED)):
        if files := [f for f in commit.files if f.role in roles and not _NOTES.search(f.path)]:
            return files
    return list(commit.files)


def is_indented(path: str) -> bool:
    """Whether indentation has meaning in this kind of file."""
    return path.endswith(_INDENTED)
