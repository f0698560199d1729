"""Where the flaw that a commit fixes came in, and which releases have it."""

import os
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from commit_miner.errors import MinerError
from commit_miner.history import Commit, Repository, Selection, Source, read_commits, select
from commit_miner.history.presence import Objects
from commit_miner.history.releases import Tag, read_tags
from commit_miner.scanning.saved import DataDir
from commit_miner.store.database import folders
from commit_miner.trace.origin.affected import Reach, ReachFinder
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.mentions import named_causes
from commit_miner.trace.origin.packages import releases_for
from commit_miner.trace.origin.search import Search, search
from commit_miner.trace.origin.suspects import Suspect, rank
from commit_miner.trace.progress import Progress, silent

if TYPE_CHECKING:
    from commit_miner.trace.origin.adviser import Adviser

_MOST_SUSPECTS = 5
_WORTH_SHOWING = 0.03
WORTH_ACTING_ON = 0.25


@dataclass(frozen=True)
class Origin:
    fix: Commit
    url: str | None
    """The repository's page on its forge, if that is known."""
    suspects: tuple[Suspect, ...]
    """Best first; none when the origin is unknown."""
    notes: tuple[str, ...]
    reach: Reach = field(repr=False)
    cost: float | None = 0.0
    """In US dollars, with the fixes before it in the run; None if the price is unknown."""

    @property
    def introduced_by(self) -> tuple[str, ...]:
        """The commits that the fix names, or else the suspects that are likely enough to act on."""
        named = [s for s in self.suspects if s.score is None]
        likely = named or [s for s in self.suspects if (s.score or 0) >= WORTH_ACTING_ON]
        return tuple(suspect.commit.sha for suspect in likely)

    @property
    def affected(self) -> tuple[str, ...]:
        """The tags of the releases with the flaw, lowest first. Empty if the origin is unknown."""
        return self._tags(self.reach.affected if self.suspects else ())

    @property
    def fixed(self) -> tuple[str, ...]:
        """The tags of the releases in which the fix or a backport of it is in force."""
        return self._tags(self.reach.fixed)

    @property
    def tags(self) -> tuple[str, ...]:
        """Those of all the package's releases."""
        return tuple(release.name for release in self.reach.releases)

    @property
    def fixed_in(self) -> tuple[str, ...]:
        """The fix, its backports, and any commit that made it again."""
        return tuple(event.sha for event in self.reach.events if event.kind == "fixed")

    @property
    def reopened_by(self) -> tuple[str, ...]:
        """The commits that brought the flawed code back."""
        return tuple(event.sha for event in self.reach.events if event.kind == "reopened")

    def _tags(self, releases: Collection[Tag]) -> tuple[str, ...]:
        return tuple(release.name for release in self.reach.releases if release in releases)


def trace_origin(
    source: str | os.PathLike[str],
    fixes: str | Sequence[str],
    *,
    llm: str | None = None,
    max_cost: float | None = None,
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
) -> list[Origin]:
    """One `Origin` for each fix. A merge stands for its branch.

    `llm` names a language model that suggests patterns and reranks, spending at most `max_cost`.
    """
    parsed, reader = Source.parse(source), None
    repository = parsed.open(folders(data_dir)[1])
    if llm:
        from commit_miner.trace.origin.adviser import Adviser
        from commit_miner.trace.second_reader import SecondReader

        reader = SecondReader(llm, max_cost, data_dir)
        on_notice(reader.description)
    url = parsed.web_url(repository)
    names = (fixes,) if isinstance(fixes, str) else tuple(fixes)
    shas = select(repository, Selection(commits=names))
    origins: list[Origin] = []
    with ThreadPoolExecutor(1) as pool, Objects(repository) as objects:
        history = pool.submit(_History.read, repository, shas)
        for fix in read_commits(repository, shas, first_parent=True, context=0):
            on_progress(len(origins), len(shas), fix.sha[:10])
            if fix.sha in repository.cut_off:
                raise _shallow(fix)
            adviser = Adviser(reader, repository, fix.sha) if reader else None
            found = search(repository, fix, adviser.hints.patterns if adviser else ())
            origin = _conclude(objects, found, history, url, adviser)
            if reader:
                notes = (*origin.notes, *reader.take_notes())
                origin = replace(origin, notes=notes, cost=reader.cost)
            origins.append(origin)
    return origins


@dataclass(frozen=True)
class _History:
    tags: Sequence[Tag]
    head: str | None
    graph: Graph

    @classmethod
    def read(cls, repository: Repository, fixes: Sequence[str]) -> "_History":
        tags, (head,) = read_tags(repository), repository.find_commits(["HEAD"])
        tips = [*fixes, *filter(None, [head]), *(tag.sha for tag in tags)]
        return cls(tags, head, Graph(repository, tips))


def _conclude(
    objects: Objects,
    found: Search,
    pending: Future[_History],
    url: str | None,
    adviser: "Adviser | None",
) -> Origin:
    repository, fix, ranked = objects.repository, found.fix, rank(found)
    history = pending.result()
    named = [Suspect(c, None, basis) for c, basis in named_causes(objects, history.graph, fix)]
    if found.is_cut_short and repository.cut_off and not named:
        raise _shallow(fix)
    if adviser and not named:
        ranked = adviser.rerank(found, ranked)
    taken = {suspect.commit.sha for suspect in named}
    suspects = named + [suspect for suspect in ranked if suspect.commit.sha not in taken]
    shown = suspects[:1] + [s for s in suspects[1:] if s.score is None or s.score >= _WORTH_SHOWING]
    releases = releases_for(objects, history.tags, fix, found.paths)
    (whole,) = read_commits(repository, [fix.sha], first_parent=True)
    finder = ReachFinder(objects, history.graph, whole, found.paths)
    reach = finder.find(suspects, releases, history.head)
    notes = {
        fix.problem or "": fix.problem,
        "It changes no existing line of text, so there is nothing to blame.": not found.lines,
        "Part of the files' history could not be read.": found.is_cut_short,
        "The repository has no tags.": not history.tags,
        "This clone is shallow, so it may lack tags.": repository.cut_off,
    }
    return Origin(
        fix,
        url,
        tuple(shown[: max(_MOST_SUSPECTS, len(named))]),
        tuple(note for note, holds in notes.items() if holds),
        reach,
    )


def _shallow(fix: Commit) -> MinerError:
    return MinerError(
        f"This clone is shallow, and the code that {fix.sha[:10]} fixes is older than its history",
        "Run `git fetch --unshallow --tags` in it.",
    )
