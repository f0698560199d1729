"""Which of the fixes after a pin it lacks, and the smallest upgrade that has them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from commit_miner.audit.layout import changes_package
from commit_miner.audit.lookup.announced import Announced
from commit_miner.audit.packages import Package
from commit_miner.audit.pins import Pins, later_releases
from commit_miner.audit.records import Lacking, Pin
from commit_miner.audit.upgrades import is_clear
from commit_miner.history import Commit, git, read_commits
from commit_miner.history.fingerprints import title_of
from commit_miner.history.presence import Change, Objects, Presence
from commit_miner.history.records import headline_of
from commit_miner.history.releases import Release
from commit_miner.history.reverts import fates, find_links
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Entry, Shipping
from commit_miner.scanning.shipping.announcements import Announcement
from commit_miner.scanning.shipping.run import shipping_of

_CHANGES_KEPT = 4  # Each holds on to the files that it was looked for in.


@dataclass(frozen=True)
class Suspects:
    """What the scan made of a repository's commits."""

    flagged: tuple[str, ...]
    named: dict[str, tuple[str, ...]]
    """The advisory ids that commits give themselves."""
    rejected: tuple[str, ...]

    @classmethod
    def among(cls, entries: Collection[Entry]) -> "Suspects":
        return cls(
            tuple(entry.sha for entry in entries if is_flagged(entry)),
            {entry.sha: entry.advisories for entry in entries if entry.advisories},
            tuple(entry.sha for entry in entries if entry.decision == "reject"),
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
        releases = pins.releases(package, pin.folders[-1])
        self._later = later_releases(releases, package, pin.sha, pin.tag)
        self._places: dict[str | None, int] = {r.tag: at for at, r in enumerate(self._later)}
        self._shas = dict.fromkeys(pins.commits_after(pin))
        self._headers: dict[str, Commit] = {}
        self._copies: set[str] = set()
        self._held: dict[str, set[str]] = {}
        self._change = lru_cache(_CHANGES_KEPT)(partial(_read_change, objects))
        self.links = find_links(self._repository, [*pin.tips, f"^{pin.sha}"])
        self.shipping = shipping_of(
            self._repository,
            list(self._shas),
            beside=[pin.sha],
            announced=[Announcement.of(a.advisory, a.fixed_versions, releases) for a in announced],
            releases=releases,
            # A twin that the pin holds counts as the first to ship.
            among=[*(release for release in releases if release.tag == pin.tag), *self._later],
        )

    def lacking(self, suspects: Suspects) -> list[Lacking]:
        """In the order of their releases."""
        proposed, fixes = {fix.sha: fix for fix in self._proposed(suspects)}, list[Lacking]()
        for commit in read_commits(self._repository, list(proposed)):
            if not commit.is_clean_merge and changes_package(commit, self._pin, self._package.type):
                fix = proposed[commit.sha]
                presence = self._presence(Change(commit, self._objects), self._pin.sha)
                if state := self._state(fix, presence):
                    fixes.append(fix._replace(state=state))
                    self._headers[fix.sha] = commit.with_diff((), None)
                    self._copies.update([fix.sha, *fix.twins])
        fixes.sort(key=lambda fix: self._place(fix.released_in))
        return self._with_backports_folded(self._without_bystanders(fixes, suspects))

    def upgrade(self, fixes: Collection[Lacking]) -> str | None:
        """The lowest release with all of these that were released, and no advisory of the pin."""
        released = [fix for fix in fixes if fix.released_in]
        if not released and not any(a.affects and a.fixed_versions for a in self._announced):
            return None
        lowest = max((self._place(fix.released_in) for fix in released), default=0)
        clear = (r for r in self._later[lowest:] if is_clear(self._announced, r.number))
        return next((r.number for r in clear if all(self._has(r, fix) for fix in released)), None)

    def _proposed(self, suspects: Suspects) -> Iterator[Lacking]:
        """Each change that is flagged or announced, and that upstream has not taken back."""
        fate, copies = fates(self.links), defaultdict[str, list[str]](list)
        flagged = set(suspects.flagged)
        reverted = {sha: one.relanded_by for sha, one in fate.items() if one.reverted_by}
        for sha in self._shas:
            if standing := reverted.get(sha, sha):
                copies[self._shipped(standing).twin_of or standing].append(sha)
        for first, shas in copies.items():
            ids = [id_ for sha in shas for id_ in suspects.named.get(sha, ())]
            ids += [id_ for sha in shas for id_ in self._shipped(sha).advisories]
            in_force = [sha for sha in shas if sha not in reverted]
            if in_force and (ids or not flagged.isdisjoint(shas)):
                leader, *twins = sorted(in_force, key=lambda s: (s not in flagged, s != first))
                tag = self._shipped(leader).released_in
                tag = tag if tag in self._places else None
                yield Lacking(leader, "", tag, self._with_aliases(ids), tuple(twins))

    def _state(self, fix: Lacking, presence: Presence) -> str | None:
        """What the pin's files show, or None if it does not lack the fix."""
        ids = set(fix.advisories)
        says = {one.affects for one in self._announced if not ids.isdisjoint(one.advisory.ids)}
        if presence.state not in ("absent", "unsure"):
            return None if presence.state == "fixed" else presence.state
        if True in says:
            return "unsure"  # The code was rewritten since, and the advisory knows better.
        is_backported = (self._shipped(fix.sha).twin_of or fix.sha) not in self._shas
        is_new_code = not ids and all(
            hunk.edit and not _is_same_file(hunk.upstream_path, hunk.path)
            for hunk in presence.hunks
        )
        is_ruled_out = is_backported or says == {False} or (presence.hunks and is_new_code)
        return None if presence.state == "absent" or is_ruled_out else "unsure"

    def _without_bystanders(self, fixes: Sequence[Lacking], suspects: Suspects) -> list[Lacking]:
        """An advisory that links a pull request does not make a fix of each commit in it."""
        given = [start for one in self._announced for start in one.advisory.commits]
        evident = {
            fix.sha
            for fix in fixes
            if any(
                sha in suspects.flagged or sha in suspects.named or sha.startswith(tuple(given))
                for sha in (fix.sha, *fix.twins)
            )
        }
        covered = {(id_, f.released_in) for f in fixes if f.sha in evident for id_ in f.advisories}
        return [
            fix
            for fix in fixes
            if fix.sha in evident
            or not covered.issuperset((id_, fix.released_in) for id_ in fix.advisories)
        ]

    def _with_backports_folded(self, fixes: Sequence[Lacking]) -> list[Lacking]:
        """A fix that was written again for each series is one fix, however its lines differ."""
        groups = list[list[Lacking]]()
        for fix in fixes:
            alike = (g for g in groups if any(self._is_alike(fix, other) for other in g))
            group = next((g for g in alike if all(self._is_apart(fix, other) for other in g)), None)
            if group is None:
                groups.append(group := [])
            group.append(fix)
        return [
            first._replace(
                advisories=self._with_aliases(i for fix in (first, *rest) for i in fix.advisories),
                twins=(*first.twins, *(sha for fix in rest for sha in (fix.sha, *fix.twins))),
            )
            for first, *rest in groups
        ]

    def _is_alike(self, one: Lacking, other: Lacking) -> bool:
        titles = {title_of(headline_of(self._headers[f.sha].message)) for f in (one, other)}
        return len(titles) == 1 or not set(one.advisories).isdisjoint(other.advisories)

    def _is_apart(self, one: Lacking, other: Lacking) -> bool:
        """Whether each shipped without the other, and so on a branch of its own."""
        for fix, rest in ((one, other), (other, one)):
            tip = self._later[self._place(fix.released_in)].sha if fix.released_in else None
            if not self._held_by(tip or self._pin.tips[0]).isdisjoint([rest.sha, *rest.twins]):
                return False
        return True

    def _has(self, release: Release, fix: Lacking) -> bool:
        if not self._held_by(release.sha).isdisjoint([fix.sha, *fix.twins]):
            return True
        state = self._presence(self._change(fix.sha), release.sha).state
        # A later series may have rewritten the code, and been mended in its own way.
        is_later = release.time >= (self._headers[fix.sha].timestamp or 0)
        return state == "fixed" or (is_later and state in ("absent", "unsure"))

    def _presence(self, change: Change, commit: str) -> Presence:
        return change.presence_in(self._objects.tree(commit), copies=False)

    def _with_aliases(self, ids: Iterable[str]) -> tuple[str, ...]:
        known = dict.fromkeys(ids)
        records = (one.advisory.ids for one in self._announced)
        return tuple(known | {i: None for own in records if known.keys() & own for i in own})

    def _shipped(self, sha: str) -> Shipping:
        return self.shipping.get(sha, Shipping())

    def _place(self, tag: str | None) -> int:
        return self._places.get(tag, len(self._later))

    def _held_by(self, tip: str) -> set[str]:
        """The copies of lacking fixes that are in its history."""
        if tip not in self._held:
            revisions = git.lines([tip, f"^{self._pin.sha}"])
            shas = self._repository.run("rev-list", "--stdin", stdin=revisions).decode().split()
            self._held[tip] = self._copies.intersection(shas)
        return self._held[tip]


def _read_change(objects: Objects, sha: str) -> Change:
    [commit] = read_commits(objects.repository, [sha])
    return Change(commit, objects)


def _is_same_file(path: str, found: str | None) -> bool:
    """Also after a move into a folder such as `src`, or out of one."""
    return found is not None and (f"/{path}".endswith(f"/{found}") or found.endswith(f"/{path}"))
