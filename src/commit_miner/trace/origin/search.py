"""Everything that is read from history to find one fix's origin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from commit_miner.history import Commit, Repository, read_headers
from commit_miner.trace.origin.blame import Blame, LineHistory
from commit_miner.trace.origin.lines import OldLine, changed_text, code_files, lines_to_blame
from commit_miner.trace.origin.pickaxe import Change, Pickaxe, files_holding, search_history
from commit_miner.trace.origin.predecessors import squeeze
from commit_miner.trace.words import stems

_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")
_COMPOUND = re.compile(r"\w*(?:[a-z][A-Z]|[A-Za-z\d]_[A-Za-z])\w*")
_SHORTEST_LINE = 11
_FURTHER_PATHS = 4


class Patterns(NamedTuple):
    """What history is searched for, by where it came from."""

    given: list[str]
    subject: list[str]
    """Word roots of the fix's subject."""
    mentioned: list[str]
    """Identifiers in its message."""
    functions: list[str]
    """The names of the functions that it changes."""
    removed: list[str]
    added: list[str]
    """Identifiers in the lines that it removes, and in those that it adds."""
    new_lines: list[str]


@dataclass(frozen=True)
class Search:
    fix: Commit
    lines: list[OldLine]
    """Blamed, nearest to the fix first."""
    patterns: Patterns
    changes: list[Change]
    """To the files that the lines have been in, newest first."""
    commits: dict[str, Commit]
    """Those that `lines` and `changes` name, newest first and without their files."""
    paths: Sequence[str] = ()
    """The paths that the lines have had."""

    def coined_by(self, sha: str) -> list[str]:
        """The patterns that a commit was the first to add, longest first."""
        first = {
            pattern: change.sha
            for change in self.changes
            for pattern, count in change.patterns.items()
            if count.added > count.removed
        }
        return sorted((pattern for pattern in first if first[pattern] == sha), key=len)[::-1]

    @property
    def is_cut_short(self) -> bool:
        """History ended before the lines nearest to the fix were first written."""
        nearest = (line for line in self.lines if line.distance <= self.lines[0].distance)
        return not all(line.history.is_complete for line in nearest)


def search(repository: Repository, fix: Commit, given: Sequence[str] = ()) -> Search:
    """Blame a fix's lines, and search their files' history for its words and for `given` ones.

    `fix` must have been read without context lines.
    """
    lines = lines_to_blame(repository, fix) if fix.parents else []
    patterns = _patterns(fix, lines, given)
    if not fix.parents:
        return Search(fix, lines, patterns, [], {})
    files: defaultdict[str, dict[int, LineHistory]] = defaultdict(dict)
    for line in lines:
        files[line.path][line.number] = line.history
    start, wanted = fix.parents[0], [pattern for group in patterns for pattern in group]
    pickaxe = Pickaxe(wanted)
    blame = Blame(repository, start, pickaxe.add)
    blame.follow(files)
    changes = pickaxe.changes()
    commits = _commits(repository, changes, lines)
    further = files_holding(repository, start, patterns.given)[:_FURTHER_PATHS]
    # What blame has read will do, unless merges hide the real commits or more files are wanted.
    if further or any(len(commit.parents) > 1 for commit in commits.values()):
        paths = list(dict.fromkeys([*files, *further, *blame.paths]))
        changes = search_history(repository, start, wanted, paths)
        commits = _commits(repository, changes, lines)
    return Search(fix, lines, patterns, changes, commits, list(blame.paths))


def _commits(
    repository: Repository, changes: Sequence[Change], lines: Sequence[OldLine]
) -> dict[str, Commit]:
    blamed = (edit.sha for line in lines for edit in line.history.edits)
    shas = dict.fromkeys([*(change.sha for change in changes), *blamed])
    commits = sorted(read_headers(repository, list(shas)), key=lambda c: -(c.timestamp or 0))
    return {commit.sha: commit for commit in commits}


def _patterns(fix: Commit, lines: Sequence[OldLine], given: Sequence[str]) -> Patterns:
    added, removed = (changed_text(code_files(fix), sign) for sign in "+-")
    headings = (re.search(r"\w{4,}(?=\s*\()", x.history.text) for x in lines if x.is_heading)
    old_lines = set(map(squeeze, removed.split("\n")))
    new_lines = (
        line.strip(" \t\r{};,") for line in added.split("\n") if squeeze(line) not in old_lines
    )
    return Patterns(
        [pattern.strip() for pattern in given][:12],
        sorted(word for word in stems(fix.subject) if len(word) > 2)[:12],
        _commonest(_COMPOUND.findall(fix.message), 8),
        _commonest((match[0] for match in headings if match), 6),
        _commonest(_IDENTIFIER.findall(removed), 24),
        _commonest(_IDENTIFIER.findall(added), 36),
        _commonest((line for line in new_lines if len(squeeze(line)) >= _SHORTEST_LINE), 20),
    )


def _commonest(found: Iterable[str], most: int) -> list[str]:
    counts = Counter(found)
    # Of equally common ones, the longer is likelier to mean one thing.
    return sorted(counts, key=lambda text: (-counts[text], -len(text)))[:most]
