"""An audit in words and as data: what every format of it shares."""

from collections.abc import Iterator, Sequence
from typing import Any

from commit_miner.audit.records import KnownAdvisory
from commit_miner.audit.results import Fix, PackageResult
from commit_miner.report.cards import explanation, notes
from commit_miner.report.style import Style
from commit_miner.report.text import clean, count, printable_path

_ON_SCREEN = 14
_UNCHECKED_ON_SCREEN = 5
_STATES = {"partly_fixed": "partly fixed", "unsure": "unsure whether it applies"}


def package_record(result: PackageResult) -> dict[str, Any]:
    return {
        "purl": result.package.purl,
        "status": result.status,
        "reason": result.reason,
        "source": result.source and printable_path(result.source),
        "tag": result.tag,
        "commit": result.commit,
        "upgrade_to": result.upgrade_to,
        "fixes": list(map(_fix_record, result.fixes)),
        "advisories": [one._asdict() for one in result.advisories],
        "advisories_consulted": result.has_advisories,
        "hidden": result.hidden,
    }


def title(result: PackageResult) -> str:
    package = result.package
    return clean(f"{package.name} {package.version or (result.commit or '')[:10]}".strip())


def finding(result: PackageResult) -> str:
    """Such as "3 fixes, 2 unannounced; upgrade to 1.4"."""
    reviews = [fix.review for fix in result.fixes]
    counts = [count(len(reviews), "fix")] if reviews else []
    if reviews and result.has_advisories:
        counts.append(f"{sum(not review.advisories for review in reviews):,} unannounced")
    unreleased = sum(not review.released_in for review in reviews)
    doubtful = sum(fix.is_doubtful for fix in result.fixes)
    more = "more " if reviews else ""
    parts = (
        "unchecked" if result.reason else "",
        ", ".join(counts),
        f"upgrade to {result.upgrade_to}" if result.upgrade_to and result.has_findings else "",
        "no one release has them all"
        if len(reviews) > unreleased and not result.upgrade_to
        else "",
        f"{doubtful:,} doubtful" if doubtful else "",
        f"{unreleased:,} not released yet" if unreleased else "",
        count(len(result.advisories), f"{more}advisory") if result.advisories else "",
    )
    nothing = f"{result.hidden:,} hidden" if result.hidden else "no fix found lacking"
    return clean("; ".join(filter(None, parts)) or nothing)


def remarks(fix: Fix, result: PackageResult) -> list[str]:
    review = fix.review
    parts = (
        "doubtful" if fix.is_doubtful else "",
        f"released in {review.released_in}" if review.released_in else "not released yet",
        ", ".join(review.advisories) or ("no advisory known" if result.has_advisories else ""),
        _STATES.get(fix.state, ""),
    )
    return [*map(clean, filter(None, parts)), *notes(review)]


def advisory(one: KnownAdvisory) -> str:
    fixed = f" (fixed in {one.fixed_in})" if one.fixed_in else ""
    return clean(f"{', '.join(one.ids[:2])}{fixed}: {one.summary}")


def totals(results: Sequence[PackageResult]) -> Iterator[str]:
    lacking = sum(result.has_findings for result in results)
    unchecked = sum(bool(result.reason) for result in results)
    yield f"{count(len(results), 'package')}: {lacking:,} lacking fixes, {unchecked:,} unchecked."
    if hidden := sum(result.hidden for result in results):
        yield f"{hidden:,} more were hidden by a filter or a verdict, or reported before."
    if errors := [result.advisory_error for result in results if result.advisory_error]:
        lost = count(len(errors), "package")
        yield clean(f"The advisories of {lost} are unknown: {errors[0]}. Or give --advisories DIR.")
    unasked = [r for r in results if not (r.has_advisories or r.advisory_error or r.reason)]
    if unasked:
        yield (
            f"Advisories were not looked up for {count(len(unasked), 'package')} from no public "
            "index. If an index only mirrors one, name it with --mirror."
        )


def summary(
    results: Sequence[PackageResult], style: Style, show: str, is_whole: bool
) -> Iterator[str]:
    """One screen, worst first; or with `is_whole`, a line for every package that needs one."""
    lacking = [result for result in results if result.has_findings]
    unchecked = [result for result in results if result.reason]
    quiet = [r for r in results if not (r.has_findings or r.reason)]
    listed = lacking if is_whole else [*lacking, *quiet * (len(results) <= _ON_SCREEN)][:_ON_SCREEN]
    for result in listed:
        yield f"{style(title(result), 'bold')}: {finding(result)}"
    if lacking[len(listed) :]:
        yield f"and {count(len(lacking) - len(listed), 'more package')}"
    for result in unchecked[:_UNCHECKED_ON_SCREEN]:
        why = style.fit(clean(f"unchecked. {result.reason}"), len(title(result)) + 2)
        yield f"{style(title(result), 'bold')}: {style(why, 'magenta')}"
    if rest := unchecked[_UNCHECKED_ON_SCREEN:]:
        yield style(f"and {len(rest):,} more unchecked", "magenta")
    yield from ("", *totals(results))
    if lacking or unchecked:
        yield f"Next: {style(show, 'cyan')}"


def details(results: Sequence[PackageResult], style: Style) -> Iterator[str]:
    """Every fix and advisory of every package."""
    for result in results:
        if not (result.has_findings or result.reason):
            continue
        yield f"{style(title(result), 'bold')}: {finding(result)}"
        if result.reason:
            yield style(f"  {clean(result.reason)}", "magenta")
        for fix in result.fixes:
            review = fix.review
            start = f"  {style(review.sha[:10], 'yellow')}  {review.security or 0:4.0%}"
            subject = style.fit(clean(review.headline), 30)
            yield f"{start}  {''.join(review.cwes[:1]):<8}  {subject}"
            lines = (
                " · ".join(remarks(fix, result)),
                explanation(review) if review.explanation else "",
            )
            yield from (" " * 14 + style(style.fit(line, 14), "dim") for line in lines if line)
        yield from (style.fit(f"  {advisory(one)}", 0) for one in result.advisories)
        yield ""
    yield from totals(results)


def _fix_record(fix: Fix) -> dict[str, Any]:
    review = fix.review
    return {
        "sha": review.sha,
        "subject": review.headline,
        "date": review.date or None,
        "security_score": review.security,
        "cwes": review.cwes,
        "released_in": review.released_in,
        "advisories": review.advisories,
        "doubtful": fix.is_doubtful,
        "state": fix.state,
        "twins": review.twins,
        "verdict": review.decision,
        "explanation": review.explanation,
    }
