"""The advisories that a project's own changelog names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from commit_miner.advisories.ids import find_ids
from commit_miner.history import Commit, Role

_PATH = re.compile(
    r"""(?:^|/) (?: (?:change(?:s|log)|history|news|release.?notes|whats.?new) (?:[-_][\w.-]+?)?
                    (?:\.(?:md|markdown|rst|txt|adoc|rdoc))?
      | (?:changes|changelogs?(?:\.d)?|news(?:fragments)?|\.changeset|release.?notes|releases)
        /(?:[^/]+/)?[^/]+\.(?:md|rst|txt|adoc|security|bugfix) ) $""",
    re.IGNORECASE | re.VERBOSE,
)
_SIGNS = ("cve", "ghsa", "sec-", "go-2", "osv-", "can-")
_SPHINX_ROLE = re.compile(r":(cve|ghsa):`(?:\1-)?", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:[#=]+ *)?\[?(?:[a-z][\w.-]* ){0,3}\[?v?(\d+(?:\.\d+)+(?:[-.]?[a-z]+\.?\d*)?)\b", re.I
)
_BULLET = re.compile(r"\s*(?:[-*+o•]|\d+\.|#\d+)\s")
_LONGEST_HEADING = 160


class Note(NamedTuple):
    """An entry that names an advisory."""

    ids: list[str]
    text: str
    version: str | None
    """That of the heading above it."""


@lru_cache(maxsize=1 << 15)
def is_changelog(path: str) -> bool:
    return bool(_PATH.search(path))


def ids_in(text: str) -> list[str]:
    """Like `find_ids`, but quick where there are none, and Sphinx's roles count."""
    lowered = text.lower()
    if not any(sign in lowered for sign in _SIGNS):
        return []
    return find_ids(_SPHINX_ROLE.sub(r" \1-", text))


def named_by(commit: Commit) -> tuple[str, ...]:
    """The ids in its message, and in the entry that it adds to a changelog beside its code."""
    ids, entries = ids_in(commit.message), added_entries(commit)
    if entries and (added := ids_in(entries)) and has_code(commit):
        # A commit that adds several such entries is a release, not the fix for them all.
        ids += added if len(list(notes_in(entries))) == 1 else []
    return tuple(dict.fromkeys(ids))


def added_entries(commit: Commit) -> str:
    files = (file for file in commit.files if is_changelog(file.path))
    lines = (line for file in files for line in re.findall(rb"(?m)^\+(.*)", file.patch))
    return b"\n".join(lines).decode(errors="replace")


def has_code(commit: Commit) -> bool:
    return any(file.role is Role.SOURCE and not is_changelog(file.path) for file in commit.files)


def notes_in(changelog: str) -> Iterator[Note]:
    for version, text in _entries(changelog):
        if ids := ids_in(text):
            yield Note(ids, text, version)


def _entries(changelog: str) -> Iterator[tuple[str | None, str]]:
    """A bullet with its indented lines, or else a paragraph."""
    version, entry, is_after_gap = None, list[str](), True
    for line in changelog.splitlines():
        if not line.strip():
            is_after_gap = True
            continue
        is_bullet = _BULLET.match(line)
        is_continued = entry and _indent(line) > _indent(entry[0]) and _BULLET.match(entry[0])
        may_head = not is_bullet and (is_after_gap or line[0] == "#")
        heading = may_head and len(line) < _LONGEST_HEADING and _HEADING.match(line)
        if not is_continued and (heading or is_bullet or is_after_gap):
            yield version, "\n".join(entry)
            version, entry = heading[1] if heading else version, []
        entry.append(line)
        is_after_gap = False
    yield version, "\n".join(entry)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
