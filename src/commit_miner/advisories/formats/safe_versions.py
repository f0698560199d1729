"""RustSec and RubySec, which list the patched and the unaffected versions as requirements."""

import re
from collections.abc import Iterable, Iterator, Mapping

from commit_miner.advisories.formats.fields import advisory, text, texts, values, withdrawn_on
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.ranges import Event, Range, in_order, paired

_CONSTRAINT = re.compile(r"(~>|[<>]=?|[=^~]|) *(\d[\w.+-]{0,100})")


def read_rustsec(record: object, markdown: str) -> Advisory:
    """`record` is the TOML at the top of the file."""
    title, _, details = markdown.strip().partition("\n")
    ranges = _ranges(texts(record, "versions.patched"), texts(record, "versions.unaffected"))
    tables = values(record, "affected.functions")
    return advisory(
        "RustSec",
        [details.strip(), *texts(record, "advisory.description")],
        ids=texts(record, "advisory.id", "advisory.aliases"),
        summary=text(record, "advisory.title") or title.lstrip("# "),
        affected=[Affected(text(record, "advisory.package"), "crates.io", ranges=ranges)],
        withdrawn=withdrawn_on([str(date) for date in values(record, "advisory.withdrawn")]),
        dates=map(str, values(record, "advisory.date")),
        symbols=(name for table in tables if isinstance(table, Mapping) for name in table),
        links=texts(record, "advisory.url", "advisory.references"),
    )


def read_rubysec(record: object) -> Advisory:
    ranges = _ranges(texts(record, "patched_versions"), texts(record, "unaffected_versions"))
    kinds = ("cve", "ghsa", "osvdb")
    return advisory(
        "RubySec",
        texts(record, "description"),
        ids=(f"{kind.upper()}-{number}" for kind in kinds for number in texts(record, kind)),
        summary=text(record, "title"),
        affected=[Affected(text(record, "gem", "engine", "library"), "RubyGems", ranges=ranges)],
        dates=texts(record, "date"),
        links=texts(record, "url", "related.url"),
    )


def _ranges(patched: Iterable[str], unaffected: Iterable[str]) -> tuple[Range, ...]:
    events = [event for requirement in patched for event in _bounds(requirement)]
    has_fix = any(kind != "introduced" for kind, _ in events)
    for requirement in unaffected:
        # Beside a patch, a later unaffected series is one that never had the flaw.
        events += (e for e in _bounds(requirement) if e[0] == "introduced" or not has_fix)
    return tuple(paired(in_order(events))) or (Range("0"),)


def _bounds(requirement: str) -> Iterator[Event]:
    """A safe range starts at its highest lower bound, as in `~> 2.0.9, >= 2.0.9.1`."""
    starts: list[Event] = []
    for operator, version in _CONSTRAINT.findall(requirement):
        if operator == "<":
            yield "introduced", version
        elif operator != "<=":
            starts.append(("last_affected" if operator == ">" else "fixed", version))
    yield from in_order(starts)[-1:]
