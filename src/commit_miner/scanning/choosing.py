"""From a source and options to the commits that a scan takes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Repository, Source, git, select
from commit_miner.history.reverts import Link, find_links
from commit_miner.scanning.options import Options
from commit_miner.store import Database, Entries, Scans


class Earlier(NamedTuple):
    """What the earlier scans of a source came to."""

    first: Sequence[str]
    """The first scan's commits: history before them is not news."""
    reported: set[str]
    unfinished: set[str]


def choose(
    source: Source, clones: Path, options: Options, earlier: Earlier | None = None
) -> tuple[Repository, list[str]]:
    """Open the source, fetching no more of a URL than is needed, and select its commits."""
    # The newest few commits of HEAD can be had from a shallow clone.
    is_top = not (earlier or options.range or options.since or options.until or options.paths)
    depth = options.count + 1 if options.count and is_top else None
    repository = source.open(clones, depth=depth)
    if earlier:
        return repository, _new_commits(repository, options, earlier)
    shas = select(repository, options)
    if source.url and not repository.cut_off.isdisjoint(shas):
        repository = source.open(clones)
        shas = select(repository, options)
    return repository, shas


def _new_commits(repository: Repository, options: Options, earlier: Earlier) -> list[str]:
    """Commits after the first scan that no scan has reported, and any that one left unfinished.

    There is no cursor to move, so neither a failure nor a force-push can make it skip a commit.
    """
    whole = replace(options, all=True, limit=None)
    owed = (
        earlier.unfinished.union(select(repository, whole, after=earlier.first)) - earlier.reported
    )
    return (
        [sha for sha in select(repository, whole) if sha in owed][: options.limit] if owed else []
    )


def reverts_since(
    repository: Repository, options: Options, shas: Sequence[str], known: Sequence[Link]
) -> list[Link]:
    """Reverts and relandings among the chosen commits, and all that came after them on HEAD.

    Unless the commits were named, the first and the last of them are enough.
    """
    if options.commits is not None:
        by_date = ("rev-list", "--no-walk=sorted", "--ignore-missing", "--stdin")
        shas = repository.run(*by_date, stdin=git.lines(shas)).decode().split()
    if not shas:
        return []
    head, newest, oldest = repository.find_commits(["HEAD", shas[0], shas[-1]])
    return find_links(
        repository, list(filter(None, (head, newest, oldest and f"{oldest}^!"))), known
    )


def earlier_work(database: Database, source: Source, options: Options) -> Earlier | None:
    """None unless the options ask for new commits and there was an earlier scan."""
    infos = Scans(database).all(source.name) if options.new else []
    if not (scans := [Entries(database, info.key) for info in infos if info.total]):
        return None
    return Earlier(
        scans[-1].shas(),
        {sha for scan in scans for sha in scan.shas("complete", "partial")},
        {sha for scan in scans for sha in scan.shas("failed", "pending")},
    )
