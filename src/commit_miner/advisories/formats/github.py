"""GitHub's global and repository advisories, as its REST and GraphQL APIs give them."""

from commit_miner.advisories.formats.fields import (
    TEXT_READ,
    advisory,
    text,
    texts,
    values,
    withdrawn_on,
)
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.prose import ranges_in
from commit_miner.advisories.ranges import Range


def read(record: object) -> Advisory:
    entries = list(values(record, "vulnerabilities.nodes", "vulnerabilities.edges.node"))
    entries = entries or list(values(record, "vulnerabilities"))
    repository = text(record, "source_code_location")
    withdrawn = withdrawn_on(texts(record, "withdrawn_at", "withdrawnAt"))
    return advisory(
        "GitHub",
        texts(record, "description"),
        ids=texts(record, "ghsa_id", "ghsaId", "cve_id", "identifiers.value"),
        summary=text(record, "summary"),
        affected=(_affected(entry, repository) for entry in entries),
        withdrawn=withdrawn or "withdrawn" * (text(record, "state") == "withdrawn"),
        dates=texts(record, "published_at", "publishedAt", "nvd_published_at"),
        cwes=texts(record, "cwes.cwe_id", "cwe_ids", "cwes.nodes.cweId"),
        symbols=texts(entries, "vulnerable_functions"),
        links=texts(record, "references", "references.url"),
    )


def _affected(entry: object, repository: str) -> Affected:
    written = text(entry, "vulnerable_version_range", "vulnerableVersionRange")
    first = text(
        entry,
        "first_patched_version",
        "first_patched_version.identifier",
        "firstPatchedVersion.identifier",
    )
    ranges = ranges_in(written[:TEXT_READ], "affected")
    if first:
        ranges = [(ranges[0] if ranges else Range())._replace(fixed=first), *ranges[1:]]
    elif patched := text(entry, "patched_versions"):
        ranges = ranges_in(f"Affected: {written}\n\nFixed: {patched}"[:TEXT_READ])
    return Affected(
        name=text(entry, "package.name"),
        ecosystem=text(entry, "package.ecosystem"),
        repository=repository,
        ranges=tuple(ranges),
    )
