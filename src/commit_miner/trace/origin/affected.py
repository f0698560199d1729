"""Which releases have a flaw: its suspects say from when, and each release's files confirm it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from commit_miner.history import Commit, read_commits
from commit_miner.history.presence import Objects, State
from commit_miner.history.releases import Tag
from commit_miner.trace.origin.content import ContentCheck
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.suspects import Suspect
from commit_miner.trace.origin.timeline import Event, Timeline

# For each state of its files, the chance that a release needs of holding the origin to be listed.
# Leaving out a vulnerable release costs more than listing a safe one, so these are low.
_NEEDED: dict[State, float] = {
    "flawed": 0.2,
    "partly_fixed": 0.2,
    "unsure": 0.3,
    "absent": 0.5,
    "fixed": 1.1,
}
_WORTH_BACKPORTING = 0.15


class Cause(NamedTuple):
    """A suspect, or a backport of one."""

    sha: str
    suspect: str
    chance: float


@dataclass(frozen=True)
class Reach:
    """How far a flaw reaches."""

    releases: Sequence[Tag]
    """The package's, lowest first."""
    affected: frozenset[Tag]
    fixed: frozenset[Tag]
    causes: Sequence[Cause]
    """Likeliest first."""
    events: Sequence[Event]
    graph: Graph = field(repr=False, compare=False)


def find_reach(
    objects: Objects,
    graph: Graph,
    fix: Commit,
    suspects: Sequence[Suspect],
    *,
    paths: Sequence[str],
    releases: Sequence[Tag],
    head: str | None,
) -> Reach:
    """`fix` must have its context lines, and `paths` are those that its code has had.

    Without suspects, every release that lacks the fix is affected.
    """
    check = ContentCheck(objects, fix, paths)
    timeline = Timeline(objects.repository, graph, fix, check)
    timeline.read([*(release.sha for release in releases), *filter(None, [head])])
    events = {release: timeline.last_event(release.sha) for release in releases}
    undecided = [release for release in releases if not events[release]]
    causes = _causes(suspects)
    causes += _backports(objects, graph, causes, check, undecided, fix)
    affected = {release for release in releases if events[release] == "reopened"}
    affected |= {r for r in undecided if not causes or _is_flawed(graph, causes, check, r.sha)}
    fixed = frozenset(release for release in releases if events[release] == "fixed")
    return Reach(releases, frozenset(affected), fixed, causes, timeline.events, graph)


def _causes(suspects: Sequence[Suspect]) -> list[Cause]:
    named = [Cause(s.commit.sha, s.commit.sha, 1) for s in suspects if s.score is None]
    return named or [Cause(s.commit.sha, s.commit.sha, s.score or 0) for s in suspects]


def _is_flawed(graph: Graph, causes: Sequence[Cause], check: ContentCheck, sha: str) -> bool:
    chances = {cause.suspect: cause.chance for cause in causes}
    held = sum(
        chances[suspect] for suspect in {c.suspect for c in causes if graph.holds(sha, c.sha)}
    )
    # An origin that was not found is taken to lie among those that were.
    chance = min(1.0, held / min(1.0, sum(chances.values())))
    return chance >= min(_NEEDED.values()) and chance >= _NEEDED[check.state(sha)]


def _backports(
    objects: Objects,
    graph: Graph,
    causes: Sequence[Cause],
    check: ContentCheck,
    releases: Sequence[Tag],
    fix: Commit,
) -> list[Cause]:
    """Where other branches took up a likely suspect."""
    beside = [release for release in releases if not graph.holds(fix.sha, release.sha)]
    found = []
    for cause in causes:
        tips = [release.sha for release in beside if not graph.holds(release.sha, cause.sha)]
        if tips and cause.chance >= _WORTH_BACKPORTING:
            copies = _copies(objects, graph, cause.sha, check, tips)
            found += [cause._replace(sha=sha) for sha in copies]
    return found


def _copies(
    objects: Objects, graph: Graph, sha: str, check: ContentCheck, tips: Sequence[str]
) -> Iterator[str]:
    (commit,) = read_commits(objects.repository, [sha], first_parent=True)
    # A backport may leave out the rest of a large commit, and still bring the flaw.
    files = tuple(file for file in commit.files if file.path in check.paths)
    commit = replace(commit, files=files or commit.files)
    timeline = Timeline(
        objects.repository, graph, commit, ContentCheck(objects, commit, check.paths)
    )
    timeline.read(tips)
    return (event.sha for event in timeline.events[1:] if event.kind == "fixed")
