"""Whether one fix is in the files of many commits."""

from collections.abc import Iterable

from commit_miner.history import Commit
from commit_miner.history.presence import Change, Objects, State, Tree
from commit_miner.trace.origin.pickaxe import files_holding

_MOST_SEARCHES = 8
_PATTERNS = 12
_FILES_PER_SEARCH = 4


class ContentCheck:
    """Reads only the paths where the fix's code has been seen, until it is told to search.

    Searching each of hundreds of releases for code that is not there would take minutes.
    """

    def __init__(self, objects: Objects, commit: Commit, paths: Iterable[str]) -> None:
        self._objects = objects
        self._change = Change(commit, objects)
        own = (path for e in self._change.edits for path in (e.file.path, e.file.old_path) if path)
        self.paths = dict.fromkeys([*own, *paths] or [file.path for file in commit.files])
        self._states: dict[frozenset[tuple[str, str]], State] = {}
        self._searches = 0

    def state(self, sha: str) -> State:
        everything = self._objects.tree(sha).files
        files = {path: blob for path in self.paths if (blob := everything.get(path))}
        if (key := frozenset(files.items())) not in self._states:
            tree = Tree(self._objects, files)
            self._states[key] = self._change.presence_in(tree, copies=False).state
        return self._states[key]

    def search(self, sha: str) -> None:
        """Look through all of a commit's files for where the code has gone."""
        if self._searches < _MOST_SEARCHES:
            self._searches += 1
            lines = {line.written.strip() for edit in self._change.edits for line in edit.lines}
            longest = sorted(lines, key=lambda line: (-len(line), line))[:_PATTERNS]
            patterns = (line.decode(errors="replace") for line in longest)
            found = files_holding(self._objects.repository, sha, patterns)
            self.paths |= dict.fromkeys(found[:_FILES_PER_SEARCH])
