"""The results of `find`, `missing` and `origin`, as plain data and as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count
from commit_miner.review.records import Review

if TYPE_CHECKING:
    from commit_miner.trace.find.run import Candidate, Found
    from commit_miner.trace.missing.run import Backlog, UpstreamCommit
    from commit_miner.trace.origin.run import Origin

_STATES = {
    "missing": "red",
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
_TAGS_IN_FULL = 8


def candidate_record(candidate: "Candidate", found: "Found") -> dict[str, Any]:
    return {
        **_named(candidate.review),
        "score": candidate.score,
        "reasons": candidate.reasons,
        "convincing": found.is_convincing,
    }


def upstream_record(commit: "UpstreamCommit") -> dict[str, Any]:
    review, finding = commit.review, commit.finding
    return {
        **_named(review),
        "type": review.type,
        "cwes": review.cwes,
        "security_score": review.probabilities.get("security_fix"),
        "verdict": review.decision,
        "state": finding.state,
        "match": finding.match,
        "how": finding.how,
        "applies": finding.applies,
        "after": finding.after,
        "order": commit.order,
        "note": finding.note or None,
    }


def origin_record(origin: "Origin") -> dict[str, Any]:
    return {
        "fix": origin.fix.sha,
        "subject": Review.of(origin.fix).subject,
        "known": bool(origin.suspects),
        "introduced_by": [suspect.commit.sha for suspect in origin.suspects],
        "candidates": [
            {**_named(Review.of(suspect.commit)), "score": suspect.score, "basis": suspect.basis}
            for suspect in origin.suspects
        ],
        "affected": origin.affected,
        "fixed": origin.fixed,
        "backports": origin.fixed_in[1:],
        "notes": origin.notes,
    }


def search_summary(found: "Found") -> Iterator[str]:
    for window in found.windows:
        yield clean(f"{window.claim.capitalize()}: {window.name}, {count(window.size, 'commit')}.")
    searched, read = count(found.searched, "commit"), count(found.read, "diff")
    yield f"Searched {searched} on all branches, and read {read}."
    yield from map(clean, found.notes)
    if not found.is_convincing:
        yield "Nothing is convincing: the fix may not be in this repository. These are the closest."


def found_lines(found: "Found", style: Style) -> Iterator[str]:
    yield from search_summary(found)
    for candidate in found.candidates:
        yield ""
        yield f"{style(f'{candidate.score:.2f}', 'bold')}  {_commit(candidate.review, style, 6)}"
        yield from (f"      {style(clean(reason), 'dim')}" for reason in candidate.reasons)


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
        yield f"{state}  {style.type(review.type, 15)}  {_commit(review, style, 33)}"
        after = " ".join(sha[:10] for sha in finding.after)
        remarks = [
            finding.match and f"as {finding.match[:10]}, matched by {finding.how}",
            finding.note,
            _APPLIES.get(finding.applies or "") or (after and f"applies after {after}"),
            f"order {commit.order}" * (finding.applies in ("clean", "after")),
            f"{review.verdict.decision}ed as a security fix" if review.verdict else "",
        ]
        yield " " * 16 + style(clean("; ".join(filter(None, remarks))), "dim")


def origin_lines(origin: "Origin", style: Style) -> Iterator[str]:
    yield f"Fix    {_commit(Review.of(origin.fix), style, 7)}"
    for suspect in origin.suspects:
        score = "named" if suspect.score is None else f"{suspect.score:.2f} "
        yield f"{style(score, 'bold')}  {_commit(Review.of(suspect.commit), style, 7)}"
        yield f"       {style(clean(suspect.basis), 'dim')}"
    is_named = not origin.suspects or origin.suspects[0].score is None
    label = "Affected" if is_named else "Affected, if the first is right"
    if not origin.suspects:
        yield "The origin is unknown, and so are the affected releases."
    elif origin.affected:
        yield clean(f"{label}: {count(len(origin.affected), 'tag')}: {_spans(origin)}")
    else:
        yield f"{label}: no tag has the flaw without the fix."
    if origin.fixed_in[1:]:
        yield f"Backported as {' '.join(sha[:10] for sha in origin.fixed_in[1:])}"
    yield from map(clean, origin.notes)


def _spans(origin: "Origin") -> str:
    """Long runs of neighbouring tags are given by their ends."""
    affected = set(origin.affected)
    runs = (list(run) for is_in, run in groupby(origin.tags, affected.__contains__) if is_in)
    is_short = len(affected) <= _TAGS_IN_FULL
    return ", ".join(
        ", ".join(run) if is_short or len(run) < 3 else f"{run[0]} to {run[-1]}" for run in runs
    )


def _named(review: Review) -> dict[str, Any]:
    return {"sha": review.sha, "subject": review.subject, "date": review.date or None}


def _commit(review: Review, style: Style, used: int) -> str:
    subject = style.fit(clean(review.subject), used + 24)
    return f"{style(review.sha[:10], 'yellow')}  {review.date:10}  {subject}"
