"""Reading a list of commits as Git, people and our own reports write one."""

import os
import re
from itertools import takewhile

from commit_miner.errors import MinerError
from commit_miner.tables import SHA_COLUMN, NoHeader, parse_list, parse_table, read_text

# What a log puts before a commit: the lines of a graph, the signs of `git cherry`, or a word.
_LEAD_IN = re.compile(r"^[\s*|/\\+<>=-]*(?:(?:commit|pick)\s+)?")
_OWN_JSON = re.compile(r'^\{"sha": ?"([0-9a-f]+)"', re.MULTILINE)
_LOG_HEADER = re.compile(r"^[*| ]*commit ([0-9a-f]{40,64})\b.*\n[| \\/]*(?:Merge|Author):", re.M)
_LINK = re.compile(r"(?:\[[^\]]*\]\()?https?://\S+/commits?/([0-9a-f]{7,64})\S*", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\s,;]+")
_SHA = re.compile(r"(?=.*\d|.{12})[0-9a-f]{7,64}", re.IGNORECASE)  # "defaced" is a word.


def read_commit_list(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """The first word of each line and any shas that follow it, or a table's column of shas."""
    text = read_text(path)
    if not (names := _OWN_JSON.findall(text) or _LOG_HEADER.findall(text)):
        try:
            rows = parse_table(text, path, {"sha": SHA_COLUMN}, required=["sha"])
            lines = [row.cells["sha"] for row in rows]
        except NoHeader:
            lines = parse_list(text)
        names = [name for line in lines for name in _names_in(line)]
    if not names:
        raise MinerError(f"{path} lists no commits", "Give one sha or ref a line.")
    return tuple(names)


def _names_in(line: str) -> list[str]:
    line = _LINK.sub(r"\1", _LEAD_IN.sub("", line))
    words = [word.strip("`'\"[]():") for word in _SEPARATOR.split(line) if word not in ("and", "&")]
    first, *rest = [*filter(None, words), ""]
    return [first, *takewhile(_SHA.fullmatch, rest)] if first else []
