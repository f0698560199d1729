"""Where a fix was backported, undone and made again, as the files show it."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from commit_miner.history import Commit, Repository, citations, git, read_headers
from commit_miner.trace.origin.content import ContentCheck
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.mentions import find_mentions

Kind = Literal["fixed", "reopened", "removed"]
Test = Callable[[str], bool]

_UNDONE = 0.3
_WHOLLY = 0.99
_MOST_COMMITS_READ = 300
_MOST_PATHS = 50


class Event(NamedTuple):
    kind: Kind
    sha: str


class Timeline:
    """The events that decide whether a commit outside the fix's own past still has the flaw.

    Later rewrites blur the code, so a commit whose files are unclear keeps its ancestors' state.
    """

    def __init__(
        self, repository: Repository, graph: Graph, fix: Commit, check: ContentCheck
    ) -> None:
        self._repository, self._graph, self._fix, self._check = repository, graph, fix, check
        self.events = [Event("fixed", fix.sha)]
        """The fix, then the others, oldest first."""

    def last_event(self, sha: str) -> Kind | None:
        held = (event for event in reversed(self.events) if self._graph.holds(sha, event.sha))
        return next((event.kind for event in held), None)

    def read(self, tips: Iterable[str]) -> None:
        """Check the files of these tips of the graph, and find the commit behind each change."""
        graph, fix = self._graph, self._fix
        if not (tips := [tip for tip in tips if not graph.holds(fix.sha, tip)]):
            return
        mentions = find_mentions(self._repository, fix, [*tips, f"^{fix.sha}"])
        proposed = {commit.sha: commit for commit in read_headers(self._repository, mentions)}
        done: list[str] = []
        for sha in graph.oldest_first([*tips, *proposed]):
            previous = next((x for x in reversed(done) if graph.holds(sha, x)), None)
            self._look_for_code(sha, previous, is_last=sha == tips[-1])
            if event := self._event(sha, previous, proposed.get(sha)):
                self.events.append(event)
            done.append(sha)

    def _look_for_code(self, sha: str, previous: str | None, *, is_last: bool) -> None:
        if self._is_lost(sha) and (is_last or not (previous and self._is_lost(previous))):
            self._check.search(sha)

    def _is_lost(self, sha: str) -> bool:
        reading = self._check.read(sha)
        return not reading.flawed and not reading.fixed

    def _event(self, sha: str, previous: str | None, mention: Commit | None) -> Event | None:
        state, last = self._check.state(sha), self.last_event(sha)
        if last == "fixed":
            return self._reopening(sha, previous)
        if last == "removed" and self._is_undone(sha):
            return Event("reopened", self._turn(sha, previous, self._is_undone) or sha)
        if state == "unsure" and mention and self._is_adapted_backport(mention):
            return Event("fixed", sha)
        # Code from before the flaw may look fixed or absent, so only a change to it counts.
        if self._is_fixed(sha):
            if not last and previous and self._is_fixed(previous):
                return None
            turn = self._turn(sha, previous, self._is_fixed, after=self._is_lacking)
            return Event("fixed", turn or sha) if turn or last else None
        if state == "absent" and last != "removed" and not (previous and self._is_absent(previous)):
            turn = self._turn(sha, previous, self._is_absent, after=self._is_undone)
            return Event("removed", turn) if turn else None
        return None

    def _reopening(self, sha: str, previous: str | None) -> Event | None:
        flawed = self._check.read(sha).flawed
        is_after_fix = previous and self.last_event(previous) == "fixed"
        if flawed <= (self._check.read(previous).flawed if previous and is_after_fix else 0):
            return None
        turn = self._turn(sha, previous, lambda commit: self._check.read(commit).flawed >= flawed)
        # With no such commit, a merge kept the side that never had the fix.
        is_undone = self._check.is_undone_by(turn) if turn else flawed >= _WHOLLY
        return Event("reopened", turn or sha) if is_undone else None

    def _is_undone(self, sha: str) -> bool:
        """One small hunk that reads as it did before the fix is mostly a coincidence."""
        return self._check.read(sha).flawed >= _UNDONE

    def _is_fixed(self, sha: str) -> bool:
        return self._check.state(sha) == "fixed" and not self._check.lacks_a_part(sha)

    def _is_absent(self, sha: str) -> bool:
        return self._check.state(sha) == "absent"

    def _is_lacking(self, sha: str) -> bool:
        return not self._is_absent(sha) and not self._is_fixed(sha)

    def _is_adapted_backport(self, commit: Commit) -> bool:
        picked = citations.cited(citations.PICKED, commit.message)
        is_trailer = any(map(self._fix.sha.startswith, picked))
        is_likely = is_trailer or any(map(self._is_undone, commit.parents[:1]))
        return is_likely and "revert" not in commit.subject.lower()

    def _turn(
        self, sha: str, previous: str | None, now: Test, after: Test | None = None
    ) -> str | None:
        """The newest commit since `previous` that passes `now`, where its parents pass `after`.

        By default they must only fail `now`.
        """
        outside = filter(None, (previous, self._fix.sha))
        listing = self._repository.run(
            *("rev-list", "--stdin", "--topo-order", f"--max-count={_MOST_COMMITS_READ}", "--"),
            *(f":(literal){path}" for path in list(self._check.paths)[:_MOST_PATHS]),
            stdin=git.lines([sha, *(f"^{other}" for other in outside)]),
        )
        for commit in read_headers(self._repository, listing.decode().split()):
            befores = (after(parent) if after else not now(parent) for parent in commit.parents)
            if commit.parents and now(commit.sha) and all(befores):
                return commit.sha
        return None
