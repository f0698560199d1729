"""Reading a list of repositories as people type one."""

import os
import re
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.tables import read_list

_HEADING = re.compile(r".*:|repos?|repositor(y|ies)|urls?|paths?|sources?|[-=]{3,}", re.I)
_WRAPPED = re.compile(r"\[[^\]]*\]\((\S+)\).*|git clone (\S+)")
_BARE_FORGE = re.compile(r"(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/", re.I)
_GITHUB_PAGE = re.compile(r"https?://(?:www\.)?github\.com/([^/]+/[^/?#]+).*", re.I)


def read_sources(path: str | os.PathLike[str]) -> list[str]:
    """Paths and URLs. A relative path is taken from the list's folder, else the working one."""
    entries = (entry for entry in read_list(path) if not _HEADING.fullmatch(entry))
    if sources := [_source(entry, Path(path).parent) for entry in entries]:
        return sources
    raise MinerError(f"{path} lists no repositories", "Give one path or URL a line.")


def name_of(entry: str) -> str:
    """What an entry is called, without credentials, even if it names no repository."""
    try:
        return Source.parse(entry).name
    except MinerError:
        return re.sub(r"[^/]*@", "", entry)


def _source(entry: str, folder: Path) -> str:
    if wrapped := _WRAPPED.fullmatch(entry):
        entry = wrapped[1] or wrapped[2]
    # Unlike their `Path` twins, these do not raise on an odd name.
    for base in (folder, Path()):
        if os.path.isdir(directory := base / os.path.expanduser(entry)):  # noqa: PTH111, PTH112
            return str(directory.absolute())
    if _BARE_FORGE.match(entry):
        entry = f"https://{entry}"
    page = _GITHUB_PAGE.fullmatch(entry)
    return f"https://github.com/{page[1]}" if page else entry
