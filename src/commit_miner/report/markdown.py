"""Markdown for a pull request or a release: each commit once, under the release that shipped it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import TextIO
from urllib.parse import quote

from commit_miner.report.cards import explanation, notes
from commit_miner.report.sources import short_names
from commit_miner.report.text import clean, count, fate, shipped
from commit_miner.review import labels
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import is_flagged, rank
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.scanning.saved import SavedScan

_MARKUP = re.compile(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])")
# A forge finds mentions, references, links, emoji and math after escapes are gone, but not in code.
_LIVE = re.compile(r"[@$]|[#!]\d|:[\w+-]+:|://|www\.|gh-\d|mailto:|xmpp:", re.IGNORECASE)
_CODE_SPAN = re.compile(r"((?<!`)(?:`[^`]+`|``[^`]+``)(?!`))")
_CHORES = {
    labels.MERGE,
    *(CATEGORIES[f"change_{kind}"].label for kind in ("dependency", "build", "cleanup", "tests")),
}
_VERSION_BUMP = re.compile(
    r"(?:(?:release[ds]?|start|bump(?:ed)?|prepare|version|to|for|chore(?:\(\w+\))?):? )*"
    r"v?\d+\.\d[\w.+-]*(?: release)?(?: \(#\d+\))?",
    re.IGNORECASE,
)


@dataclass
class _Release:
    """Only flagged reviews are kept; the rest become lines at once, by Type."""

    flagged: list[Review] = field(default_factory=list)
    lines: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    chores: list[str] = field(default_factory=list)


class _Report:
    def __init__(self, scan: SavedScan, filters: Filters) -> None:
        self.scan, self.filters, self.names = scan, filters, short_names(scan)
        self.releases = defaultdict[str | None, _Release](_Release, {None: _Release()})
        self.unreviewed: list[str] = []
        self.ends: list[Review] = []
        self.models, self.count = set[str](), 0
        flagged, copies = list[Review](), list[Review]()
        for review in scan.reviews(filters):
            self.count += 1
            self.ends[1:] = [review]
            self.models.update([review.scorer.model] if review.scorer else [])
            flagged += [review] * is_flagged(review)
            if review.twin_of:  # Its place in history says nothing of when its release came.
                copies.append(review)
            else:
                self._add(review)
        for review in copies:
            self._add(review)
        self.ranked = rank(flagged)
        for review in self.ranked:
            self._release_of(review).flagged.append(review)

    def _release_of(self, review: Review) -> _Release:
        """A fleet's projects have no releases in common."""
        return self.releases[None if self.scan.members else review.released_in]

    def _add(self, review: Review) -> None:
        release = self._release_of(review)
        if is_flagged(review):
            return
        if not review.is_reviewed:
            self.unreviewed.append(self._item(review))
        elif _is_chore(review):
            release.chores.append(self._item(review))
        else:
            release.lines[review.type].append(self._item(review))

    def opening(self) -> Iterator[str]:
        info = self.scan.info
        yield f"# {inert(self.names[info.source])}: {inert(str(self.scan.options))}"
        if self.filters:
            hidden = info.total - self.count
            yield f"**Filtered:** {self.count:,} matched `{self.filters}`; {hidden:,} hidden."
        if unfinished := [f"{n:,} {s}" for s, n in info.statuses.items() if s != "complete"]:
            yield f"> **Not complete:** {', '.join(unfinished)}. A fix may be among them."
        if info.error:
            yield from (f"> **Error:** {inert(line)}" for line in info.error.split("\n"))
        if fixes := sum(review.decision != "reject" for review in self.ranked):
            yield (
                f"**{count(fixes, 'likely security fix')}** in {count(info.total, 'commit')}. "
                "A score is a model's probability, not a severity or a confirmed flaw."
            )
        elif info.classified and not self.filters:
            yield f"No likely security fixes in the {count(info.classified, 'commit')} reviewed."
        yield from _listing("## Not reviewed", self.unreviewed)

    def body(self) -> Iterator[str]:
        is_grouped = len(self.releases) > 1
        for tag, release in self.releases.items():
            sections = list(self._sections(release, "###" if is_grouped else "##"))
            if is_grouped and sections:
                yield f"## {inert(tag) if tag else 'Not yet released'}"
            yield from sections

    def closing(self) -> Iterator[str]:
        scan, span = self.scan, ""
        if self.count > 1 and not self.filters and not scan.members:
            span = f", from {self._link(self.ends[-1])} to {self._link(self.ends[0])}"
        models = f" ({inert(', '.join(sorted(self.models)))})" * bool(self.models)
        yield "<details><summary>About this scan</summary>"
        yield (
            f"{count(scan.info.total, 'commit')}{span}. "
            f"Scan `{scan.info.id[:8]}`, {scan.options.engine} engine{models}."
        )
        if totals := scan.totals(self.filters.min_probability):
            rows = (f"| {type_} | {number:,} |" for type_, number in totals.items())
            yield "\n".join(["| Type | Commits |", "|---|--:|", *rows])
        yield "</details>"

    def _sections(self, release: _Release, level: str) -> Iterator[str]:
        fixes = [self._item(r) for r in release.flagged if r.decision != "reject"]
        rejected = [self._item(r) for r in release.flagged if r.decision == "reject"]
        others = (release.lines[type_] for type_ in labels.TYPES if type_ != labels.BUG_FIX)
        yield from _listing(f"{level} Likely security fixes", fixes)
        yield from _listing(f"{level} Flagged, then rejected", rejected)
        yield from _listing(f"{level} Bug fixes", release.lines[labels.BUG_FIX])
        yield from _listing(f"{level} Other changes", list(chain.from_iterable(others)))
        if release.chores:
            title = f"Version bumps, dependencies, upkeep and merges ({len(release.chores):,})"
            yield f"<details><summary>{title}</summary>"
            yield "\n".join(release.chores)
            yield "</details>"

    def _item(self, review: Review) -> str:
        is_fleet, has_advisories = bool(self.scan.members), bool(self.scan.options.advisories)
        shipping = shipped(review, has_advisories=has_advisories)
        if review.released_in and not is_fleet:
            del shipping[0]  # The heading gives the release.
        if review.also_in:
            also_in = tuple(self.names[source] for source in review.also_in)
            review = replace(review, also_in=also_in, saved_as=(review.labels, review.type))
        remarks = [
            *_findings(review),
            *([f"in {inert(self.names[review.source])}"] if is_fleet else []),
            *map(inert, shipping),
            *(f"**{inert(note.strip())}**" for note in notes(review)),
        ]
        subject = with_code_spans(review.headline.strip())
        line = " · ".join([f"- {self._link(review)} {subject}", *remarks])
        return f"{line}\n  - {inert(explanation(review))}" if review.explanation else line

    def _link(self, review: Review) -> str:
        name, link = f"`{review.sha[:10]}`", self.scan.link(review)
        return f"[{name}]({quote(link, safe=':/%', errors='replace')})" if link else name


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    report = _Report(scan, filters)
    paragraphs = chain(report.opening(), report.body(), report.closing())
    out.write(f"{next(paragraphs)}\n")
    out.writelines(f"\n{paragraph}\n" for paragraph in paragraphs)


def inert(text: str) -> str:
    """`text` as Markdown that reads the same and does nothing. It must not start a line."""
    text = clean(text)
    if not _LIVE.search(text):
        return _escaped(text)
    return " ".join(_code(w) if _LIVE.search(w) else _escaped(w) for w in text.split(" "))


def with_code_spans(text: str) -> str:
    """As `inert`, but what the author put between backticks stays code."""
    parts = _CODE_SPAN.split(clean(text))
    parts[::2] = map(inert, parts[::2])
    # Two spans that touch would be read as one.
    touch = any(a.endswith("`") and b.startswith("`") for a, b in pairwise(parts))
    return inert(text) if touch else "".join(parts)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _is_chore(review: Review) -> bool:
    """Whether it may be folded away. What a reader must know of never is."""
    news = (review.advisories, review.verdict, review.warnings, fate(review))
    if review.type == labels.BUG_FIX or any(news):
        return False
    return review.type in _CHORES or bool(_VERSION_BUMP.fullmatch(review.subject))


def _listing(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield f"{heading} ({len(lines):,})"
        yield "\n".join(lines)


def _findings(review: Review) -> Iterator[str]:
    categories = [CATEGORIES[id_] for id_ in review.labels]
    if review.type in labels.SECURITY_TYPES:
        yield f"**{review.type}** {review.probabilities['security_fix']:.0%}"
        for category in categories:
            if category.cwe in review.cwes:
                page = f"https://cwe.mitre.org/data/definitions/{category.id.removeprefix('cwe_')}"
                yield f"[{category.cwe}]({page}.html) {category.label}"
    elif review.type == labels.BUG_FIX and review.decision != "confirm":
        yield from (f"*{category.label}*" for category in categories if category.group == "bug")
    elif review.type not in (labels.UNCLASSIFIED, labels.METADATA_REVIEW):
        yield f"*{review.type}*"
