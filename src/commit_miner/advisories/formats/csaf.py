"""CSAF 2: https://docs.oasis-open.org/csaf/csaf/v2.0/"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from commit_miner.advisories.formats.fields import TEXT_READ, advisory, text, texts, values
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.prose import ranges_in
from commit_miner.advisories.ranges import Event, Kind, in_order, paired
from commit_miner.history.releases import parse_version

_STATUSES: dict[str, Kind | None] = {
    "first_affected": "introduced",
    "last_affected": "last_affected",
    "known_affected": None,
    "first_fixed": "fixed",
    "fixed": "fixed",
}
_DESCRIBING = ("description", "details", "summary")

Products = Mapping[str, tuple[str, str]]
"""Each product id's name, and its version or range."""


def read(record: object) -> list[Advisory]:
    """An advisory for each of the document's vulnerabilities."""
    products = dict(_products(next(values(record, "product_tree"), None), "", ""))
    for link in values(record, "product_tree.relationships"):
        part = products.get(text(link, "product_reference"), ("", ""))
        products[text(link, "full_product_name.product_id")] = part
    flaws = list(values(record, "vulnerabilities")) or [None]
    shared = _notes(record, "document.notes")
    is_withdrawn = text(record, "document.category") == "csaf_withdrawn"
    return [
        advisory(
            "CSAF",
            (_notes(flaw, "notes") or shared) + _remedies(flaw),
            ids=texts(flaw, "cve", "ids.text") or texts(record, "document.tracking.id"),
            summary=text(flaw, "title") or text(record, "document.title") * (len(flaws) == 1),
            affected=_affected(flaw, products),
            withdrawn="withdrawn" * is_withdrawn,
            dates=texts(flaw, "release_date", "disclosure_date")
            + texts(record, "document.tracking.initial_release_date"),
            cwes=texts(flaw, "cwe.id", "cwes.id"),
            links=texts(flaw, "references.url", "remediations.url"),
        )
        for flaw in flaws
    ]


def _notes(node: object, path: str) -> list[str]:
    return texts([n for n in values(node, path) if text(n, "category") in _DESCRIBING], "text")


def _remedies(flaw: object) -> list[str]:
    remedies = values(flaw, "remediations")
    return texts([one for one in remedies if text(one, "category") == "vendor_fix"], "details")


def _products(node: object, name: str, version: str) -> Iterator[tuple[str, tuple[str, str]]]:
    category = text(node, "category")
    if category == "product_name":
        name = text(node, "name")
    elif category in ("product_version", "product_version_range"):
        version = text(node, "name")
    for product in values(node, "product", "full_product_names"):
        purl = unquote(text(product, "product_identification_helper.purl")).partition("?")[0]
        package, _, number = purl.rpartition("/")[2].partition("@")
        label, _, last = text(product, "name").rpartition(" ")
        if parse_version(last) and not (name or version):
            yield text(product, "product_id"), (package or label, number or last)
        else:
            yield text(product, "product_id"), (package or name, number or version)
    for branch in values(node, "branches"):
        yield from _products(branch, name, version)


def _affected(flaw: object, products: Products) -> Iterator[Affected]:
    events, listed = defaultdict[str, list[Event]](list), defaultdict[str, list[str]](list)
    for status, kind in _STATUSES.items():
        for product in texts(flaw, f"product_status.{status}"):
            name, version = products.get(product, ("", ""))
            if parse_version(version):
                events[name] += [(kind, version)] if kind else []
                listed[name] += [] if kind else [version]
                continue
            written = version.rpartition("/")[2][:TEXT_READ]  # Without `vers:scheme/`.
            spans = ranges_in(written, "fixed" if kind == "fixed" else "affected")
            events[name] += (event for span in spans for event in span.events)
    for name, found in events.items():
        if name or found:
            yield Affected(
                name, ranges=tuple(paired(in_order(found))), versions=tuple(listed[name])
            )
