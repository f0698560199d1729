"""Versions where Git expects a revision."""

import re
from typing import TYPE_CHECKING

from commit_miner.history.releases.model import Releases
from commit_miner.history.releases.versions import pseudo_commit

if TYPE_CHECKING:
    from commit_miner.history.repository import Repository

_VERSION = re.compile(
    r"(?:^|(?<=\s)|(?<=\.\.)|(?<=^\^)|(?<=\s\^))[vV]?\d(?:[\w+-]|\.(?!\.))*(?=$|[\s~^.])"
)
_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,}")


def replace_versions(repository: "Repository", revisions: str) -> str:
    """Put commit ids for the versions in `8.4.0..8.5.0` or `8.4.0~2`. A ref of that name wins."""
    words = [word for word in _VERSION.findall(revisions) if not _COMMIT_ID.fullmatch(word)]
    refs = repository.find_commits(words) if words else []
    unknown = [word for word, sha in zip(words, refs, strict=True) if not sha]
    if not unknown:
        return revisions
    releases, ids = Releases(repository), {}
    for word in unknown:
        release = releases.find(word, repackaged=True)
        ids[word] = release.sha if release else pseudo_commit(word)
    return _VERSION.sub(lambda match: ids.get(match[0]) or match[0], revisions)
