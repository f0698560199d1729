"""The state of every upstream commit in a branch. History proposes, and the files decide."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

from commit_miner.history import Commit, read_commits
from commit_miner.history.code import main_files
from commit_miner.history.fingerprints import fingerprint
from commit_miner.history.presence import Change, Evidence, Objects, Presence
from commit_miner.history.presence.edits import Edit
from commit_miner.trace.missing.allowances import (
    LaterBackports,
    LaterChanges,
    Rewrites,
    allow_adaptation,
    allow_merged,
    kept_upstream,
)
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.matching import Branch, Match, assign
from commit_miner.trace.missing.novelty import Novelty
from commit_miner.trace.missing.picking import Fit, Picker
from commit_miner.trace.missing.repairs import Repairs
from commit_miner.trace.missing.reverts import Reverts
from commit_miner.trace.missing.sides import Sides
from commit_miner.trace.missing.states import Observed, decide
from commit_miner.trace.missing.tip import Tip
from commit_miner.trace.missing.undone import undone_before_fork
from commit_miner.trace.reading import read_ahead

_EDITS_GLANCED = 12
_LARGEST_UNASKED = 400
"""A commit of more changed lines is searched for only if it is wanted or has a backport."""

OnRead = Callable[[list[Commit]], Collection[str]]
"""Is shown upstream's commits as they are read, and names those that deserve a full search."""


def compare(sides: Sides, on_read: OnRead = lambda _: ()) -> list[Finding]:
    """A finding for each upstream commit since the fork point but clean merges, oldest first.

    Before them come any older commits that the branch has undone.
    """
    with ExitStack() as stack:
        batches = stack.enter_context(read_ahead(sides.upstream, list(sides.offered)))
        upstream = fork = stack.enter_context(Objects(sides.upstream))
        if sides.fork != sides.upstream:
            fork = stack.enter_context(Objects(sides.fork))
        comparison = _Comparison(sides, upstream, fork)
        for batch in batches:
            commits = [commit for commit in batch if not commit.is_clean_merge]
            wanted = on_read(commits)
            for commit in commits:
                comparison.observe(commit, is_wanted=commit.sha in wanted)
        return comparison.findings()


class _Comparison:
    def __init__(self, sides: Sides, upstream: Objects, fork: Objects) -> None:
        self._sides, self._upstream, self._fork = sides, upstream, fork
        prints, renames = [], sides.renames
        candidates = sides.shared_backports | sides.own
        for commit in read_commits(sides.fork, list(candidates)):
            if commit.sha in sides.own:
                renames.update({file.old_path: file.path for file in commit.files if file.old_path})
            if not commit.is_clean_merge:
                prints.append(fingerprint(commit, candidates[commit.sha].authored))
        self._branch = Branch(prints)
        self._tip = Tip(sides.copy or fork.tree(sides.tip), renames, sides.layout)
        self._picker, self._novelty = Picker(self._tip), Novelty(self._tip)
        self._head, self._kept = upstream.tree(sides.head), set[Edit]()
        self._repairs, self._rewrites = Repairs(), Rewrites(self._head)
        self._upstream_reverts = Reverts(sides.upstream, sides.head, sides.offered)
        self._branch_reverts = Reverts(sides.fork, sides.tip, sides.own)
        self._base = upstream.tree(sides.base)
        self._last_merged = upstream.tree(next(reversed(sides.merged), sides.base))
        self._observed: dict[str, Observed] = {}
        self._options: dict[str, list[Match]] = {}

    def observe(self, commit: Commit, *, is_wanted: bool) -> None:
        """Keep what will be needed of a commit once its diff has gone by."""
        tip, change = self._tip, Change(commit, self._upstream)
        tip.learn(commit)
        matches = self._propose(change)
        fit, is_foreign = self._picker.fit(commit), self._novelty.is_foreign(commit)
        self._novelty.learn(commit)
        self._repairs.learn(commit)
        self._rewrites.learn(commit)
        presence = None
        if matches:
            self._options[commit.sha] = matches
            presence = self._look_for_backport(change, is_wanted=is_wanted)
            if commit.sha in self._sides.merged:
                presence = allow_merged(presence, change, self._last_merged)
            self._kept |= kept_upstream(presence, change, self._head)
            self._rewrites.watch(hunk for hunk in presence.hunks if hunk.edit not in self._kept)
        elif is_wanted or self._may_be_settled(change, fit, is_foreign=is_foreign):
            presence = change.presence_in(tip.tree, path_of=tip.known_path)
        if presence and presence.state == "absent" and not is_foreign:
            # Otherwise upstream rewrote code that the branch has, and the flaw may be older.
            in_base = change.presence_in(self._base, copies=False)
            is_foreign = all(hunk.line for hunk in in_base.hunks)
        is_begun = presence is not None and not matches and self._is_begun(change, presence)
        is_outside = not any(tip.layout.path(f.path) or tip.path(f.path) for f in commit.files)
        is_outside = is_outside and bool(commit.files)
        self._observed[commit.sha] = Observed(
            fit, presence, is_foreign, is_begun, is_outside, commit.problem
        )

    def findings(self) -> list[Finding]:
        settled = assign(self._options)
        backports = {sha: self._standing(matches) for sha, matches in settled.items()}
        found = {finding.sha: finding for finding in self._decided(backports)}
        for sha, repairs in self._repairs.of.items():
            if open_ones := tuple(later for later in repairs if _is_open(found[later])):
                found[sha] = replace(found[sha], follow_ups=open_ones)
        matched = {match.sha for matches in settled.values() for match in matches}
        older = undone_before_fork(
            self._sides, self._upstream, self._tip, self._branch_reverts, matched
        )
        return [
            *(finding for finding in older if not self._upstream_reverts.undoer(finding.sha)),
            *reversed(found.values()),
        ]

    def _propose(self, change: Change) -> list[Match]:
        """The branch's commits that may carry this one."""
        commit, glance = change.commit, cache(partial(self._glance, change))
        print_ = fingerprint(commit, self._sides.offered[commit.sha].authored)
        self._upstream_reverts.watch(print_)
        if commit.sha in self._sides.merged:
            return [Match(commit.sha, "ancestry", is_exact=True, strength=0)]
        paths = print_.paths.union(filter(None, map(self._tip.path, print_.paths)))
        return self._branch.matches(print_, paths, glance)

    def _glance(self, change: Change) -> Presence:
        """What the branch shows of a sample of a commit's edits."""
        tip, sample = self._tip, change.edits[:: 1 + len(change.edits) // _EDITS_GLANCED]
        return Presence.of(change.evidence(e, tip.tree, path_of=tip.known_path) for e in sample)

    def _look_for_backport(self, change: Change, *, is_wanted: bool) -> Presence:
        """A sweeping commit with no sign of it in a sample is unsure, without more search."""
        is_sweeping = len(change.edits) > 4 * _EDITS_GLANCED
        if is_sweeping and not is_wanted and change.commit.sha not in self._sides.merged:
            hunks = self._glance(change).hunks
            if all(hunk.state != "fixed" for hunk in hunks):
                return Presence.of([*hunks, Evidence("unsure", change.edits[-1].file.path)])
        return change.presence_in(self._tip.tree, path_of=self._tip.known_path)

    def _may_be_settled(self, change: Change, fit: Fit, *, is_foreign: bool) -> bool:
        """Whether a commit with no backport may be there, or not apply. Most fail this early."""
        tip = self._tip
        if sum(file.added + file.removed for file in main_files(change.commit)) > _LARGEST_UNASKED:
            return False
        if not is_foreign and (fit.applies == "clean" or not tip.may_hold(change.commit)):
            return False
        return all(
            change.evidence(edit, tip.tree, path_of=tip.known_path).state in ("fixed", "absent")
            for edit in change.edits
            if edit.file.change != "added" or not is_foreign
        )

    def _is_begun(self, change: Change, presence: Presence) -> bool:
        """Whether enough of a partly fixed commit's new lines are there that it is no accident."""
        made = [
            hunk.edit
            for hunk in presence.hunks
            if presence.state == "partly_fixed" and hunk.state == "fixed" and hunk.edit
        ]
        telling = [edit for edit in made if any(edit.weights[at] == 1 for at in edit.added)]
        if any(hunk.is_copy for hunk in presence.hunks):
            return True
        return 4 * len(telling) >= len(presence.hunks) and any(
            change.evidence(edit, self._base).state != "fixed" for edit in telling
        )

    def _standing(self, matches: Sequence[Match]) -> Match:
        """The best of them that the branch has not reverted."""
        return next((m for m in matches if not self._branch_reverts.undoer(m.sha)), matches[0])

    def _decided(self, backports: Mapping[str, Match]) -> Iterator[Finding]:
        """Newest first, since a later commit may explain why an earlier one's lines are gone."""
        later, adapted = LaterChanges(), self._adaptations(backports)
        taken = Counter(match.sha for match in backports.values())
        replaced = LaterBackports((p for p in self._branch.prints if p.sha in taken), self._kept)
        for sha, observed in reversed(self._observed.items()):
            match, presence = backports.get(sha), observed.presence
            if presence and match:
                presence = later.allow(self._rewrites.allow(presence), "unsure", "flawed")
                presence = replaced.allow(presence, match.sha)
                # An exact copy of two commits is the backport of one, and cannot vouch for both.
                if match.sha in adapted and not (match.is_exact and taken[match.sha] > 1):
                    backport = later.allow(adapted[match.sha], "unsure", "flawed")
                    presence = allow_adaptation(presence, replaced.allow(backport, match.sha))
            elif presence:
                presence = later.allow(presence, "unsure")
            if presence:
                later.learn(presence)
            undoer = self._branch_reverts.undoer
            target = self._upstream_reverts.target(sha)
            yield decide(
                sha,
                observed._replace(presence=presence),
                match,
                reverted_upstream=self._upstream_reverts.undoer(sha),
                reverted_in_branch=undoer(sha) or (undoer(match.sha) if match else None),
                reverts_lacking=target in self._observed and target not in backports,
            )

    def _adaptations(self, backports: Mapping[str, Match]) -> dict[str, Presence]:
        """For each altered backport that the files do not plainly confirm, whether it stands."""
        doubtful = {
            match.sha: None
            for sha, match in backports.items()
            if (presence := self._observed[sha].presence)
            and match.how != "ancestry"
            and any(hunk.state == "unsure" for hunk in presence.hunks)
        }
        tree = self._tip.tree
        path_of = self._tip.known_path if self._sides.copy else lambda _: None
        return {
            commit.sha: Change(commit, self._fork).presence_in(tree, path_of=path_of)
            for commit in read_commits(self._sides.fork, list(doubtful))
        }


def _is_open(repair: Finding) -> bool:
    """One that changes lines which the branch has yet to get is needed once it gets them."""
    return repair.is_lacking or (not repair.match and repair.state != "reverted")
