"""The result of `origin`, as plain data and as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count
from commit_miner.report.trace import commit_line, commit_record
from commit_miner.review.records import Review

if TYPE_CHECKING:
    from commit_miner.trace.origin.run import Origin

_TAGS_IN_FULL = 8


def origin_record(origin: "Origin") -> dict[str, Any]:
    return {
        "fix": origin.fix.sha,
        "subject": Review.of(origin.fix).subject,
        "known": bool(origin.suspects),
        "introduced_by": [suspect.commit.sha for suspect in origin.suspects],
        "candidates": [
            {
                **commit_record(Review.of(suspect.commit)),
                "score": suspect.score,
                "basis": suspect.basis,
            }
            for suspect in origin.suspects
        ],
        "affected": origin.affected,
        "fixed": origin.fixed,
        "backports": origin.fixed_in[1:],
        "notes": origin.notes,
    }


def origin_lines(origin: "Origin", style: Style) -> Iterator[str]:
    yield f"Fix    {commit_line(Review.of(origin.fix), style, 7)}"
    for suspect in origin.suspects:
        score = "named" if suspect.score is None else f"{suspect.score:.2f} "
        yield f"{style(score, 'bold')}  {commit_line(Review.of(suspect.commit), style, 7)}"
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
