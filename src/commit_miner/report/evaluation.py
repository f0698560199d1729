"""An evaluation as text for people, and as JSON."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace

from commit_miner.evaluation import Evaluation
from commit_miner.evaluation.metrics import Hits
from commit_miner.evaluation.scores import Answer, Range, Ranking, SecurityScores
from commit_miner.report.style import Style
from commit_miner.report.text import clean, cost, count
from commit_miner.review.labels import SECURITY_TYPES

_MISTAKES = 5
_FEW_FIXES = 30


def as_json(evaluation: Evaluation) -> str:
    figures = asdict(replace(evaluation, answers=[], stopped=None))
    figures["usage"]["usd"] = evaluation.usage.usd
    figures["stopped"] = evaluation.stopped and str(evaluation.stopped)
    figures["answers"] = [
        {
            "repo": answer.case.repo,
            "sha": answer.case.sha,
            "lines": answer.case.lines,
            "subject": answer.subject,
            "type": answer.type,
            "security_fix": answer.security_fix,
            "cwe_ranking": answer.cwe_ranking,
        }
        for answer in evaluation.answers
    ]
    return json.dumps(figures)


def as_text(evaluation: Evaluation, style: Style) -> Iterator[str]:
    yield from _heading(evaluation)
    if security := evaluation.security:
        fixes = count(security.flagged.labelled, "fix")
        yield from _title(f"Security fixes: {fixes} in {count(security.commits, 'commit')}", style)
        yield from _security(security)
        yield from _mistakes(evaluation.answers, style)
    if bugs := evaluation.bug_fix:
        fixes = count(bugs.hits.labelled, "fix")
        yield from _title(f"Bug fixes: {fixes} in {count(bugs.commits, 'commit')}", style)
        yield _line("Typed as a fix", _hits(bugs.hits) + _range(bugs.range))
    if change := evaluation.change:
        yield from _title(f"Change types: {count(change.commits, 'commit')}", style)
        yield _line("Macro-F1", f"{change.macro_f1:.3f}{_range(change.range)}")
        yield _line("Accuracy", f"{change.accuracy:.3f}")
        for name, hits in change.classes.items():
            yield _line(f"  {name} ({hits.labelled:,})", _hits(hits))
    if evaluation.skipped:
        yield from _title(f"Not scored: {count(len(evaluation.skipped), 'row')}", style)
        by_reason = defaultdict(list)
        for row in evaluation.skipped:
            by_reason[row.reason].append(f"    line {row.line} {clean(row.sha)}".rstrip())
        for reason, rows in by_reason.items():
            yield from (f"  {clean(reason[:1].upper() + reason[1:])} ({len(rows):,})", *rows)


def _heading(evaluation: Evaluation) -> Iterator[str]:
    scored = evaluation.rows - len(evaluation.skipped)
    repos = len({answer.case.repo for answer in evaluation.answers})
    yield (
        f"Scored {scored:,} of {count(evaluation.rows, 'row')}: "
        f"{count(len(evaluation.answers), 'commit')} in "
        f"{repos:,} {'repository' if repos == 1 else 'repositories'}"
    )
    if evaluation.models:
        yield f"Model: {clean(', '.join(evaluation.models))}"
    if (usage := evaluation.usage).requests or usage.cache_hits:
        yield f"{count(usage.requests, 'call')}, {usage.cache_hits:,} cached, {cost(usage.usd)}"
    if hidden := evaluation.hidden_prefixes:
        yield f"The author's prefix was hidden in {count(hidden, 'message')}."


def _security(security: SecurityScores) -> Iterator[str]:
    if security.ranking:
        yield from _ranking(security.ranking, "Average precision")
    else:
        yield _line("Average precision", "needs both fixes and other commits")
    if security.silent:
        yield from _ranking(security.silent, f"Silent fixes only ({security.silent.fixes:,})")
    yield _line("Either security Type", _hits(security.flagged))
    yield _line("Security fix alone", _hits(security.typed_as_fix))
    if hits := security.at_suggested_threshold:
        doubt = " (from few fixes)" if hits.labelled < _FEW_FIXES else ""
        yield _line(
            "Suggested --threshold", f"{security.suggested_threshold}: {_hits(hits)}{doubt}"
        )
    if cwe := security.cwe:
        yield _line(
            f"CWE ({count(cwe.fixes, 'fix')})", f"top-1 {cwe.top_1:.3f}  top-3 {cwe.top_3:.3f}"
        )
    yield _line("Calibration error", f"{security.calibration_error:.3f}")
    yield f"    {'score':<11}{'commits':>9}{'mean score':>12}{'were fixes':>12}"
    for each in security.calibration:
        scores = f"{each.low:.2f}-{each.high:.2f}"
        yield f"    {scores:<11}{each.commits:>9,}{each.mean_score:>12.3f}{each.share_true:>12.3f}"


def _ranking(ranking: Ranking, name: str) -> Iterator[str]:
    chance = f"; chance {ranking.fixes / ranking.commits:.3f}"
    yield _line(name, f"{ranking.average_precision:.3f}{_range(ranking.range)}{chance}")
    yield _line(f"  recall in the top {ranking.budget * 100:g}%", f"{ranking.recall_at_budget:.3f}")


def _mistakes(answers: list[Answer], style: Style) -> Iterator[str]:
    ranked = sorted(answers, key=lambda answer: answer.security_fix)
    for title, is_fix, order in (
        ("Fixes missed, lowest first", True, ranked),
        ("Flagged but labelled 0, highest first", False, ranked[::-1]),
    ):
        wrong = [
            answer
            for answer in order
            if answer.case.truth.is_security_fix is is_fix
            and (answer.type in SECURITY_TYPES) is not is_fix
        ]
        if wrong:
            yield f"  {title} ({min(len(wrong), _MISTAKES)} of {len(wrong):,})"
        for answer in wrong[:_MISTAKES]:
            case = answer.case
            start = f"    {answer.security_fix:.3f}  line {case.lines[0]} {case.sha[:10]}  "
            yield start + style.fit(clean(answer.subject), len(start))


def _title(text: str, style: Style) -> tuple[str, str]:
    return "", style(text, "bold")


def _line(name: str, value: str) -> str:
    return f"  {name:<26} {value}"


def _hits(hits: Hits) -> str:
    ratios = {"precision": hits.precision, "recall": hits.recall, "F1": hits.f1}
    return "  ".join(f"{name} {'-' if v is None else f'{v:.3f}':<5}" for name, v in ratios.items())


def _range(bounds: Range) -> str:
    return f" (95%: {bounds[0]:.2f}-{bounds[1]:.2f})" if bounds else ""
