"""Twins: one change, committed on several lines of history.

Messages and authorship propose pairs, and their diffs decide.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from typing import NamedTuple

from commit_miner.advisories.changelog import named_by
from commit_miner.history import Repository, citations, git, read_commits
from commit_miner.history.fingerprints import fingerprint, title_of
from commit_miner.history.records import headline_of

WINDOW = 180 * 86_400
"""How far apart in time twins are looked for."""

_NEIGHBOURS = 6
_SAME_LINES = 0.6
_SAME_LINES_IF_CITED = 0.4
_FUNCTION = re.compile(rb"(?m)^@@ [^@]* @@ (.+)")


class _Header(NamedTuple):
    time: int
    sha: str
    line: int
    """Its first-parent line. Two commits of one line are never twins."""


class _Content(NamedTuple):
    lines: frozenset[int]
    context: Set[int]
    functions: Set[bytes]
    advisories: tuple[str, ...]


class Twins(NamedTuple):
    shas: list[str]
    """Oldest first."""
    advisories: tuple[str, ...]
    """The ids that any of them names."""


def find_twins(
    repository: Repository, shas: Collection[str], tips: Sequence[str], since: int
) -> list[Twins]:
    """The groups that hold one of `shas`, among the commits of `tips` made after `since`."""
    lines = _lines_of_history(repository, tips, since)
    if len(set(lines.values())) < 2:
        return []
    pairs = {
        pair: is_cited
        for pair, is_cited in _proposals(repository, lines)
        if pair[0] in shas or pair[1] in shas
    }
    involved = {sha for pair in pairs for sha in pair}
    contents = _contents(repository, [sha for sha in lines if sha in involved])
    scored = [
        (_likeness(contents.get(one), contents.get(other), is_cited), one, other)
        for (one, other), is_cited in pairs.items()
    ]
    groups = {sha: [sha] for sha in involved}
    for likeness, one, other in sorted(scored, reverse=True):
        joined = groups[one] + groups[other]
        if likeness and len({lines[sha] for sha in joined}) == len(joined):
            groups.update(dict.fromkeys(joined, joined))
    age = {sha: place for place, sha in enumerate(lines)}
    return [
        Twins(
            sorted(group, key=age.__getitem__, reverse=True),
            tuple(id_ for sha in group for id_ in contents[sha].advisories),
        )
        for sha, group in groups.items()
        if group[1:] and sha == group[0]
    ]


def _lines_of_history(repository: Repository, tips: Sequence[str], since: int) -> dict[str, int]:
    """The first-parent line of each commit that is no merge, newest first."""
    listing = repository.stream(
        *("rev-list", "--parents", f"--max-age={max(since, 0)}", "--ignore-missing", "--stdin"),
        stdin=git.lines(tips),
    )
    lines, heirs = dict[str, int](), dict[bytes, int]()
    for number, (sha, *parents) in enumerate(map(bytes.split, git.split(listing, b"\n"))):
        line = heirs.pop(sha, number)
        if parents:  # Where lines part, the one that was seen first goes on.
            heirs[parents[0]] = min(line, heirs.get(parents[0], line))
        if len(parents) < 2:
            lines[sha.decode()] = line
    return lines


def _proposals(
    repository: Repository, lines: dict[str, int]
) -> Iterator[tuple[tuple[str, str], bool]]:
    """Pairs that share a title, an author's time or a cited sha, and whether it was the last."""
    alike, cited = defaultdict[int, list[_Header]](list), defaultdict[str, list[_Header]](list)
    command = ("log", "--no-walk=unsorted", "--stdin", "-z", "--format=%H %ct %at %an%n%B")
    headers = list[_Header]()
    for entry in git.split(repository.stream(*command, stdin=git.lines(lines)), b"\0"):
        about, _, message = entry.decode(errors="replace").partition("\n")
        sha, time, authored = about.split(" ", 2)
        headers.append(header := _Header(int(time or 0), sha, lines[sha]))
        alike[hash(title_of(headline_of(message)))].append(header)
        alike[hash(authored)].append(header)
        lowered = message.lower()
        if "pick" in lowered or "port" in lowered or "upstream" in lowered:
            for original in citations.cited(citations.PICKED, message):
                cited[original[:7]].append(header)
    for header in headers:
        if header.sha[:7] in cited:
            cited[header.sha[:7]].append(header)
    for groups, is_cited in ((alike.values(), False), (cited.values(), True)):
        for group in (sorted(group) for group in groups if group[1:]):
            for at, later in enumerate(group):
                for earlier in group[max(0, at - _NEIGHBOURS) : at]:
                    is_near = is_cited or later.time - earlier.time <= WINDOW
                    if is_near and earlier.line != later.line:
                        yield (earlier.sha, later.sha), is_cited


def _contents(repository: Repository, shas: Sequence[str]) -> dict[str, _Content]:
    contents = {}
    for commit in read_commits(repository, shas):
        if (mark := fingerprint(commit, 0)).lines:
            context, functions = set(map(hash, mark.context())), set(_FUNCTION.findall(mark.code))
            contents[commit.sha] = _Content(mark.lines, context, functions, named_by(commit))
    return contents


def _likeness(one: _Content | None, other: _Content | None, is_cited: bool) -> float:
    """Zero unless they are twins. The same lines added in other surroundings are another change."""
    if not one or not other:
        return 0
    lines, context = _overlap(one.lines, other.lines), _overlap(one.context, other.context)
    if is_cited:
        return 2 + lines if lines >= _SAME_LINES_IF_CITED else 0
    is_same_place = context >= 0.5 or (context > 0 and one.functions & other.functions)
    return lines + context if lines >= _SAME_LINES and is_same_place else 0


def _overlap(one: Set[int], other: Set[int]) -> float:
    return len(one & other) / len(one | other) if one or other else 1
