"""Which upstream commits repair an earlier one, so that taking one means taking both."""

import re
from collections import Counter, defaultdict

from commit_miner.history import Commit, citations
from commit_miner.history.code import SPACE, main_files
from commit_miner.history.presence.text import TELLING

_LARGEST_REPAIR = 60
"""Changed lines. A larger commit that rewrites a fix's lines is about something else."""
_LARGEST_REPAIRED = 300
_DAYS, _DAYS_IF_A_FIX = 30, 730
"""How long after a commit a change to its lines is taken for a repair of it."""
_SAYS_FIX = re.compile(r"\b(?:fix|bug|regress|crash|correct|repair|restor|br[eo]a?k)", re.I)
_ADDED = re.compile(rb"\n\+(.{%d,})" % TELLING)
_REMOVED = re.compile(rb"\n-(.{%d,})" % TELLING)
_AROUND = re.compile(rb"\n=(.*)(?:\n\+.*)+(?=\n=(.*))")
_FOLLOWS = re.compile(
    r"\b(?:follow.?up|amends?|incomplete|completes?|fix.?up|repairs?|corrects?)\b"
    r"[^\n]{0,60}?\b([0-9a-f]{7,64})\b",
    re.I,
)
_BLAMED_PULL = re.compile(
    r"\b(?:regress\w*|introduced|caused|broken?|follow.?up)\b[^\n#]{0,40}#(\d+)\b", re.I
)
_OWN_PULL = re.compile(r"\(#(\d+)\)$")


class Repairs:
    """Must be shown upstream's commits oldest first."""

    def __init__(self) -> None:
        self.of: defaultdict[str, list[str]] = defaultdict(list)
        """Each commit's repairs, oldest first."""
        self._named: dict[str, str] = {}
        self._times: dict[str, int] = {}
        self._writers: dict[int, str] = {}

    def learn(self, commit: Commit) -> None:
        files = main_files(commit)
        size = sum(file.added + file.removed for file in files)
        repaired = self._cited(commit.message)
        if size <= _LARGEST_REPAIR:
            days = _DAYS_IF_A_FIX if _SAYS_FIX.search(commit.message) else _DAYS
            since = (commit.timestamp or 0) - days * 86400
            repaired.update(sha for sha in self._rewritten(commit) if self._times[sha] >= since)
        self._times[commit.sha] = commit.timestamp or 0
        for sha in repaired:
            self.of[sha].append(commit.sha)
        self._named[commit.sha[:7]] = commit.sha
        if pull := _OWN_PULL.search(commit.subject):
            self._named[f"#{pull[1]}"] = commit.sha
        for file in files if size <= _LARGEST_REPAIRED else ():
            patch = file.patch.translate(None, SPACE)
            new = set(_ADDED.findall(patch)).difference(_REMOVED.findall(patch))
            self._writers.update({hash((file.path, line)): commit.sha for line in new})

    def _cited(self, message: str) -> set[str]:
        patterns = (citations.FIXES, citations.BLAMED, _FOLLOWS)
        names = [name[:7] for pattern in patterns for name in citations.cited(pattern, message)]
        names += [f"#{number}" for number in _BLAMED_PULL.findall(message)]
        return {self._named[name] for name in names if name in self._named}

    def _rewritten(self, commit: Commit) -> set[str]:
        """The commits whose lines at least half of its hunks change, or add to."""
        touched: Counter[str] = Counter()
        hunks = 0
        for file in main_files(commit):
            for hunk in file.patch.split(b"\n@@") if file.patch else ():
                tight = hunk.replace(b"\n ", b"\n=").translate(None, SPACE)
                lines = set(_REMOVED.findall(tight)).difference(_ADDED.findall(tight))
                lines.update(line for pair in _AROUND.findall(tight) for line in pair)
                writers = (self._writers.get(hash((file.path, line))) for line in lines)
                touched.update(set(filter(None, writers)))
                hunks += 1
        return {sha for sha, count in touched.items() if 2 * count >= hunks}
