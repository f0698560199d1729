"""Markdown for a pull request or a release: security, bugs, the rest, and each commit once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TextIO
from urllib.parse import quote

from commit_miner.report.cards import notes
from commit_miner.report.sources import short_name
from commit_miner.report.text import clean, count
from commit_miner.review import labels
from commit_miner.review.filters import Filters
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.saved import SavedScan, rank

_UNFINISHED = (labels.FAILED, labels.NOT_ANALYZED)
_MARKUP = re.compile(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])")
# A forge finds mentions, references, links, emoji and math after escapes are gone, but not in code.
_LIVE = re.compile(r"[@$]|[#!]\d|:[\w+-]+:|://|www\.|gh-\d|mailto:|xmpp:", re.IGNORECASE)


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    reviews = list(scan.reviews(filters))
    paragraphs = (*_opening(scan, filters, reviews), *_sections(scan, filters, reviews))
    out.write("\n\n".join(paragraphs) + "\n")


def inert(text: str) -> str:
    """`text` as Markdown that reads the same and does nothing. It must not start a line."""
    text = clean(text)
    if not _LIVE.search(text):
        return _escaped(text)
    return " ".join(_code(w) if _LIVE.search(w) else _escaped(w) for w in text.split(" "))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _opening(scan: SavedScan, filters: Filters, reviews: Sequence[Review]) -> Iterator[str]:
    info = scan.info
    yield f"# {inert(short_name(scan, info.source))}: {inert(str(scan.options))}"
    span = ""
    if len(reviews) > 1 and not filters and len({review.source for review in reviews}) == 1:
        span = f", from {_commit(scan, reviews[-1])} to {_commit(scan, reviews[0])}"
    models = sorted({review.scorer.model for review in reviews if review.scorer})
    engine = f"{scan.options.engine} engine" + f" ({inert(', '.join(models))})" * bool(models)
    yield f"{count(info.total, 'commit')}{span}. Scan `{info.id[:8]}`, {engine}."
    if filters:
        hidden = info.total - len(reviews)
        yield f"**Filtered:** {len(reviews):,} matched `{filters}`; {hidden:,} hidden."
    if unfinished := [f"{n:,} {name}" for name, n in info.statuses.items() if name != "complete"]:
        yield f"> **Not complete:** {', '.join(unfinished)}. A fix may be among them."
    if info.error:
        yield from (f"> **Error:** {inert(line)}" for line in info.error.split("\n"))
    if totals := scan.totals(filters.min_probability):
        rows = (f"| {type_} | {number:,} |" for type_, number in totals.items())
        yield "\n".join(["| Type | Commits |", "|---|--:|", *rows])


def _sections(scan: SavedScan, filters: Filters, reviews: Sequence[Review]) -> Iterator[str]:
    def listing(heading: str, listed: Sequence[Review]) -> Iterator[str]:
        if listed:
            yield f"{heading} ({len(listed):,})"
            yield "\n".join(_item(scan, review, with_source=is_fleet) for review in listed)

    is_fleet = any(review.source != scan.info.source for review in reviews)
    ranked, by_type = rank(reviews), defaultdict[str, list[Review]](list)
    rejected = [r for r in ranked if r.verdict and r.verdict.decision == "reject"]
    fixes = ranked[: len(ranked) - len(rejected)]
    placed = {review.sha for review in ranked}
    for review in reviews:
        if review.sha not in placed:
            by_type[review.type].append(review)

    yield from listing("## Likely security fixes", fixes)
    if fixes:
        yield "A score is a model's probability, not a severity or a confirmed flaw."
    elif scan.info.classified and not filters:
        yield f"No likely security fixes in the {count(scan.info.classified, 'commit')} reviewed."
    yield from listing("## Flagged, then rejected", rejected)
    # The ranking holds one copy of a fix that several repositories of a fleet picked.
    copies = [review for type_ in labels.SECURITY_TYPES for review in by_type.pop(type_, [])]
    yield from listing("## Copies of the above in other repositories", copies)
    yield from listing("## Not reviewed", [r for t in _UNFINISHED for r in by_type.pop(t, [])])
    yield from listing("## Bug fixes", by_type.pop(labels.BUG_FIX, []))
    if by_type:
        yield f"## Other changes ({sum(map(len, by_type.values())):,})"
    for type_ in labels.TYPES:
        yield from listing(f"### {type_}", by_type.get(type_, []))


def _item(scan: SavedScan, review: Review, *, with_source: bool) -> str:
    is_unread = review.status == "pending" and not review.message
    subject = "Awaiting review" if is_unread else inert(review.subject.strip())
    remarks = [
        *_findings(review),
        *([f"in {inert(short_name(scan, review.source))}"] if with_source else []),
        *(f"**{inert(note.strip())}**" for note in notes(review)),
    ]
    return " · ".join([f"- {_commit(scan, review)} {subject}", *remarks])


def _findings(review: Review) -> Iterator[str]:
    categories = [CATEGORIES[id_] for id_ in review.labels]
    if review.type in labels.SECURITY_TYPES:
        yield f"**{review.type}** {review.probabilities['security_fix']:.0%}"
        for category in categories:
            if category.cwe in review.cwes:
                page = f"https://cwe.mitre.org/data/definitions/{category.id.removeprefix('cwe_')}"
                yield f"[{category.cwe}]({page}.html) {category.label}"
    elif review.verdict and review.verdict.decision == "confirm":
        yield f"*{review.type}*"
    elif review.type == labels.BUG_FIX:
        yield from (f"*{category.label}*" for category in categories if category.group == "bug")


def _commit(scan: SavedScan, review: Review) -> str:
    name = f"`{review.sha[:10]}`"
    link = scan.link(review)
    return f"[{name}]({quote(link, safe=':/%', errors='replace')})" if link else name
