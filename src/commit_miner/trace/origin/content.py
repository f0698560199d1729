"""Whether one fix is in the files of many commits."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from commit_miner.history import Commit, read_commits
from commit_miner.history.code import is_indented, main_files
from commit_miner.history.presence import Change, Objects, Presence, State, Tree
from commit_miner.history.presence.text import TELLING, WORD
from commit_miner.trace.origin.pickaxe import files_holding
from commit_miner.trace.origin.undoing import undoes

_SAMPLED_EDITS = 6
_MOST_SEARCHES = 6
_PATTERNS = 12
_FILES_PER_SEARCH = 3
_SMALL_COMMIT = 40
_MOST_OF_IT = 0.6


class Reading(NamedTuple):
    state: State
    flawed: float
    fixed: float
    """The shares of the fix whose old code, and whose new code, was found."""


class ContentCheck:
    """Reads a fix's largest edits, and only at the paths where its code has been seen.

    Searching each of hundreds of releases for every edit of a large fix would take minutes.
    `earlier_paths` are read in commits that lack one of the fix's own.
    """

    def __init__(self, objects: Objects, commit: Commit, earlier_paths: Iterable[str]) -> None:
        self._objects = objects
        self._change = Change(commit, objects)
        edits = self._change.edits
        self._sample = sorted(edits, key=lambda e: -len(e.essential))[:_SAMPLED_EDITS]
        files = [edit.file for edit in edits] or commit.files
        self._own = dict.fromkeys(file.old_path or file.path for file in files)
        self._seen = self._own | dict.fromkeys(file.path for file in files)
        self.paths = self._seen | dict.fromkeys(earlier_paths)
        self._by_files: dict[frozenset[tuple[str, int]], Reading] = {}
        self._outlines: dict[str, int] = {}
        self._keys = {
            line.key
            for edit in self._sample
            for line in edit.lines
            if len(line.key) >= TELLING or (line.sign != " " and WORD.search(line.key))
        }
        self._by_commit: dict[str, Reading] = {}
        self._searches = 0

    def state(self, sha: str) -> State:
        return self.read(sha).state

    def read(self, sha: str) -> Reading:
        if sha not in self._by_commit:
            tree = self._tree(sha)
            key = frozenset((path, self._outline(path, blob)) for path, blob in tree.files.items())
            if key not in self._by_files:
                self._by_files[key] = _weighed(self._sampled_presence(tree))
            self._by_commit[sha] = self._by_files[key]
        return self._by_commit[sha]

    def lacks_a_part(self, sha: str) -> bool:
        """Whether any edit at all, sampled or not, is plainly not made."""
        return _weighed(self._change.presence_in(self._tree(sha), copies=False)).flawed > 0

    def is_undone_by(self, sha: str) -> bool:
        """Whether this commit's own diff takes back an edit that its files lack."""
        (commit,) = read_commits(self._objects.repository, [sha], first_parent=True, context=0)
        reading = self.read(sha)
        size = sum(file.added + file.removed for file in main_files(commit))
        # A rewrite that keeps the fix's effect often leaves a part of it reading as unmade.
        if size > _SMALL_COMMIT and (reading.fixed or reading.flawed < _MOST_OF_IT):
            return False
        hunks = self._sampled_presence(self._tree(sha)).hunks
        edits = [hunk.edit for hunk in hunks if hunk.edit and hunk.state == "flawed"]
        # A file that the fix added is gone after any renaming, so it counts only on its own.
        edits = [edit for edit in edits if edit.file.change != "added"] or edits
        fixed = self._objects.tree(self._change.commit.sha)
        texts = ((edit, fixed.text(edit.file.path)) for edit in edits)
        undone = undoes(commit, ((edit, text.content if text else b"") for edit, text in texts))
        return any(undone) and (size <= _SMALL_COMMIT or all(undone))

    def search(self, sha: str) -> None:
        """Look through all of a commit's files for where the code has gone."""
        if self._searches < _MOST_SEARCHES:
            self._searches += 1
            lines = {line.written.strip() for edit in self._sample for line in edit.lines}
            longest = sorted(lines, key=lambda line: (-len(line), line))[:_PATTERNS]
            patterns = (line.decode(errors="replace") for line in longest)
            found = files_holding(self._objects.repository, sha, patterns)[:_FILES_PER_SEARCH]
            self._seen |= dict.fromkeys(found)
            self.paths |= self._seen
            self._by_commit.clear()

    def _sampled_presence(self, tree: Tree) -> Presence:
        if len(self._change.edits) <= _SAMPLED_EDITS:
            return self._change.presence_in(tree, copies=False)
        return Presence.of(self._change.evidence(edit, tree, copies=False) for edit in self._sample)

    def _outline(self, path: str, blob: str) -> int:
        """Equal for versions of a file that have the sampled edits' lines in the same order."""
        if blob not in self._outlines:
            text = self._objects.text(blob)
            lines = text.lines if text else []
            if text and is_indented(path):
                pairs = zip(lines, text.written, strict=True)
                found = tuple(written for line, written in pairs if line in self._keys)
            else:
                found = tuple(filter(self._keys.__contains__, lines))
            self._outlines[blob] = hash(found if self._keys else blob)
        return self._outlines[blob]

    def _tree(self, sha: str) -> Tree:
        everything = self._objects.tree(sha).files
        paths = self._seen if all(path in everything for path in self._own) else self.paths
        return Tree(self._objects, {path: blob for path in paths if (blob := everything.get(path))})


def _weighed(presence: Presence) -> Reading:
    weights = defaultdict[State, float](float)
    for hunk in presence.hunks:
        weights[hunk.state] += math.sqrt(len(hunk.edit.essential)) if hunk.edit else 1
    total = sum(weights.values()) or 1
    return Reading(presence.state, weights["flawed"] / total, weights["fixed"] / total)
