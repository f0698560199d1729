"""Which releases have a flaw: its suspects say from when, and each release's files confirm it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from commit_miner.history import Commit, read_commits
from commit_miner.history.presence import Objects
from commit_miner.history.releases import Tag
from commit_miner.trace.origin.content import ContentCheck
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.suspects import Suspect
from commit_miner.trace.origin.timeline import Event, Timeline

_CAUTION = 2.0
"""What it costs to leave out all vulnerable releases, where an exactly right list gains 1."""
_CLEAR_LEAD = 4
"""A list that is this many times as likely as each longer one needs no caution."""
_MOST_WEIGHED = 30
_CLEAR = 0.99
_LIKELY = 0.5
_LONGEST_GAP = 5


@dataclass(frozen=True)
class Reach:
    """How far a flaw reaches."""

    releases: Sequence[Tag]
    """The package's, lowest first."""
    affected: frozenset[Tag]
    fixed: frozenset[Tag]
    starts: Sequence[str]
    """The commits at which a range of affected ones may start, best first."""
    events: Sequence[Event]
    graph: Graph = field(repr=False, compare=False)


class ReachFinder:
    """`fix` must have its context lines, and `paths` are those that its code has had."""

    def __init__(self, objects: Objects, graph: Graph, fix: Commit, paths: Sequence[str]) -> None:
        self._objects, self._graph, self._fix = objects, graph, fix
        self._check = ContentCheck(objects, fix, paths)

    def find(self, suspects: Sequence[Suspect], releases: Sequence[Tag], head: str | None) -> Reach:
        """Without suspects, every release that lacks the fix is affected."""
        timeline = Timeline(self._objects.repository, self._graph, self._fix, self._check)
        timeline.read([*(release.sha for release in releases), *filter(None, [head])])
        events = {release: timeline.last_event(release.sha) for release in releases}
        unfixed = self._graph.oldest_first(r.sha for r in releases if not events[r])
        starts, flawed = self._flawed(suspects, unfixed) if suspects else ([], set(unfixed))
        return Reach(
            releases,
            frozenset(r for r in releases if r.sha in flawed or events[r] == "reopened"),
            frozenset(r for r in releases if events[r] == "fixed"),
            list(dict.fromkeys([*starts, *(s.commit.sha for s in suspects[:_MOST_WEIGHED])])),
            timeline.events,
            self._graph,
        )

    def _flawed(
        self, suspects: Sequence[Suspect], shas: Sequence[str]
    ) -> tuple[list[str], set[str]]:
        """The commits that are taken to bring the flaw, and those of `shas` that have it."""
        named = [suspect.commit for suspect in suspects if suspect.score is None]
        causes = named or [self._safest(suspects[:_MOST_WEIGHED], shas)]
        starts = [sha for cause in causes for sha in (cause.sha, *self._backports(cause, shas))]
        flawed = {sha for start in starts for sha in self._holders(start, shas)}
        # If the code reads otherwise before its cause, then reading as flawed is proof enough.
        if not any(self._reads_flawed(parent) for cause in causes for parent in cause.parents):
            flawed.update(self._lookalikes([sha for sha in shas if sha not in flawed]))
        return starts, {sha for sha in flawed if self._check.read(sha).fixed < _CLEAR}

    def _safest(self, suspects: Sequence[Suspect], shas: Sequence[str]) -> Commit:
        """The suspect whose releases are likeliest right, allowing for those it would leave out."""
        chances = defaultdict[frozenset[str], float](float)
        best: dict[frozenset[str], Commit] = {}
        for suspect in suspects:
            holders = self._holders(suspect.commit.sha, shas)
            chances[holders] += suspect.score or 0
            best.setdefault(holders, suspect.commit)

        def worth(listed: frozenset[str]) -> float:
            missed = (
                chance * len(own - listed) / len(own) for own, chance in chances.items() if own
            )
            return chances[listed] - _CAUTION * sum(missed)

        # "No release has it" needs a likely suspect, and the last one's files to agree.
        latest = [sha for sha in shas if self._graph.holds(self._fix.sha, sha)][-1:]
        is_doubtful = chances.get(frozenset(), 0) < _LIKELY
        is_released = (is_doubtful or any(map(self._reads_flawed, latest))) and any(chances)
        options = [own for own in chances if own or not is_released]
        top = max(options, key=chances.__getitem__)
        has_lead = all(chances[top] >= _CLEAR_LEAD * chances[own] for own in options if own - top)
        return best[top if has_lead else max(options, key=worth)]

    def _holders(self, commit: str, shas: Sequence[str]) -> frozenset[str]:
        return frozenset(sha for sha in shas if self._graph.holds(sha, commit))

    def _reads_flawed(self, sha: str) -> bool:
        return self._check.read(sha).flawed >= _CLEAR

    def _lookalikes(self, shas: Sequence[str]) -> Iterator[str]:
        """Releases that got the flawed code some other way, or had it once before."""
        gap = 0
        for sha in reversed(shas):
            is_in_past = self._graph.holds(self._fix.sha, sha)
            if (not is_in_past or gap < _LONGEST_GAP) and self._reads_flawed(sha):
                gap *= not is_in_past
                yield sha
            else:
                gap += is_in_past

    def _backports(self, cause: Commit, shas: Sequence[str]) -> Iterator[str]:
        """The commits by which other branches took up a cause."""
        objects, holds, paths = self._objects, self._graph.holds, self._check.paths
        tips = [sha for sha in shas if not holds(self._fix.sha, sha) and not holds(sha, cause.sha)]
        if tips and cause.parents:
            (commit,) = read_commits(objects.repository, [cause.sha], first_parent=True)
            # A backport may leave out the rest of a large commit, and still bring the flaw.
            commit = replace(
                commit, files=tuple(f for f in commit.files if f.path in paths) or commit.files
            )
            check = ContentCheck(objects, commit, paths)
            timeline = Timeline(objects.repository, self._graph, commit, check)
            timeline.read(tips)
            yield from (event.sha for event in timeline.events[1:] if event.kind == "fixed")
