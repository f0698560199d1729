"""Commits from before the fork point whose change the branch has taken out."""

import re
from collections.abc import Collection, Iterable, Iterator

from commit_miner.history import git, read_commits
from commit_miner.history.patches import decode_path
from commit_miner.history.presence import Change, Evidence, Objects, Tree
from commit_miner.history.presence.edits import Edit
from commit_miner.trace.missing.findings import Finding, State
from commit_miner.trace.missing.losses import Losses
from commit_miner.trace.missing.reverts import Reverts
from commit_miner.trace.missing.sides import Sides
from commit_miner.trace.missing.tip import Tip

LOOK_BACK = 2000
"""How many commits before the fork point are checked by content."""
_SHA = re.compile(rb"[0-9a-f]{40,64}")


def undone_before_fork(
    sides: Sides, upstream: Objects, tip: Tip, reverts: Reverts, backports: Collection[str]
) -> list[Finding]:
    """Oldest first. `backports` are the branch's commits that upstream made too."""
    named = dict(_named(sides, reverts, backports))
    base, head = upstream.tree(sides.base), upstream.tree(sides.head)
    losses = Losses(base, head, tip)
    recent = _recent(sides) if losses.paths else {}
    findings, read = [], set[str]()
    # A commit that moved code leads to those that changed it in its old file.
    while unread := [sha for sha in {**losses.touching(recent), **named} if sha not in read]:
        read.update(unread)
        for commit in read_commits(sides.upstream, unread):
            change = Change(commit, upstream)
            states = {_relapse(change, e, tip, (base, head)) for e in losses.suspects(change)}
            if finding := _finding(change, states, named.get(commit.sha), tip):
                findings.append(finding)
    ages = {sha: age for age, sha in enumerate(recent)}
    return sorted(findings, key=lambda finding: -ages.get(finding.sha, LOOK_BACK))


def _finding(
    change: Change, states: Collection[str | None], revert: str | None, tip: Tip
) -> Finding | None:
    state: State = "reverted"
    if revert:
        note = f"the branch reverted it in {revert[:10]}"
    elif "flawed" in states:
        note = "it is older than the fork point, but the old code is back"
    elif "unsure" in states:
        state = "unsure"
        note = "it is older than the fork point, and the branch has reworked its code"
    else:
        return None
    sha, presence = change.commit.sha, change.presence_in(tip.tree, path_of=tip.known_path)
    finding = Finding(sha, state, sha, "ancestry", "unknown", (), note, (), presence)
    return finding if presence.is_lacking else None


def _relapse(change: Change, edit: Edit, tip: Tip, upstream: Iterable[Tree]) -> str | None:
    """`flawed` or `unsure`, if the branch is so of an edit that `upstream` has kept."""
    ours = change.evidence(edit, tip.tree, copies=True, path_of=tip.known_path)
    if ours.state not in ("flawed", "unsure") or ours.is_copy:
        return None

    def is_kept(theirs: Evidence) -> bool:
        return theirs.state == "fixed" or (theirs.has_new_lines and not ours.has_new_lines)

    for tree in upstream:  # The quick look mostly settles it.
        if not any(is_kept(change.evidence(edit, tree, copies=c)) for c in (False, True)):
            return None
    return ours.state


def _named(sides: Sides, reverts: Reverts, backports: Collection[str]) -> Iterator[tuple[str, str]]:
    """Those that a commit of the branch says it reverts, however old they are, with that commit."""
    for sha, by in reverts.undone() if sides.is_related else ():
        if sha in sides.own or sha in sides.offered or by in backports:
            continue
        is_upstream = sides.upstream.find_commits([sha]) != [None]
        if is_upstream and not sides.upstream.run("rev-list", "-1", sha, f"^{sides.base}"):
            yield sha, by


def _recent(sides: Sides) -> dict[str, list[str]]:
    """The commits just before the fork point, newest first, with the paths that each changed."""
    shas = sides.upstream.run(
        "rev-list", "--no-merges", "--date-order", f"-{LOOK_BACK}", sides.base
    )
    listing = sides.upstream.stream("diff-tree", "--stdin", "-r", "-z", "--name-only", stdin=shas)
    found, paths = dict[str, list[str]](), list[str]()
    for entry in git.split(listing, b"\0"):
        if _SHA.fullmatch(entry):
            paths = found[entry.decode()] = []
        else:
            paths.append(decode_path(entry))
    return found
