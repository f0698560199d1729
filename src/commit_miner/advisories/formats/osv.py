"""OSV: https://ossf.github.io/osv-schema/"""

from commit_miner.advisories.formats.fields import advisory, text, texts, values, withdrawn_on
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.ranges import Event, Kind, Range, in_order, paired
from commit_miner.history.releases import parse_version

_KINDS: tuple[Kind, ...] = ("introduced", "fixed", "last_affected")
_GO_NOTE = ".\n\nNOTE: The source advisory for this report"  # Boilerplate about versions.


def read(record: object) -> Advisory:
    listed = "affected.ecosystem_specific"
    references = list(values(record, "references"))
    return advisory(
        "OSV",
        (details.partition(_GO_NOTE)[0] for details in texts(record, "details")),
        ids=texts(record, "id", "aliases", "upstream"),
        summary=text(record, "summary"),
        affected=map(_affected, values(record, "affected")),
        withdrawn=withdrawn_on(texts(record, "withdrawn")),
        dates=texts(record, "published", "database_specific.nvd_published_at"),
        cwes=texts(
            record,
            "database_specific.cwe_ids",
            "database_specific.CWE.id",
            "affected.database_specific.cwes.cweId",
        ),
        symbols=texts(record, f"{listed}.imports.symbols", f"{listed}.affects.functions"),
        links=texts(references, "url"),
        introducers=texts([one for one in references if text(one, "type") == "INTRODUCED"], "url"),
    )


def _affected(entry: object) -> Affected:
    spans = list(values(entry, "ranges"))
    git = [span for span in spans if text(span, "type") == "GIT"]
    numbered = [span for span in spans if text(span, "type") != "GIT"]
    # Go's database puts the real versions here when they are not those of a module.
    numbered = list(values(entry, "ecosystem_specific.custom_ranges")) or numbered
    return Affected(
        name=text(entry, "package.name"),
        ecosystem=text(entry, "package.ecosystem"),
        purl=text(entry, "package.purl"),
        repository=text(git, "repo"),
        ranges=tuple(one for span in numbered for one in _ranges(_events(span))),
        versions=tuple(texts(entry, "versions")),
        commit_ranges=tuple(one for span in git for one in _commit_ranges(_events(span))),
    )


def _events(span: object) -> list[Event]:
    events = values(span, "events")
    return [
        (kind, version) for event in events for kind in _KINDS for version in texts(event, kind)
    ]


def _ranges(events: list[Event]) -> list[Range]:
    """Events may come in any order, but the written one knows its ecosystem's rules best."""
    written, ordered = paired(events), in_order(events)
    is_whole = sum(bool(bound) for span in written for bound in span) == len(events)
    if (is_whole and all(map(_is_forward, written))) or not all(
        parse_version(v) for _, v in events
    ):
        return written
    return paired(ordered)


def _is_forward(span: Range) -> bool:
    start, end = parse_version(span.introduced), parse_version(span.fixed or span.last_affected)
    return bool(start and (not end or start.numbers <= end.numbers))


def _commit_ranges(events: list[Event]) -> list[Range]:
    """Commits have no order to pair them by, so a start with no end of its own is kept too."""
    ranges = paired(events)
    starts = {span.introduced for span in ranges}
    return ranges + [
        Range(sha) for kind, sha in events if kind == "introduced" and sha not in starts
    ]
