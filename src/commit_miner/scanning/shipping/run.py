"""What history says of commits, besides their own content."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from commit_miner.advisories.folder import read_folder
from commit_miner.history import Repository, git
from commit_miner.history.releases import Release, Releases
from commit_miner.review.records import Review, Shipping
from commit_miner.scanning.shipping.announcements import (
    Announcement,
    described,
    in_changelogs,
    in_merges,
)
from commit_miner.scanning.shipping.twins import WINDOW, Twins, find_twins

_SHA_START = re.compile(r"\b([0-9a-f]{7})[0-9a-f]*\b")


def shipping_of(
    repository: Repository,
    shas: Sequence[str],
    *,
    beside: Sequence[str] = (),
    records: str | None = None,
    announced: Sequence[Announcement] = (),
    releases: Releases | None = None,
    among: Sequence[Release] | None = None,
) -> dict[str, Shipping]:
    """Of those of `shas`, newest first, of which there is something to say.

    Twins are looked for in their history, and in that of the commits `beside`. `records` is a
    folder of advisories, and `announced` are more of them. `among` narrows the `releases`.
    """
    if not shas:
        return {}
    releases = Releases(repository) if releases is None else releases
    tips, oldest = _outline(repository, shas)
    groups = find_twins(repository, set(shas), [*tips, *beside], oldest - WINDOW)
    first = releases.first_holding([*shas, *(sha for group in groups for sha in group.shas)], among)
    released_in = {sha: first[sha].tag if sha in first else None for sha in shas}

    ids = defaultdict[str, list[str]](list)
    head = repository.find_commits(["HEAD"])[0]
    announcements = [
        one
        for tip in dict.fromkeys(filter(None, (head, *tips[:1])))
        for one in in_changelogs(repository, tip, releases)
    ]
    announcements += [*announced, *in_merges(repository, shas)]
    announcements += _in_records(repository, records, shas, releases) if records else ()
    in_reach = {sha: first[sha].tag if sha in first else None for g in groups for sha in g.shas}
    for one, commits in described(repository, announcements, in_reach | released_in):
        for sha in commits:
            ids[sha] += one.ids

    found = {
        sha: Shipping(tag, tuple(ids.get(sha, ())))
        for sha, tag in released_in.items()
        if tag or sha in ids
    }
    order = {release.tag: place for place, release in enumerate(releases)}
    for group in groups:
        earliest = min(group.shas, key=lambda sha: order.get(in_reach[sha] or "", len(order)))
        named = _ids_of(group, ids)
        for sha in filter(released_in.__contains__, group.shas):
            found[sha] = Shipping(in_reach[earliest], named, None if sha == earliest else earliest)
    return found


def with_shipping(review: Review, shipping: Shipping | None) -> Review:
    """For a review that is not saved: the store does this for those that are."""
    if not shipping:
        return review
    ids = tuple(dict.fromkeys((*review.advisories, *shipping.advisories)))
    return replace(
        review, released_in=shipping.released_in, advisories=ids, twin_of=shipping.twin_of
    )


def _ids_of(group: Twins, ids: dict[str, list[str]]) -> tuple[str, ...]:
    return (*group.advisories, *(id_ for sha in group.shas for id_ in ids.get(sha, ())))


def _outline(repository: Repository, shas: Sequence[str]) -> tuple[list[str], int]:
    """Those that are no parent of another, and the time of the oldest."""
    listing = repository.stream(
        *("rev-list", "--no-walk=unsorted", "--timestamp", "--parents"),
        *("--ignore-missing", "--stdin"),
        stdin=git.lines(shas),
    )
    tips, awaited, oldest = list[str](), set[bytes](), 1 << 62
    for time, sha, *parents in map(bytes.split, git.split(listing, b"\n")):
        tips += [] if sha in awaited else [sha.decode()]
        awaited.discard(sha)
        awaited.update(parents)
        oldest = min(oldest, int(time))
    return tips, oldest


def _in_records(
    repository: Repository, folder: str, shas: Sequence[str], releases: Releases
) -> Iterator[Announcement]:
    """Records that give one of the commits, or are about a package of the project's name."""
    starts, names = {sha[:7] for sha in shas}, set(repository.names)

    def may_matter(text: str) -> bool:
        return any(name in text for name in names) or not starts.isdisjoint(
            _SHA_START.findall(text)
        )

    for advisory in read_folder(folder, may_matter):
        own = [
            one
            for one in advisory.affected
            if names
            & {PurePath(n.lower().replace(":", "/")).stem for n in (one.name, one.repository)}
        ]
        fixed = (span.fixed for one in own for span in one.ranges if span.fixed)
        yield Announcement.of(advisory, fixed, releases)
