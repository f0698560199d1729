"""The state of every upstream commit in a branch."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from commit_miner.history import Commit, read_commits
from commit_miner.history.fingerprints import fingerprint
from commit_miner.trace.missing.edits import Standing
from commit_miner.trace.missing.matching import Branch, How, Match, assign
from commit_miner.trace.missing.novelty import Novelty
from commit_miner.trace.missing.picking import Applies, Fit, Picker
from commit_miner.trace.missing.reverts import Reverts
from commit_miner.trace.missing.sides import Sides
from commit_miner.trace.missing.states import State
from commit_miner.trace.missing.tip import Tip
from commit_miner.trace.reading import read_ahead


@dataclass(frozen=True)
class Finding:
    sha: str
    state: State
    match: str | None = None
    """The branch's commit that carries it, or did until it was reverted."""
    how: How | None = None
    applies: Applies | None = None
    """Only for what the branch lacks."""
    after: tuple[str, ...] = ()
    """Upstream commits to pick first, in order."""
    note: str = ""

    @property
    def is_lacking(self) -> bool:
        """Upstream has it, and the branch does not though it may need it."""
        return self.applies is not None


class _Seen(NamedTuple):
    """What is kept of an upstream commit once its diff has gone by."""

    fit: Fit
    is_foreign: bool
    standing: Counter[Standing]
    problem: str | None

    def is_wholly(self, standing: Standing) -> bool:
        return self.standing[standing] == self.standing.total() > 0


class Comparison:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._seen: dict[str, _Seen] = {}
        self._options: dict[str, list[Match]] = {}
        self.shas = [sha for sha, entry in sides.offered.items() if len(entry.parents) < 2]
        """Upstream's non-merge commits since the fork point, oldest first."""

    @cached_property
    def _upstream(self) -> Reverts:
        return Reverts(self._sides.upstream, self._sides.head, self._sides.offered)

    @cached_property
    def _in_branch(self) -> Reverts:
        return Reverts(self._sides.fork, self._sides.tip, self._sides.own)

    def findings(self, on_read: Callable[[list[Commit]], None] = lambda _: None) -> list[Finding]:
        """One for each of `shas`, after any older commit that the branch reverted by itself."""
        with read_ahead(self._sides.upstream, self.shas) as batches:
            branch, tip = self._read_branch()
            picker, novelty = Picker(tip), Novelty(tip)
            for batch in batches:
                tip.learn(batch)
                for commit in batch:
                    standing = self._match(commit, branch, tip)
                    fit, is_foreign = picker.fit(commit), novelty.is_foreign(commit)
                    self._seen[commit.sha] = _Seen(fit, is_foreign, standing, commit.problem)
                    novelty.learn(commit)
                on_read(batch)
        settled = assign(self._options)
        return [
            *self._dropped({match.sha for matches in settled.values() for match in matches}),
            *(self._finding(sha, settled) for sha in self.shas),
        ]

    def _read_branch(self) -> tuple[Branch, Tip]:
        sides, prints, renames = self._sides, [], {}
        for commit in read_commits(sides.fork, list(sides.own)):
            renames.update({file.old_path: file.path for file in commit.files if file.old_path})
            if not commit.is_clean_merge:
                prints.append(fingerprint(commit, sides.own[commit.sha].authored))
        return Branch(prints), Tip(sides.fork, sides.tip, renames, sides.prefix)

    def _match(self, commit: Commit, branch: Branch, tip: Tip) -> Counter[Standing]:
        """Note its possible backports, and return its standing at the tip if that will matter."""
        print_ = fingerprint(commit, self._sides.offered[commit.sha].authored)
        self._upstream.watch(print_)
        standing = cache(lambda: tip.standing(commit))
        if commit.sha in self._sides.merged:
            matches = [Match(commit.sha, "ancestry", is_exact=True, strength=0)]
        else:
            paths = print_.paths.union(filter(None, map(tip.path, print_.paths)))
            matches = branch.matches(print_, paths, standing)
        if matches:
            self._options[commit.sha] = matches
        is_wanted = matches or not self._sides.is_related or self._upstream.target(commit.sha)
        return standing() if is_wanted else Counter()

    def _finding(self, sha: str, settled: Mapping[str, Sequence[Match]]) -> Finding:
        seen, matches = self._seen[sha], settled.get(sha, ())
        if by := self._upstream.undoer(sha):
            match, how = (matches[0].sha, matches[0].how) if matches else (None, None)
            return Finding(sha, "reverted", match, how, note=f"upstream reverted it in {by[:10]}")
        if matches:
            return self._matched(sha, matches)
        target = self._upstream.target(sha)
        # A revert may bring a replacement, so the files must show that nothing is left to do.
        if target in self._seen and target not in settled and seen.is_wholly("after"):
            return Finding(sha, "not_applicable", note="it reverts a commit that the branch lacks")
        if seen.is_wholly("after") and not self._sides.is_related:
            return Finding(sha, "present", how="content", note="the files already hold its change")
        if seen.is_foreign and seen.fit.applies != "clean":
            note = "the branch does not have the code that it changes"
            return Finding(sha, "not_applicable", after=seen.fit.after, note=note)
        return Finding(sha, "missing", None, None, *seen.fit, seen.problem or "")

    def _matched(self, sha: str, matches: Sequence[Match]) -> Finding:
        """History says that the branch took it; the files decide whether it stayed."""
        seen, undoer = self._seen[sha], self._in_branch.undoer
        match = next((match for match in matches if not undoer(match.sha)), matches[0])
        by = undoer(match.sha) or undoer(sha)
        if seen.is_wholly("before") or (by and not seen.is_wholly("after")):
            note = f"the branch reverted it in {by[:10]}" if by else "the old code is back"
            return Finding(sha, "reverted", match.sha, match.how, *seen.fit, note)
        if left := seen.standing["before"]:
            note = f"{left} of its {seen.standing.total()} hunks are not in the branch"
            return Finding(sha, "adapted", match.sha, match.how, note=note)
        return Finding(sha, "present" if match.is_exact else "adapted", match.sha, match.how)

    def _dropped(self, matched: set[str]) -> Iterator[Finding]:
        """Commits from before the fork point that upstream still has and the branch took out."""
        sides = self._sides
        for sha, by in self._in_branch.undone() if sides.is_related else ():
            if (
                sha in sides.own
                or sha in sides.offered
                or by in matched
                or self._upstream.undoer(sha)
            ):
                continue
            is_upstream = sides.upstream.find_commits([sha]) != [None]
            if is_upstream and not sides.upstream.run("rev-list", "-1", sha, f"^{sides.base}"):
                note = f"the branch reverted it in {by[:10]}"
                yield Finding(sha, "reverted", sha, "ancestry", "unknown", note=note)
