"""Reading a list of repositories as people type one."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.history.sources import without_credentials
from commit_miner.tables import parse_list, read_text

_TITLE = re.compile(r".*:|[-=]{3,}")
_COLUMN = re.compile(r"(repos?|repositor(y|ies)|urls?|paths?|sources?)([\s,;]+\w+)?", re.I)
_WRAPPED = re.compile(r"\[[^\]]*\]\((\S+)\).*|git clone (\S+)")
_BARE_FORGE = re.compile(r"(www\.)?(github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/", re.I)
_GITHUB_PAGE = re.compile(r"https?://(?:www\.)?github\.com/([^/]+/[^/?#]+).*", re.I)
_VERSION = r"[^\s/:@,;]*?\d(?:[._]\d[\w.+-]*(?<!\.x))|v\d+"
_WITH_REVISIONS = re.compile(rf"(.+?)(?:[\s,;]+|@)([^\s:@,;]*\.\.[^\s:@,;]*|{_VERSION})")


class Listed(NamedTuple):
    """A repository as it was typed, credentials included."""

    text: str
    revisions: str | None = None
    """The commits to take, as `--range` gives them."""

    @property
    def name(self) -> str:
        """Safe to store and show, even if it names no repository."""
        try:
            return Source.parse(self.text).name
        except MinerError:
            return without_credentials(self.text)


def read_sources(path: str | os.PathLike[str]) -> list[Listed]:
    """A relative path is taken from the list's folder, else the working one."""
    folder = Path(path).parent
    lines = [
        line
        for line in parse_list(read_text(path))
        if _directory(line, folder) or not _TITLE.fullmatch(line)
    ]
    if lines and _COLUMN.fullmatch(lines[0]) and not Path(_listed(lines[0], folder).text).anchor:
        del lines[0]
    if not lines:
        raise MinerError(f"{path} lists no repositories", "Give one path or URL a line.")
    return parse_sources(lines, folder)


def parse_sources(lines: Iterable[str], folder: Path = Path()) -> list[Listed]:
    """Each line is a path or URL, then perhaps a range, or the version to start after."""
    return [_listed(line, folder) for line in lines]


def _listed(line: str, folder: Path) -> Listed:
    revisions = None
    if not _directory(line, folder) and (both := _WITH_REVISIONS.fullmatch(line)):
        line, revisions = both[1], both[2] if ".." in both[2] else f"{both[2]}..HEAD"
    if wrapped := _WRAPPED.fullmatch(line):
        line = wrapped[1] or wrapped[2]
    if directory := _directory(line, folder):
        return Listed(directory, revisions)
    if _BARE_FORGE.match(line):
        line = f"https://{line}"
    page = _GITHUB_PAGE.fullmatch(line)
    return Listed(f"https://github.com/{page[1]}" if page else line, revisions)


def _directory(text: str, folder: Path) -> str | None:
    # Unlike their `Path` twins, these do not raise on an odd name.
    for base in (folder, Path()):
        if os.path.isdir(directory := base / os.path.expanduser(text)):  # noqa: PTH111, PTH112
            return str(directory.absolute())
    return None
