"""Markdown for a pull request or a release: security, bugs, the rest, and each commit once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TextIO
from urllib.parse import quote

from commit_miner.report.cards import notes
from commit_miner.report.sources import short_name
from commit_miner.report.text import clean, count
from commit_miner.review import labels
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import is_flagged, rank
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.scanning.saved import SavedScan

_MARKUP = re.compile(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])")
# A forge finds mentions, references, links, emoji and math after escapes are gone, but not in code.
_LIVE = re.compile(r"[@$]|[#!]\d|:[\w+-]+:|://|www\.|gh-\d|mailto:|xmpp:", re.IGNORECASE)


class _Sorted:
    """One pass over a scan. Only flagged reviews are kept; the rest become lines at once."""

    def __init__(self, scan: SavedScan, filters: Filters) -> None:
        self.flagged: list[Review] = []
        self.lines = defaultdict[str, list[str]](list)
        self.ends: list[Review] = []
        self.models, self.sources, self.count = set[str](), set[str](), 0
        for review in scan.reviews(filters):
            self.count += 1
            self.ends[1:] = [review]
            self.sources.add(review.source)
            self.models.update([review.scorer.model] if review.scorer else [])
            if is_flagged(review):
                self.flagged.append(review)
            else:
                self.lines[review.type].append(_item(scan, review))


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    reviews = _Sorted(scan, filters)
    paragraphs = chain(_opening(scan, filters, reviews), _sections(scan, filters, reviews))
    out.write(f"{next(paragraphs)}\n")
    out.writelines(f"\n{paragraph}\n" for paragraph in paragraphs)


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


def _opening(scan: SavedScan, filters: Filters, reviews: _Sorted) -> Iterator[str]:
    info = scan.info
    yield f"# {inert(short_name(scan, info.source))}: {inert(str(scan.options))}"
    span = ""
    if reviews.count > 1 and not filters and len(reviews.sources) == 1:
        span = f", from {_commit(scan, reviews.ends[-1])} to {_commit(scan, reviews.ends[0])}"
    models = sorted(reviews.models)
    engine = f"{scan.options.engine} engine" + f" ({inert(', '.join(models))})" * bool(models)
    yield f"{count(info.total, 'commit')}{span}. Scan `{info.id[:8]}`, {engine}."
    if filters:
        hidden = info.total - reviews.count
        yield f"**Filtered:** {reviews.count:,} matched `{filters}`; {hidden:,} hidden."
    if unfinished := [f"{n:,} {name}" for name, n in info.statuses.items() if name != "complete"]:
        yield f"> **Not complete:** {', '.join(unfinished)}. A fix may be among them."
    if info.error:
        yield from (f"> **Error:** {inert(line)}" for line in info.error.split("\n"))
    if totals := scan.totals(filters.min_probability):
        rows = (f"| {type_} | {number:,} |" for type_, number in totals.items())
        yield "\n".join(["| Type | Commits |", "|---|--:|", *rows])


def _sections(scan: SavedScan, filters: Filters, reviews: _Sorted) -> Iterator[str]:
    def listing(heading: str, listed: Sequence[Review]) -> Iterator[str]:
        return _listing(heading, [_item(scan, review) for review in listed])

    ranked, by_type = rank(reviews.flagged), reviews.lines
    rejected = [r for r in ranked if r.decision == "reject"]
    fixes = ranked[: len(ranked) - len(rejected)]
    placed = {review.sha for review in ranked}

    yield from listing("## Likely security fixes", fixes)
    if fixes:
        yield "A score is a model's probability, not a severity or a confirmed flaw."
    elif scan.info.classified and not filters:
        yield f"No likely security fixes in the {count(scan.info.classified, 'commit')} reviewed."
    yield from listing("## Flagged, then rejected", rejected)
    # The ranking holds one copy of a fix that was committed several times.
    copies = [review for review in reviews.flagged if review.sha not in placed]
    yield from listing("## Copies of the above", copies)
    unreviewed = [line for type_ in labels.UNREVIEWED_TYPES for line in by_type.pop(type_, [])]
    yield from _listing("## Not reviewed", unreviewed)
    yield from _listing("## Bug fixes", by_type.pop(labels.BUG_FIX, []))
    if by_type:
        yield f"## Other changes ({sum(map(len, by_type.values())):,})"
    for type_ in labels.TYPES:
        yield from _listing(f"### {type_}", by_type.get(type_, []))


def _listing(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"{heading} ({len(lines):,})"
        yield "\n".join(lines)


def _item(scan: SavedScan, review: Review) -> str:
    with_source = review.source != scan.info.source
    subject = inert(review.headline.strip())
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
    elif review.decision == "confirm":
        yield f"*{review.type}*"
    elif review.type == labels.BUG_FIX:
        yield from (f"*{category.label}*" for category in categories if category.group == "bug")


def _commit(scan: SavedScan, review: Review) -> str:
    name = f"`{review.sha[:10]}`"
    link = scan.link(review)
    return f"[{name}]({quote(link, safe=':/%', errors='replace')})" if link else name
