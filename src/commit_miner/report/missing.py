"""The result of `missing`, as plain data and as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count
from commit_miner.report.trace import commit_line, commit_record

if TYPE_CHECKING:
    from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit

_STATES = {
    "missing": "red",
    "partly_fixed": "red",
    "unsure": "red",
    "reverted": "yellow",
    "adapted": "cyan",
    "present": "green",
    "not_applicable": "dim",
}
_APPLIES = {
    "clean": "applies cleanly",
    "conflicts": "conflicts",
    "unknown": "not known whether it applies",
}


def upstream_record(commit: "UpstreamCommit") -> dict[str, Any]:
    review, finding = commit.review, commit.finding
    return {
        **commit_record(review),
        "type": review.type,
        "cwes": review.cwes,
        "security_score": review.probabilities.get("security_fix"),
        "explanation": review.explanation,
        "verdict": review.decision,
        "state": finding.state,
        "match": finding.match,
        "how": finding.how,
        "applies": finding.applies,
        "after": finding.after,
        "order": commit.order,
        "note": finding.note or None,
    }


def backlog_summary(backlog: "Backlog", shown: int) -> Iterator[str]:
    states = Counter[str](commit.finding.state for commit in backlog.commits)
    parts = [f"{states[state]:,} {state.replace('_', ' ')}" for state in _STATES if states[state]]
    total = len(backlog.commits)
    listed = f": {', '.join(parts)}" if parts else ""
    yield f"{count(total, 'upstream commit')} since {backlog.base[:10]}{listed}."
    if not backlog.is_related:
        yield (
            "The two share no history. Unless you gave it as --from BASE..HEAD, that fork point "
            "was judged from their files."
        )
    if shown < total:
        yield f"Filters hide {total - shown:,} of them."


def backlog_lines(commits: Sequence["UpstreamCommit"], style: Style) -> Iterator[str]:
    for commit in commits:
        review, finding = commit.review, commit.finding
        state = style(finding.state.replace("_", " ").ljust(14), _STATES[finding.state])
        yield f"{state}  {style.type(review.type, 15)}  {commit_line(review, style, 33)}"
        after = " ".join(sha[:10] for sha in finding.after)
        remarks = [
            finding.match and f"as {finding.match[:10]}, matched by {finding.how}",
            finding.note,
            _APPLIES.get(finding.applies or "") or (after and f"applies after {after}"),
            f"order {commit.order}" * (finding.applies in ("clean", "after")),
            f"{review.verdict.decision}ed as a security fix" if review.verdict else "",
        ]
        yield " " * 16 + style(clean("; ".join(filter(None, remarks))), "dim")
