"""Where a fix was backported, undone and made again, as the files show it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from commit_miner.history import Commit, Repository, citations, git, read_headers
from commit_miner.history.presence import State
from commit_miner.trace.origin.content import ContentCheck
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.mentions import find_mentions

Kind = Literal["fixed", "reopened", "removed"]

_KINDS: dict[State, Kind] = {"fixed": "fixed", "flawed": "reopened", "absent": "removed"}
_SHOWS_FLAW = ("flawed", "partly_fixed")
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
        if self._check.state(sha) == "absent":
            was_there = self._check.state(previous) != "absent" if previous else True
            if was_there or is_last:
                self._check.search(sha)

    def _event(self, sha: str, previous: str | None, mention: Commit | None) -> Event | None:
        state, last = self._check.state(sha), self.last_event(sha)
        if last in ("fixed", "removed"):
            is_back = state == "flawed" or (last == "removed" and state == "partly_fixed")
            if is_back or (last == "removed" and state == "fixed"):
                turn = self._turn(sha, previous, state, lambda before: before != state)
                return Event("reopened" if is_back else "fixed", turn or sha)
            return None
        if state == "unsure" and mention and self._is_adapted_backport(mention):
            return Event("fixed", sha)
        if state not in ("fixed", "absent") or (not last and self._is_as(previous, state)):
            return None
        # Code from before the flaw may look fixed or absent, so only a change to it counts.
        befores = (*_SHOWS_FLAW, "unsure") if state == "fixed" else _SHOWS_FLAW
        turn = self._turn(sha, previous, state, befores.__contains__)
        turn = turn or (sha if last and state == "fixed" else None)
        return Event(_KINDS[state], turn) if turn else None

    def _is_as(self, previous: str | None, state: State) -> bool:
        return previous is not None and self._check.state(previous) == state

    def _is_adapted_backport(self, commit: Commit) -> bool:
        picked = citations.cited(citations.PICKED, commit.message)
        before = self._check.state(commit.parents[0]) if commit.parents else None
        is_trailer = any(map(self._fix.sha.startswith, picked))
        return (is_trailer or before == "flawed") and "revert" not in commit.subject.lower()

    def _turn(
        self, sha: str, previous: str | None, state: State, was: Callable[[State], bool]
    ) -> str | None:
        """The newest commit since `previous` that changed the code to this state."""
        outside = filter(None, (previous, self._fix.sha))
        listing = self._repository.run(
            *("rev-list", "--stdin", "--topo-order", f"--max-count={_MOST_COMMITS_READ}", "--"),
            *(f":(literal){path}" for path in list(self._check.paths)[:_MOST_PATHS]),
            stdin=git.lines([sha, *(f"^{other}" for other in outside)]),
        )
        for commit in read_headers(self._repository, listing.decode().split()):
            if self._check.state(commit.sha) == state and self._all(commit.parents, was):
                return commit.sha
        return None

    def _all(self, shas: Sequence[str], was: Callable[[State], bool]) -> bool:
        return bool(shas) and all(was(self._check.state(sha)) for sha in shas)
