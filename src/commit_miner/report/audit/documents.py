"""An audit as JSON Lines, CSV, Markdown and HTML."""

from collections.abc import Iterator, Sequence
from typing import TextIO
from urllib.parse import quote

from commit_miner.audit.results import Fix, PackageResult, audited_packages
from commit_miner.report.audit import wording
from commit_miner.report.cards import explanation
from commit_miner.report.csv import inert_cell, write_table
from commit_miner.report.jsonl import line
from commit_miner.report.markdown import inert
from commit_miner.report.page import as_html, page
from commit_miner.review.filters import Filters
from commit_miner.scanning.saved import SavedScan

Results = Sequence[PackageResult]

_CAVEAT = "A score is a model's probability that the commit is a security fix, not a severity."
_COLUMNS = ("Package", "Status", "Upgrade to", "Commit", "Score", "CWE", "Advisories", "Message")


def write(format: str, scan: SavedScan, filters: Filters, out: TextIO) -> None:
    results = audited_packages(scan, filters)
    if format == "jsonl":
        out.writelines(line(wording.package_record(result)) for result in results)
    elif format == "csv":
        rows = ([*map(inert_cell, row)] for result in results for row in _rows(result))
        write_table(_COLUMNS, rows, out)
    else:
        lines = _markdown(scan, results) if format == "md" else _html(scan, results)
        out.writelines(f"{text}\n" for text in lines)


def _rows(result: PackageResult) -> Iterator[Sequence[str]]:
    """One for each fix and advisory; a package with none still has one."""
    start = (result.package.purl, result.status, result.upgrade_to or "")
    for review in (fix.review for fix in result.fixes):
        named = ("; ".join(review.cwes), "; ".join(review.advisories))
        yield *start, review.sha, f"{review.security or 0:.3f}", *named, review.headline
    for one in result.advisories:
        yield *start, "", "", "; ".join(one.cwes), "; ".join(one.ids), one.summary
    if result.reason or not result.has_findings:
        yield *start, "", "", "", "", result.reason or ""


def _markdown(scan: SavedScan, results: Results) -> Iterator[str]:
    yield f"# Audit of {inert(scan.info.source)}"
    for text in (*wording.totals(results), _CAVEAT):
        yield from ("", inert(text))
    for result in (result for result in results if result.has_findings):
        yield from ("", f"## {inert(wording.title(result))}: {inert(wording.finding(result))}", "")
        for fix in result.fixes:
            name, link = f"`{fix.review.sha[:10]}`", _link(scan, fix)
            about = " · ".join(map(inert, (fix.review.headline, *_facts(fix, result))))
            yield f"- {f'[{name}]({link})' if link else name} **{_score(fix)}** {about}"
        yield from (f"- Advisory {inert(wording.advisory(one))}" for one in result.advisories)
    for heading, lines in _rest(results):
        yield from ("", f"## {heading} ({len(lines):,})", "")
        yield from (f"- Package {inert(text)}" for text in lines)


def _html(scan: SavedScan, results: Results) -> Iterator[str]:
    def body() -> Iterator[str]:
        for result in (result for result in results if result.has_findings):
            name, finding = as_html(wording.title(result)), as_html(wording.finding(result))
            yield f"<details class=package><summary><b>{name}</b>: {finding}</summary><ul>"
            for fix in result.fixes:
                name, link = f"<code>{fix.review.sha[:10]}</code>", _link(scan, fix)
                name = f'<a href="{link}" rel="noreferrer">{name}</a>' if link else name
                yield f"<li>{name} <b>{_score(fix)}</b> {as_html(fix.review.headline)}"
                yield f"<small>{as_html(' · '.join(_facts(fix, result)))}</small>"
            yield from (f"<li>{as_html(wording.advisory(one))}" for one in result.advisories)
            yield "</ul></details>"
        for heading, lines in _rest(results):
            yield f"<h2>{heading} ({len(lines):,})</h2><ul>"
            yield from (f"<li>{as_html(text)}" for text in lines)
            yield "</ul>"

    return page(f"Audit of {scan.info.source}", (*wording.totals(results), _CAVEAT), body())


def _rest(results: Results) -> Iterator[tuple[str, list[str]]]:
    unchecked = [f"{wording.title(r)}: {r.reason}" for r in results if r.reason]
    quiet = (r for r in results if not (r.reason or r.has_findings))
    sections = {
        "Unchecked": unchecked,
        "Nothing to report": [f"{wording.title(r)}: {wording.finding(r)}" for r in quiet],
    }
    return ((heading, lines) for heading, lines in sections.items() if lines)


def _facts(fix: Fix, result: PackageResult) -> list[str]:
    reason = [explanation(fix.review)] if fix.review.explanation else []
    return [*fix.review.cwes[:1], *wording.remarks(fix, result), *reason]


def _score(fix: Fix) -> str:
    return f"{fix.review.security or 0:.0%}"


def _link(scan: SavedScan, fix: Fix) -> str:
    return quote(scan.link(fix.review) or "", safe=":/%", errors="replace")
