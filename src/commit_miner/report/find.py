"""The result of `find`, as plain data and as lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count
from commit_miner.report.trace import commit_line, commit_record

if TYPE_CHECKING:
    from commit_miner.trace.find.results import Candidate, Copy, Found, Skipped

_SHOWN = 4
_MOST_SKIPPED = 20


def candidate_record(candidate: "Candidate", found: "Found") -> dict[str, Any]:
    return {
        **commit_record(candidate.review),
        "score": candidate.score,
        "reasons": candidate.reasons,
        "convincing": found.is_convincing,
        "released_in": candidate.released_in,
        "copies": [copy.sha for copy in candidate.copies],
        "advisory": next(iter(found.advisory.ids), None),
        "withdrawn": bool(found.advisory.withdrawn),
    }


def search_summary(found: "Found") -> Iterator[str]:
    yield clean(_understood(found))
    if found.advisory.withdrawn:
        yield clean(f"The advisory was {found.advisory.withdrawn.rstrip('.')}.")
    for window in found.windows:
        claim = window.claim[0].upper() + window.claim[1:]
        yield clean(f"{claim}: {window.name}, {count(window.size, 'commit')}.")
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
        copies = ", ".join(map(_copy, candidate.copies))
        for line in (*[f"also as {copies}"] * bool(copies), *candidate.reasons):
            yield f"      {style(clean(line), 'dim')}"


def _understood(found: "Found") -> str:
    advisory = found.advisory
    names = [one.name for one in advisory.affected if one.name]
    facts = [
        _some(list(advisory.ids)),
        _some(list(dict.fromkeys(names))),
        f"affected {_some(list(map(str, found.ranges)))}" if found.ranges else "",
        _some(list(advisory.cwes)),
        count(len(advisory.commits), "linked commit") if advisory.commits else "",
    ]
    return f"Read as {advisory.format}: {'; '.join(filter(None, facts)) or 'a description alone'}."


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(items[:_SHOWN]) + more


def _copy(copy: "Copy") -> str:
    about = " ".join(filter(None, ("merge" * copy.is_merge, copy.released_in)))
    return f"{copy.sha[:10]} ({about})" if about else copy.sha[:10]


def skipped_lines(skipped: Sequence["Skipped"]) -> Iterator[str]:
    """Every failure, but only a few of the advisories that have no fix here."""
    needless = [one for one in skipped if not one.is_failure]
    for one in (*needless[:_MOST_SKIPPED], *(one for one in skipped if one.is_failure)):
        yield clean(f"Skipped {one.name}. {one.reason.rstrip('.')}.")
    if more := len(needless[_MOST_SKIPPED:]):
        yield f"Skipped {more:,} more that are withdrawn or about other projects."
