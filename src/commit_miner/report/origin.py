"""The result of `origin`, as plain data and as lines for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from commit_miner.redact import mask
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
        "introduced_by": origin.introduced_by,
        "candidates": [
            {
                **commit_record(Review.of(suspect.commit)),
                "score": suspect.score,
                "basis": mask(suspect.basis),
            }
            for suspect in origin.suspects
        ],
        "affected": origin.affected,
        "fixed": origin.fixed,
        "backports": origin.fixed_in[1:],
        "reopened_by": origin.reopened_by,
        "notes": origin.notes,
    }


def origin_lines(origin: "Origin", style: Style) -> Iterator[str]:
    yield f"Fix    {commit_line(Review.of(origin.fix), style, 7)}"
    for suspect in origin.suspects:
        score = "named" if suspect.score is None else f"{suspect.score:.2f} "
        yield f"{style(score, 'bold')}  {commit_line(Review.of(suspect.commit), style, 7)}"
        yield f"       {style(clean(mask(suspect.basis)), 'dim')}"
    if origin.suspects and not origin.introduced_by:
        yield "No suspect is likely enough to act on."
    if not origin.suspects:
        yield "The origin is unknown, and so are the affected releases."
    elif origin.affected:
        yield clean(f"Affected: {count(len(origin.affected), 'release')}: {_spans(origin)}")
    else:
        yield "Affected: no release has the flaw without the fix."
    for label, shas in (("Also fixed by", origin.fixed_in[1:]), ("Undone by", origin.reopened_by)):
        if shas:
            yield f"{label} {' '.join(sha[:10] for sha in shas)}"
    yield from map(clean, origin.notes)


def _spans(origin: "Origin") -> str:
    """Long runs of neighbouring tags are given by their ends."""
    affected = set(origin.affected)
    runs = (list(run) for is_in, run in groupby(origin.tags, affected.__contains__) if is_in)
    is_short = len(affected) <= _TAGS_IN_FULL
    return ", ".join(
        ", ".join(run) if is_short or len(run) < 3 else f"{run[0]} to {run[-1]}" for run in runs
    )
