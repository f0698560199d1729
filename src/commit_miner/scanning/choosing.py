"""From a source and options to the commits that a scan takes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import GitError, Repository, Source, git, select
from commit_miner.history.reverts import Link, find_links
from commit_miner.history.selection import revisions_of
from commit_miner.review.records import Shipping
from commit_miner.scanning.options import Options
from commit_miner.scanning.shipping.run import shipping_of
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


class Surroundings(NamedTuple):
    """What the history around the chosen commits says of them."""

    links: Sequence[Link] = ()
    shipping: Mapping[str, Shipping] = {}


def surroundings(
    repository: Repository, options: Options, shas: Sequence[str], known: Sequence[Link]
) -> Surroundings:
    """`known` are the reverts and relandings that earlier scans found."""
    if options.commits is not None:
        by_date = ("rev-list", "--no-walk=sorted", "--ignore-missing", "--stdin")
        shas = repository.run(*by_date, stdin=git.lines(shas)).decode().split()
    if not shas:
        return Surroundings()
    # A revert may be among the commits, or among any that came after them on HEAD.
    head, newest, oldest = repository.find_commits(["HEAD", shas[0], shas[-1]])
    revisions = list(filter(None, (head, newest, oldest and f"{oldest}^!")))
    # A twin may have shipped in the release that a range starts from.
    ends = list[str]()
    with suppress(GitError):  # By the time of a resume, a branch may be gone.
        ends += revisions_of(repository, options.range) if options.range else []
    return Surroundings(
        find_links(repository, revisions, known),
        shipping_of(
            repository, shas, beside=[end.lstrip("^") for end in ends], records=options.advisories
        ),
    )
