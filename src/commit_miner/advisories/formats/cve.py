"""CVE JSON 5: https://cveproject.github.io/cve-schema/"""

import re
from collections.abc import Iterator

from commit_miner.advisories.formats.fields import (
    COMMIT_ID,
    TEXT_READ,
    advisory,
    in_english,
    text,
    texts,
    values,
)
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.prose import ranges_in
from commit_miner.advisories.ranges import Event, Range, in_order, paired
from commit_miner.history.releases import parse_version


def read(record: object) -> Advisory:
    cna = list(values(record, "containers.cna"))
    parts = [*cna, *values(record, "containers.adp")]
    affected = list(map(_affected, values(cna, "affected")))
    if not any(one.ranges or one.versions for one in affected):
        affected += map(_affected, values(record, "containers.adp.affected"))
    is_rejected = text(record, "cveMetadata.state").upper() == "REJECTED"
    return advisory(
        "CVE JSON 5",
        in_english(cna, "descriptions") + in_english(cna, "solutions"),
        ids=texts(record, "cveMetadata.cveId"),
        summary=text(cna, "title"),
        affected=(one for one in affected if one != Affected()),
        withdrawn=": ".join(["rejected", *in_english(cna, "rejectedReasons")[:1]]) * is_rejected,
        dates=texts(parts, "datePublic") + texts(record, "cveMetadata.datePublished"),
        cwes=texts(parts, "problemTypes.descriptions.cweId"),
        symbols=texts(parts, "affected.programRoutines.name", "affected.programFiles"),
        links=texts(parts, "references.url"),
    )


def _affected(entry: object) -> Affected:
    ranges, commits, listed, safe = list[Range](), list[Range](), list[str](), list[Event]()
    for span in values(entry, "versions"):
        version, status = text(span, "version"), text(span, "status")
        end = text(span, "lessThan", "lessThanOrEqual")
        has_end = next(values(span, "lessThan", "lessThanOrEqual", "changes"), None) is not None
        if _is_commit(end) or (text(span, "versionType") == "git" and "." not in version + end):
            commits += paired(_events(span)) if status == "affected" else ()
        elif status == "unaffected":
            safe += _safe_bounds(span)
            ranges += paired(_changes(span))
        elif status != "affected":
            continue
        elif has_end and (end or not _is_constraint(version)):
            ranges += paired((kind, _version(bound)) for kind, bound in _events(span))
        elif _is_constraint(version):
            ranges += ranges_in(version[:TEXT_READ], "affected")
        elif version and not _is_commit(version):
            listed.append(version)
    return Affected(
        name=text(entry, "packageName", "product"),
        repository=text(entry, "repo"),
        ranges=tuple(_closed([span for span in ranges if any(span)], listed, safe)),
        versions=tuple(listed),
        commit_ranges=tuple(commits),
    )


def _is_commit(version: str) -> bool:
    return bool(COMMIT_ID.fullmatch(version)) and (not version.isdigit() or len(version) == 40)


def _is_constraint(version: str) -> bool:
    return not parse_version(version) and not _is_commit(version) and bool(version)


def _version(bound: str) -> str:
    """The version in a bound such as `Apache Shop 1.2`; nothing for a series such as `1.*`."""
    words = (word for word in bound.split() if parse_version(word))
    return next((word for word in words if not re.search(r"\.x$", word, re.IGNORECASE)), "")


def _events(span: object) -> list[Event]:
    start, below, last = (text(span, key) for key in ("version", "lessThan", "lessThanOrEqual"))
    # Many records repeat the end as the start.
    events: list[Event] = [("introduced", "" if start in (below, last) else start)]
    events += (changes := list(_changes(span)))
    if not changes or changes[-1][0] == "introduced":
        events.append(("fixed", below) if below else ("last_affected", last))
    return events


def _changes(span: object) -> Iterator[Event]:
    changes: list[Event] = [
        ("introduced" if text(change, "status") == "affected" else "fixed", text(change, "at"))
        for change in values(span, "changes")
        if text(change, "status") in ("affected", "unaffected")
    ]
    yield from changes if any(_is_commit(at) for _, at in changes) else in_order(changes)


def _safe_bounds(span: object) -> list[Event]:
    """An unaffected range starts at a fix, unless it starts at the beginning."""
    start, below = _version(text(span, "version")), _version(text(span, "lessThan"))
    if (version := parse_version(start)) and version.numbers and start != below:
        return [("fixed", start)]
    if _is_constraint(written := text(span, "version")):
        return [("fixed", one.fixed) for one in ranges_in(written[:TEXT_READ], "unaffected")]
    return [("introduced", below)]


def _closed(ranges: list[Range], listed: list[str], safe: list[Event]) -> list[Range]:
    """Let the unaffected versions end the affected ones, where the record gives no other fix."""
    if not safe or any(span.fixed for span in ranges):
        return ranges
    events = [*safe, *(event for span in ranges for event in span.events)]
    ordered = in_order([*events, *(("introduced", version) for version in listed)])
    # What is unaffected below the first affected version is no fix.
    first = next((at for at, (kind, _) in enumerate(ordered) if kind != "fixed"), 0)
    return paired(ordered[first:]) or ranges
