"""The one rule from what history proposes and the files show to a commit's state."""

from typing import NamedTuple

from commit_miner.history.presence import Presence
from commit_miner.trace.missing.findings import Finding, State
from commit_miner.trace.missing.matching import Match
from commit_miner.trace.missing.picking import Fit


class Observed(NamedTuple):
    fit: Fit
    presence: Presence | None
    """None if nothing hinted that the branch has it."""
    is_foreign: bool
    """History says that the branch never had the code that it changes, or dropped that code."""
    is_begun: bool
    """Some of its new lines came into the branch after the fork point."""
    is_outside: bool
    """It changes nothing in the folder of upstream that was copied."""
    problem: str | None


def decide(
    sha: str,
    observed: Observed,
    match: Match | None,
    *,
    reverted_upstream: str | None,
    reverted_in_branch: str | None,
    reverts_lacking: bool,
) -> Finding:
    """`reverts_lacking` says that the commit reverts one that the branch never took."""
    presence = observed.presence
    shown = presence.state if presence else None
    how = match.how if match else None

    def finding(state: State, note: str = "", *, is_lacking: bool = False) -> Finding:
        applies = observed.fit.applies if is_lacking else None
        after = observed.fit.after if is_lacking or state == "not_applicable" else ()
        by = match.sha if match else None
        return Finding(sha, state, by, how, applies, after, note, presence=presence)

    if reverted_upstream:
        return finding("reverted", f"upstream reverted it in {reverted_upstream[:10]}")
    if match and shown == "fixed":
        return finding("present" if match.is_exact else "adapted")
    # A revert may bring a replacement, so the files must show that nothing is left to do.
    if reverts_lacking and shown in ("fixed", "absent"):
        return finding("not_applicable", "it reverts a commit that the branch lacks")
    if shown == "fixed":
        how = "content"
        return finding("present", "the files already hold its change")
    if shown == "absent" and (observed.is_foreign or (match and match.is_exact)):
        return finding("not_applicable", "the branch does not have the code that it changes")
    if observed.is_outside and shown in (None, "absent", "flawed") and not _is_seen(presence):
        return finding("not_applicable", "it changes nothing in the folder that was copied")
    if match and reverted_in_branch:
        note = f"the branch reverted it in {reverted_in_branch[:10]}"
        return finding("reverted", note, is_lacking=True)
    if presence and shown == "partly_fixed" and (match or observed.is_begun):
        left = sum(hunk.state == "flawed" for hunk in presence.hunks)
        note = f"the branch lacks {left} of its {len(presence.hunks)} hunks"
        if any(hunk.is_copy for hunk in presence.hunks):
            note = "the branch has a copy of the code that is not fixed"
        return finding("partly_fixed", note, is_lacking=True)
    if match and shown == "flawed" and match.is_exact:
        return finding("reverted", "the old code is back", is_lacking=True)
    if match and shown == "flawed":
        return finding("missing", "the old code is there despite the backport", is_lacking=True)
    if match:
        return finding("unsure", "the files do not confirm the backport", is_lacking=True)
    return finding("missing", observed.problem or "", is_lacking=True)


def _is_seen(presence: Presence | None) -> bool:
    return presence is not None and any(hunk.path for hunk in presence.hunks)
