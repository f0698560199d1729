"""The result of `find`, as plain data and as lines for a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count
from commit_miner.report.trace import commit_line, commit_record

if TYPE_CHECKING:
    from commit_miner.trace.find.run import Candidate, Found


def candidate_record(candidate: "Candidate", found: "Found") -> dict[str, Any]:
    return {
        **commit_record(candidate.review),
        "score": candidate.score,
        "reasons": candidate.reasons,
        "convincing": found.is_convincing,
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
        score = style(f"{candidate.score:.2f}", "bold")
        yield f"{score}  {commit_line(candidate.review, style, 6)}"
        yield from (f"      {style(clean(reason), 'dim')}" for reason in candidate.reasons)
