"""Git history as typed records: sources, commit selection, streamed diffs and file roles."""

from commit_miner.history.commits import read_commits, read_headers
from commit_miner.history.git import GitError
from commit_miner.history.path_rules import PathRules
from commit_miner.history.records import Commit, FileChange, Hunk, Line
from commit_miner.history.repository import Repository
from commit_miner.history.roles import Role, role_of
from commit_miner.history.selection import Selection, select
from commit_miner.history.sources import Source

__all__ = [
    "Commit",
    "FileChange",
    "GitError",
    "Hunk",
    "Line",
    "PathRules",
    "Repository",
    "Role",
    "Selection",
    "Source",
    "read_commits",
    "read_headers",
    "role_of",
    "select",
]
