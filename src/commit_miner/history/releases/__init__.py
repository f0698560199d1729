"""Which tags are releases, of which package, in what order, and the version each stands for."""

from commit_miner.history.releases.model import Releases
from commit_miner.history.releases.tags import Release, Tag, read_tags
from commit_miner.history.releases.versions import (
    Version,
    parse_version,
    pseudo_commit,
    upstream_version,
)

__all__ = [
    "Release",
    "Releases",
    "Tag",
    "Version",
    "parse_version",
    "pseudo_commit",
    "read_tags",
    "upstream_version",
]
