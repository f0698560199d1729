"""The closing view of a scan: the likely security fixes first, then the counts."""

from collections.abc import Iterator, Sequence

from commit_miner.report.cards import explanation, notes
from commit_miner.report.style import Style
from commit_miner.report.text import clean, cost, count, shipped
from commit_miner.review.filters import Filters
from commit_miner.review.labels import DECIDING_IDS
from commit_miner.review.ranking import is_flagged, rank
from commit_miner.review.records import Review
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.scanning.saved import SavedScan

_ROWS = 20
_BAR = 24


def summary(scan: SavedScan, filters: Filters, style: Style, command: str) -> Iterator[str]:
    """`command` is how to call the program so that it finds this scan."""
    flagged, others, matched = list[Review](), list[Review](), 0
    for review in scan.reviews(filters) if filters or scan.info.total <= _ROWS else ():
        matched += 1
        if is_flagged(review):
            flagged.append(review)
        elif len(others) < _ROWS:
            others.append(review)
    ranked = rank(flagged) if filters else scan.security_fixes()
    fixes = [r for r in ranked if r.decision != "reject"]
    if fixes:
        shown = fixes if scan.options.new else fixes[:_ROWS]  # A watch lists each only once.
        yield from _table("Likely security fixes", shown, len(fixes), scan, style)
    elif scan.info.classified and not filters:
        yield f"No likely security fixes in the {count(scan.info.classified, 'commit')} reviewed."
    if len(fixes) < len(ranked):
        yield f"{count(len(ranked) - len(fixes), 'rejected commit')} hidden."
    if others:
        title = "Other commits" if ranked else "Commits"
        yield from ("", *_table(title, others, matched - len(flagged), scan, style))
    yield from ("", *totals(scan, filters, matched, style), "")
    show = f"{command} show {scan.info.id[:8]}"
    steps = {
        f"{command} resume {scan.info.id[:8]}": _has_work(scan),
        f"{show} --commit {fixes[0].sha[:10] if fixes else ''}": bool(fixes),
        f"{show} {filters or ('--only security' if fixes else '')}": bool(scan.info.total),
        f"{command} export {scan.info.id[:8]} -o report.html": bool(scan.info.total),
    }
    for index, step in enumerate(step for step, is_useful in steps.items() if is_useful):
        yield f"{'' if index else 'Next:':<6}{style(step.rstrip(), 'cyan')}"


def totals(scan: SavedScan, filters: Filters, matched: int, style: Style) -> Iterator[str]:
    """The whole scan's counts by Type, what the filters hid, and what is unfinished."""
    info = scan.info
    about = f"{count(info.total, 'commit')} in {clean(info.source)}"
    yield f"{style(about, 'bold')} ({clean(str(scan.options))})"
    types = scan.totals(filters.min_probability)
    for type_, number in types.items():
        bar = "█" * round(_BAR * number / max(types.values())) or "▏"
        yield f"  {style.type(type_, 16)}{number:>8,}  {style(bar, 'dim')}"
    if filters:
        yield hidden(scan, filters, matched)
    unfinished = [f"{n:,} {status}" for status, n in info.statuses.items() if status != "complete"]
    if unfinished:
        first = next(scan.unfinished())
        why = f" {first.sha[:10]}: {clean(first.warnings[0])}" if first.warnings else ""
        yield style(f"Not complete: {', '.join(unfinished)}.{why}", "magenta")
    if info.error:
        yield from (style(clean(line), "magenta") for line in info.error.split("\n"))
    facts = [f"Scan {info.id}", f"{scan.options.engine} engine"]
    if usage := info.usage:
        facts += [count(usage.requests, "call"), f"{usage.cache_hits:,} cached"]
        facts += [count(usage.input_tokens, "token"), cost(usage.usd)]
    yield style(" · ".join(facts), "dim")


def hidden(scan: SavedScan, filters: Filters, matched: int) -> str:
    counts = f"{matched:,} matched {filters}; {scan.info.total - matched:,} hidden."
    if filters.unannounced and not scan.options.advisories:
        return f"{counts} Only messages and changelogs were read: `scan --advisories` adds records."
    return counts


def _has_work(scan: SavedScan) -> bool:
    info = scan.info
    return bool(info.statuses["complete"] < info.total or info.error)


def _table(
    title: str, rows: Sequence[Review], total: int, scan: SavedScan, style: Style
) -> Iterator[str]:
    part = f"first {len(rows)} of " if len(rows) < total else ""
    yield style(f"{title} ({part}{total:,})", "bold")
    kinds = [" ".join([review.type, *_likeliest_cwe(review)]) for review in rows]
    width = max(map(len, [*kinds, "TYPE / CWE"]))
    yield style(f"  {'COMMIT':<12}{'DATE':<12}SCORE  {'TYPE / CWE':<{width}}  MESSAGE", "dim")
    for review, kind in zip(rows, kinds, strict=True):
        start = f"  {style(review.sha[:10], 'yellow')}  {review.date:<12}{_score(review):>5}"
        kind = style.type(review.type) + kind.ljust(width).removeprefix(review.type)
        yield f"{start}  {kind}  {style.fit(clean(review.headline), 35 + width)}"
        elsewhere = [clean(review.source)] if review.source != scan.info.source else []
        if review.explanation and is_flagged(review):
            yield " " * 14 + style(style.fit(explanation(review), 14), "dim")
        facts = shipped(review, has_advisories=bool(scan.options.advisories))
        if facts and is_flagged(review):
            yield " " * 14 + style(style.fit(" · ".join(facts), 14), "dim")
        if remarks := elsewhere + notes(review):
            yield " " * 14 + style(style.fit(" · ".join(remarks), 14), "magenta")


def _likeliest_cwe(review: Review) -> list[str]:
    in_order = (CATEGORIES[label].cwe for label in review.labels)
    return [cwe for cwe in in_order if cwe and cwe in review.cwes][:1]


def _score(review: Review) -> str:
    """The score that a flagged row is ranked by, or else the one behind its Type."""
    deciding = review.probabilities.get(DECIDING_IDS.get(review.type, ""))
    score = review.security if is_flagged(review) else deciding
    return "" if score is None else f"{score:.0%}"
