"""Which of the fixes after a pin it lacks, and the smallest upgrade that has them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from commit_miner.audit.layout import changes_package
from commit_miner.audit.lookup.announced import Announced
from commit_miner.audit.packages import Package
from commit_miner.audit.pins import Pins, later_releases
from commit_miner.audit.records import KnownAdvisory, Lacking, Pin
from commit_miner.history import git, read_commits
from commit_miner.history.presence import Change, Objects
from commit_miner.history.releases import Release, parse_version
from commit_miner.history.reverts import fates, find_links
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Entry, Shipping
from commit_miner.scanning.shipping.announcements import Announcement
from commit_miner.scanning.shipping.survey import shipping_of


@dataclass(frozen=True)
class Suspects:
    """What the scan made of a repository's commits."""

    flagged: dict[str, float]
    """With their scores."""
    named: dict[str, tuple[str, ...]]
    """The advisory ids that commits give themselves."""
    rejected: frozenset[str]

    @classmethod
    def among(cls, entries: Collection[Entry]) -> "Suspects":
        return cls(
            {entry.sha: entry.security or 0 for entry in entries if is_flagged(entry)},
            {entry.sha: entry.advisories for entry in entries if entry.advisories},
            frozenset(entry.sha for entry in entries if entry.decision == "reject"),
        )


class Assessment:
    """History proposes the fixes, and the pinned version's files decide which it lacks."""

    def __init__(
        self,
        pins: Pins,
        objects: Objects,
        package: Package,
        pin: Pin,
        announced: Sequence[Announced],
    ) -> None:
        self._repository, self._objects = pins.repository, objects
        self._package, self._pin, self._announced = package, pin, announced
        self._releases = pins.releases(package, pin.folders[-1])
        self._later = later_releases(self._releases, package, pin.sha, pin.tag)
        self._shas = pins.commits_after(pin)
        self._changes: dict[str, Change] = {}
        self._held_by = cache(self._commits_of)
        # A twin that the pin holds counts as the first to ship.
        pinned = [release for release in self._releases if release.tag == pin.tag]
        self.links = find_links(self._repository, [*pin.tips, f"^{pin.sha}"])
        self.shipping = shipping_of(
            self._repository,
            self._shas,
            beside=[pin.sha],
            announced=[
                Announcement.of(one.advisory, _fixed_versions(one), self._releases)
                for one in announced
            ],
            releases=self._releases,
            among=[*pinned, *self._later],
        )

    def lacking(self, suspects: Suspects) -> list[Lacking]:
        groups = dict(self._groups(suspects))
        leaders = [sha for sha in self._shas if sha in groups]
        after_pin, fixes = set(self._shas), []
        for commit in read_commits(self._repository, leaders):
            if commit.is_clean_merge or not changes_package(commit, self._pin, self._package.type):
                continue
            twins, ids = groups[commit.sha]
            change = Change(commit, self._objects)
            state = change.presence_in(self._objects.tree(self._pin.sha), copies=False).state
            says = {
                one.affects for one in self._announced if not set(ids).isdisjoint(one.advisory.ids)
            }
            is_backported = any(self._twin_of(sha) not in after_pin for sha in (commit.sha, *twins))
            if state == "absent" and True in says:
                state = "unsure"  # The code was rewritten since, and the advisory knows better.
            if state == "unsure" and True not in says and (is_backported or says == {False}):
                continue
            if state not in ("fixed", "absent"):
                self._changes[commit.sha] = change
                released_in = self._first_release([commit.sha, *twins])
                fixes.append(
                    Lacking(commit.sha, state, released_in, self._with_aliases(ids), twins)
                )
        return fixes

    def upgrade(self, fixes: Collection[Lacking]) -> str | None:
        """The lowest release with all of these that were released, and no advisory of the pin."""
        released = [fix for fix in fixes if fix.released_in]
        known = [one for one in self._announced if one.affects and any(_fixed_versions(one))]
        if not released and not known:
            return None
        places = {release.tag: place for place, release in enumerate(self._later)}
        lowest = max((places[fix.released_in or ""] for fix in released), default=0)
        for release in self._later[lowest:]:
            is_clear = not any(_includes(one, release.number) for one in known)
            if is_clear and all(self._has(release, fix) for fix in released):
                return release.number
        return None

    def _groups(
        self, suspects: Suspects
    ) -> Iterator[tuple[str, tuple[tuple[str, ...], tuple[str, ...]]]]:
        """Each suspected change, under its likeliest copy: the other copies, and its ids."""
        fate, copies = fates(self.links), defaultdict[str, list[str]](list)
        for sha in self._shas:
            undone = fate.get(sha)
            if not (undone and undone.reverted_by):
                copies[self._twin_of(sha)].append(sha)
            elif undone.relanded_by:
                copies[undone.relanded_by].append(sha)
        for shas in copies.values():
            ids = [id_ for sha in shas for id_ in suspects.named.get(sha, ())]
            ids += [id_ for sha in shas for id_ in self.shipping.get(sha, Shipping()).advisories]
            if ids or any(sha in suspects.flagged for sha in shas):
                standing = [sha for sha in shas if not (fate.get(sha) and fate[sha].reverted_by)]
                leader = max(standing or shas, key=lambda sha: suspects.flagged.get(sha, 0))
                yield leader, (tuple(sha for sha in standing if sha != leader), tuple(ids))

    def _twin_of(self, sha: str) -> str:
        return self.shipping.get(sha, Shipping()).twin_of or sha

    def _first_release(self, shas: Sequence[str]) -> str | None:
        tags = {self.shipping[sha].released_in for sha in shas if sha in self.shipping}
        return next((release.tag for release in self._later if release.tag in tags), None)

    def _with_aliases(self, ids: Sequence[str]) -> tuple[str, ...]:
        records = (one.advisory.ids for one in self._announced)
        aliases = (id_ for own in records if not set(own).isdisjoint(ids) for id_ in own)
        return tuple(dict.fromkeys([*ids, *aliases]))

    def _has(self, release: Release, fix: Lacking) -> bool:
        if not self._held_by(release.sha).isdisjoint([fix.sha, *fix.twins]):
            return True
        change = self._changes[fix.sha]
        state = change.presence_in(self._objects.tree(release.sha), copies=False).state
        # A later series may have rewritten the code, and been mended in its own way.
        is_later = release.time >= (change.commit.timestamp or 0)
        return state == "fixed" or (is_later and state in ("absent", "unsure"))

    def _commits_of(self, release: str) -> set[str]:
        revisions = git.lines([release, f"^{self._pin.sha}"])
        return set(self._repository.run("rev-list", "--stdin", stdin=revisions).decode().split())


def unmatched(
    announced: Sequence[Announced], version: str, fixes: Collection[Lacking] = ()
) -> tuple[KnownAdvisory, ...]:
    """The advisories that may apply and that none of `fixes` stands for, aliases as one."""
    seen, found = {id_ for fix in fixes for id_ in fix.advisories}, []
    for one in announced:
        advisory = one.advisory
        if one.affects is not False and seen.isdisjoint(advisory.ids):
            fixed_in = _lowest_above(version, _fixed_versions(one))
            found.append(KnownAdvisory(advisory.ids, advisory.summary, fixed_in, advisory.cwes))
            seen.update(advisory.ids)
    return tuple(found)


def upgrade_by_advisories(announced: Sequence[Announced], version: str) -> str | None:
    """Without a repository: the lowest fixed version that none of the pin's advisories includes."""
    known = [one for one in announced if one.affects and any(_fixed_versions(one))]
    fixed = (version for one in known for version in _fixed_versions(one))
    return _lowest_above(version, (v for v in fixed if not any(_includes(one, v) for one in known)))


def _fixed_versions(one: Announced) -> Iterator[str]:
    return (span.fixed for own in one.advisory.affected for span in own.ranges if span.fixed)


def _includes(one: Announced, version: str) -> bool:
    return any(own.includes(version) for own in one.advisory.affected)


def _lowest_above(version: str, others: Iterator[str]) -> str | None:
    floor = parse_version(version)
    parsed = ((parse_version(other), other) for other in others)
    above = [(own, other) for own, other in parsed if own and (not floor or own > floor)]
    return min(above)[1] if above else None
