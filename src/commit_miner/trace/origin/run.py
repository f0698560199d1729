"""Where the flaw that a commit fixes came in, and which releases have it."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history import (
    Commit,
    Repository,
    Selection,
    Source,
    read_commits,
    read_headers,
    select,
)
from commit_miner.scanning.saved import DataDir
from commit_miner.store.database import folders
from commit_miner.trace import citations
from commit_miner.trace.origin.clues import code_files
from commit_miner.trace.origin.copies import confirm_copies, find_copies, in_force, namesakes
from commit_miner.trace.origin.graph import Graph
from commit_miner.trace.origin.suspects import Inquiry, investigate
from commit_miner.trace.progress import Progress, silent
from commit_miner.trace.ranking import shares, weights

_MOST_SUSPECTS = 5
_WORTH_NAMING = 0.03


@dataclass(frozen=True)
class Suspect:
    commit: Commit
    score: float | None
    """The chance that it brought the flaw in; None where the fix's own message names it."""
    basis: str


@dataclass(frozen=True)
class Origin:
    fix: Commit
    url: str
    """The repository's."""
    suspects: tuple[Suspect, ...]
    """Best first; none when the origin is unknown."""
    affected: tuple[str, ...]
    """Tags with the flaw and no fix, lowest first. Empty, too, if the origin is unknown."""
    fixed: tuple[str, ...]
    """Tags that have the fix or a backport of it."""
    tags: tuple[str, ...]
    """All of the repository's."""
    introduced_in: tuple[str, ...]
    """The commits that `affected` rests on: the first suspect and its backports."""
    fixed_in: tuple[str, ...]
    """The fix and its backports."""
    notes: tuple[str, ...]


def trace_origin(
    source: str | os.PathLike[str],
    fixes: str | Sequence[str],
    *,
    data_dir: DataDir = None,
    on_progress: Progress = silent,
) -> list[Origin]:
    """One `Origin` for each fix. A merge stands for its branch."""
    origin = Source.parse(source)
    repository = origin.open(folders(data_dir)[1])
    url = origin.web_url(repository) or (origin.name if origin.url else Path(origin.name).as_uri())
    shas = select(
        repository, Selection(commits=(fixes,) if isinstance(fixes, str) else tuple(fixes))
    )
    origins: list[Origin] = []
    with ThreadPoolExecutor(1) as pool:
        graph = pool.submit(Graph, repository, shas)
        for fix in read_commits(repository, shas, first_parent=True, context=0):
            on_progress(len(origins), len(shas), fix.sha[:10])
            origins.append(trace_fix(repository, fix, graph, url))
    return origins


def trace_fix(repository: Repository, fix: Commit, pending: Future[Graph], url: str) -> Origin:
    if fix.sha in repository.cut_off:
        raise _shallow(fix)
    inquiry = investigate(repository, fix)
    graph = pending.result()
    named = list(_named(repository, graph, fix))
    if inquiry.is_lost and repository.cut_off and not named:
        raise _shallow(fix)
    taken = {suspect.commit.sha for suspect in named}
    suspects = named + [s for s in rank(inquiry) if s.commit.sha not in taken]
    paths = [file.old_path or file.path for file in code_files(fix)]
    fixed_in = [fix.sha, *find_copies(repository, graph, fix.sha, paths)]
    causes = [suspect.commit.sha for suspect in named or suspects[:1]]
    introduced_in = [
        sha for cause in causes for sha in (cause, *find_copies(repository, graph, cause, paths))
    ]
    flawed, fixed = 0, in_force(repository, graph, fixed_in)
    for sha in introduced_in:
        flawed |= graph.releases(sha)
    notes = {
        fix.problem or "": fix.problem,
        "It changes no existing line of text, so there is nothing to follow back.": not paths,
        "Part of the files' history could not be read.": inquiry.is_lost,
        "The repository has no tags.": not graph.tags,
        "This clone is shallow, so it may lack tags.": repository.cut_off,
    }
    return Origin(
        fix,
        url,
        tuple(suspects[: max(_MOST_SUSPECTS, len(named))]),
        graph.names(flawed & ~fixed),
        graph.names(fixed),
        graph.names(graph.all_releases),
        tuple(introduced_in),
        tuple(fixed_in),
        tuple(note for note, holds in notes.items() if holds),
    )


def _named(repository: Repository, graph: Graph, fix: Commit) -> Iterator[Suspect]:
    """Earlier commits that the fix's message holds to blame."""
    ways = {citations.FIXES: "a Fixes: trailer names it", citations.BLAMED: "the message blames it"}
    for pattern, basis in ways.items():
        names = citations.cited(pattern, fix.message)
        shas: list[str] = []
        for sha in filter(None, repository.find_commits(names) if names else ()):
            # A backported fix still names the main branch's commit, and not this branch's copy.
            is_ours = graph.precedes(sha, fix.sha)
            copies = (
                [sha]
                if is_ours
                else confirm_copies(repository, sha, namesakes(repository, graph, sha))
            )
            shas += [one for one in copies if graph.precedes(one, fix.sha)][:1]
        if shas:
            yield from (Suspect(commit, None, basis) for commit in read_headers(repository, shas))
            return


def rank(inquiry: Inquiry) -> list[Suspect]:
    leads = inquiry.leads
    scores = shares([lead.evidence for lead in leads], weights("origin"))
    ranked = sorted(zip(scores, leads, strict=True), key=lambda pair: -pair[0])
    return [
        Suspect(lead.commit, score, lead.basis) for score, lead in ranked if score >= _WORTH_NAMING
    ]


def _shallow(fix: Commit) -> MinerError:
    return MinerError(
        f"This clone is shallow, and the code that {fix.sha[:10]} fixes is older than its history",
        "Run `git fetch --unshallow --tags` in it.",
    )
