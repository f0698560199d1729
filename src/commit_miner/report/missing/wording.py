"""What every format of `missing` says. Text from a repository is left for each to escape."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from commit_miner.redact import mask
from commit_miner.report.cards import explanation
from commit_miner.report.text import count, shipped
from commit_miner.report.trace import commit_record
from commit_miner.review.ranking import is_flagged
from commit_miner.trace.missing.findings import STATES

if TYPE_CHECKING:
    from commit_miner.history.presence import Evidence
    from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
    from commit_miner.trace.missing.series import Patch

_APPLIES = {
    "clean": "applies cleanly",
    "conflicts": "conflicts",
    "unknown": "not known whether it applies",
}
_HUNKS_LISTED = 20
_HUNKS_NAMED = 3


def upstream_record(commit: "UpstreamCommit") -> dict[str, Any]:
    review, finding = commit.review, commit.finding
    return {
        **commit_record(review),
        "type": review.type,
        "cwes": review.cwes,
        "security_score": review.security,
        "explanation": review.explanation,
        "verdict": review.decision,
        "released_in": review.released_in,
        "advisories": review.advisories,
        "twin_of": review.twin_of,
        "state": finding.state,
        "lacking": finding.is_lacking,
        "match": finding.match,
        "how": finding.how,
        "applies": finding.applies,
        "after": finding.after,
        "follow_ups": finding.follow_ups,
        "needed_by": commit.needed_by,
        "repairs": commit.repairs,
        "order": commit.order,
        "note": finding.note or None,
        "hunks": [
            {"state": hunk.state, "path": mask(hunk.path or hunk.upstream_path), "line": hunk.line}
            for hunk in hunks(commit)
        ],
    }


def patch_record(patch: "Patch") -> dict[str, Any]:
    conflicts = list(map(mask, patch.conflicts))
    return {"sha": patch.commit.finding.sha, "file": patch.name, "conflicts": conflicts}


def hunks(commit: "UpstreamCommit") -> list["Evidence"]:
    """The hunks that show its state, flawed ones first."""
    found = commit.finding.presence.hunks if commit.finding.presence else ()
    return sorted(found, key=lambda h: (h.state != "flawed", h.state != "unsure"))[:_HUNKS_LISTED]


def place(hunk: "Evidence") -> str:
    where = mask(hunk.path or hunk.upstream_path) + f":{hunk.line}" * bool(hunk.line)
    return f"{hunk.state} at {where}"


def state(commit: "UpstreamCommit") -> str:
    return commit.finding.state.replace("_", " ")


def score(commit: "UpstreamCommit") -> str:
    """The security score and CWEs of a flagged commit; empty for any other."""
    review = commit.review
    if not is_flagged(review) or review.security is None:
        return ""
    return " ".join([f"{review.security:.0%}", *review.cwes])


def remarks(commit: "UpstreamCommit") -> list[str]:
    review, finding = commit.review, commit.finding
    after, follow_ups = (" ".join(s[:10] for s in x) for x in (finding.after, finding.follow_ups))
    is_shown = finding.is_lacking and (is_flagged(review) or finding.state != "missing")
    doubts = [hunk for hunk in hunks(commit) if is_shown and hunk.state in ("flawed", "unsure")]
    parts = [
        commit.needed_by and f"needed by {commit.needed_by[:10]}",
        commit.repairs and f"repairs {commit.repairs[:10]}",
        finding.match and f"as {finding.match[:10]}, matched by {finding.how}",
        finding.note,
        ", ".join(map(place, doubts[:_HUNKS_NAMED])),
        _APPLIES.get(finding.applies or "") or (after and f"applies after {after}"),
        follow_ups and f"repaired by {follow_ups}",
        f"order {commit.order}" * (finding.applies in ("clean", "after")),
        *shipped(review),
        f"{review.verdict.decision}ed as a security fix" if review.verdict else "",
        explanation(review),
    ]
    return list(filter(None, parts))


def backlog_summary(backlog: "Backlog", shown: int) -> Iterator[str]:
    sides, total = backlog.sides, len(backlog.commits)
    if sides.copy is not None:
        where = f" It holds upstream's {sides.layout.upstream}" * bool(sides.layout.upstream)
        where += f" Its files are in {sides.layout.copy}" * bool(sides.layout.copy)
        yield mask(f"The copy is nearest to {sides.release or sides.tip[:10]}.{where}")
    states = Counter(commit.finding.state for commit in backlog.commits)
    parts = [f"{states[one]:,} {one.replace('_', ' ')}" for one in STATES if states[one]]
    listed = f": {', '.join(parts)}" if parts else ""
    yield f"{count(total, 'upstream commit')} since {backlog.base[:10]}{listed}."
    if not sides.is_related:
        yield (
            "The two share no history. Unless you gave it as --from BASE..HEAD, that fork point "
            "was judged from their files."
        )
    if shown < total:
        yield f"Filters hide {total - shown:,} of them."
    if unjudged := backlog.unjudged:
        yield f"{count(len(unjudged), 'commit')} that the branch lacks could not be judged."


def series_summary(patches: Sequence["Patch"], folder: str) -> Iterator[str]:
    apart = [patch for patch in patches if patch.conflicts]
    written = len(patches) - len(apart)
    yield f"Wrote a series of {written:,} patch{'es' * (written != 1)} to {folder}."
    if apart:
        yield f"Set apart in its folder conflicts, to be applied by hand: {len(apart):,}"
    for patch in apart:
        review = patch.commit.review
        yield f"  {review.sha[:10]}  {review.subject[:60]}: {mask(', '.join(patch.conflicts))}"
