"""From a source and options to the commits that a scan takes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Repository, Source, git, select
from commit_miner.history.reverts import Link, find_links
from commit_miner.scanning.options import Options
from commit_miner.scanning.watching import Past


class Chosen(NamedTuple):
    repository: Repository
    shas: list[str]
    watch_starts_with: Sequence[str] = ()
    """On a watch's first run, all that it owes, which a limit may make more than `shas`."""


def choose(
    source: Source,
    clones: Path,
    options: Options,
    past: Past | None = None,
    ranges: Sequence[str] = (),
) -> Chosen:
    """Open the source, fetching no more of a URL than is needed, and select its commits.

    Each of `ranges` adds its commits. An empty one stands for the options' own.
    """
    asked = [replace(options, range=one or options.range) for one in ranges] or [options]
    # The newest few commits of HEAD can be had from a shallow clone.
    is_deep = (
        (past and past.start) or any(one.range for one in asked) or options.since or options.until
    )
    depth = options.count + 1 if options.count and not (is_deep or options.paths) else None

    def owed_by(repository: Repository) -> list[str]:
        lists = (past.news(repository, one) if past else select(repository, one) for one in asked)
        return list(dict.fromkeys(chain.from_iterable(lists)))

    shas = owed_by(repository := source.open(clones, depth=depth))
    if source.url and depth and not repository.cut_off.isdisjoint(shas):
        shas = owed_by(repository := source.open(clones))
    if not past:
        return Chosen(repository, shas)
    return Chosen(repository, shas[: options.limit], () if past.is_watched else shas)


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
