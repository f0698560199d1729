"""Which commit fixed an advisory."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.engines.options import EngineName
from commit_miner.errors import MinerError
from commit_miner.history import Repository, Source, read_commits
from commit_miner.review.records import Review
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import DataDir
from commit_miner.store.database import folders
from commit_miner.tables import read_text
from commit_miner.trace.advisories.records import Advisory, parse_advisory
from commit_miner.trace.find.identity import Kinship, kinship
from commit_miner.trace.find.search import Search
from commit_miner.trace.find.timeline import MOST_COMMITS, Timeline, Window
from commit_miner.trace.progress import Progress, silent
from commit_miner.trace.ranking import shares, weights

RERANKED = 8
_CONVINCING = 0.5


@dataclass(frozen=True)
class Candidate:
    review: Review
    score: float
    """The chance that this is the commit that the advisory would link."""
    reasons: tuple[str, ...]

    @property
    def sha(self) -> str:
        return self.review.sha


@dataclass(frozen=True)
class Found:
    candidates: tuple[Candidate, ...]
    """Best first."""
    is_convincing: bool
    windows: tuple[Window, ...]
    """Where the advisory's versions point. Commits outside them were searched too."""
    searched: int
    """How many commits' messages were read."""
    read: int
    """How many commits' diffs were read."""
    notes: tuple[str, ...]
    cost: float | None
    """In US dollars; None if the price is unknown."""


def find_fix(
    source: str | os.PathLike[str],
    advisory: str | os.PathLike[str],
    *,
    limit: int = 5,
    engine: EngineName = "local",
    max_cost: float | None = None,
    any_project: bool = False,
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
) -> Found:
    """`advisory` is the text of a record or a description, or a `Path` to a file that holds it."""
    record = parse_advisory(advisory if isinstance(advisory, str) else read_text(advisory))
    reranker = None
    if Options(limit=limit, engine=engine, max_cost=max_cost).resolved().engine != "local":
        from commit_miner.trace.find.rerank import Reranker

        reranker = Reranker(max_cost)
    origin = Source.parse(source)
    repository = origin.open(folders(data_dir)[1])
    kin = "unstated" if any_project else kinship(record, repository, origin.name)
    search = Search(repository, record)
    kin = _check(record, repository, search.timeline, kin)
    on_notice((reranker or EmbeddedEngine()).description)
    leads = search.leads(on_progress)
    scores = shares([lead.evidence for lead in leads], weights("find"))
    ranked = sorted(zip(scores, leads, strict=True), key=lambda pair: -pair[0])
    top = [
        Candidate(lead.review, score, tuple(search.reasons(lead)))
        for score, lead in ranked[: max(limit, RERANKED)]
    ]
    if reranker:
        shas = [candidate.sha for candidate in top[:RERANKED]]
        commits = list(read_commits(repository, shas, first_parent=True))
        top = _reranked(top, reranker.chances(record, commits))
    return Found(
        tuple(top[:limit]),
        kin != "mentioned" and sum(candidate.score for candidate in top[:3]) >= _CONVINCING,
        tuple(search.timeline.windows.values()),
        len(search.timeline.commits),
        len(leads),
        _notes(record, repository, search.timeline, kin),
        reranker.cost if reranker else 0.0,
    )


def _check(advisory: Advisory, repository: Repository, timeline: Timeline, kin: Kinship) -> Kinship:
    """Refuse a search whose answer could only mislead."""
    windows = timeline.windows.values()
    is_whole = {timeline.release.get(sha) for sha in repository.cut_off}.isdisjoint(
        timeline.windows
    )
    if repository.cut_off and not (is_whole and any(window.is_exact for window in windows)):
        raise MinerError(
            "This clone is shallow, so the fix may be among the commits that it lacks",
            "Run `git fetch --unshallow --tags` in it.",
        )
    if any(not commit.ids.isdisjoint(advisory.ids) for commit in timeline.commits.values()):
        return "own"
    if kin == "stranger":
        raise MinerError(
            f"The advisory is about {advisory.packages[0]}, which this repository never names",
            "Check the source. If the code was copied or renamed, add --any-project.",
        )
    return "own" if kin == "mentioned" and any(window.is_exact for window in windows) else kin


def _notes(
    advisory: Advisory, repository: Repository, timeline: Timeline, kin: Kinship
) -> tuple[str, ...]:
    tagged = {window.claim for window in timeline.windows.values() if window.is_exact}
    untagged = [version for version in advisory.fixed if f"fixed in {version}" not in tagged]
    notes = {
        f"The advisory is about {', '.join(advisory.packages[:3])}, which this repository "
        "only mentions: it may be a dependency.": kin == "mentioned",
        f"No tag matches version {', '.join(untagged[:5])}.": untagged,
        "The advisory gives no version.": not advisory.fixed and not advisory.last_affected,
        "This clone is shallow: older commits were not searched.": repository.cut_off,
        f"Only the newest {MOST_COMMITS:,} commits were searched.": len(timeline.commits)
        >= MOST_COMMITS,
    }
    return tuple(note for note, holds in notes.items() if holds)


def _reranked(top: Sequence[Candidate], chances: Sequence[float]) -> list[Candidate]:
    """Jev's odds multiply each candidate's own; those it did not see keep theirs."""
    odds = [(chance + 0.01) / (1.01 - chance) for chance in chances]
    total = 1 + sum(c.score * (factor - 1) for c, factor in zip(top, odds, strict=False))
    asked = [
        replace(
            c,
            score=c.score * factor / total,
            reasons=(f"Jev: {p:.2f} that it is the fix", *c.reasons),
        )
        for c, factor, p in zip(top, odds, chances, strict=False)
    ]
    rest = [replace(c, score=c.score / total) for c in top[len(asked) :]]
    return sorted([*asked, *rest], key=lambda candidate: -candidate.score)
