"""One commit on a terminal: a short card, or everything with its diff."""

import textwrap
from collections.abc import Iterator, Sequence

from commit_miner.report.style import Style
from commit_miner.report.text import clean, count, describe_verdict, fate, shipped, visible
from commit_miner.review.labels import SECURITY_TYPES
from commit_miner.review.records import FileSummary, Review, Section
from commit_miner.review.taxonomy import CATEGORIES, SECURITY_IDS

_INDENT = " " * 12
_PROSE_WIDTH = 88
_NOTABLE = 0.05
_SIGN_COLOURS = {"+": "green", "-": "red"}


def card(review: Review, style: Style, *, with_source: bool = False) -> Iterator[str]:
    subject = clean(review.headline)
    yield f"{style(review.sha[:10], 'yellow')}  {style(style.fit(subject, len(_INDENT)), 'bold')}"
    # Security scores decide the Type, so they go first.
    labels = sorted(review.labels, key=lambda id_: id_ not in SECURITY_IDS)
    scores = (f"{_name(id_)} {review.probabilities[id_]:.0%}" for id_ in labels)
    yield _INDENT + "  ".join([style.type(review.type), " · ".join(scores)]).rstrip()
    if review.date:
        facts = [review.date, clean(review.author), count(len(review.files), "file")]
        facts += shipped(review)
        yield _INDENT + style(" · ".join(facts + [clean(review.source)] * with_source), "dim")
    yield from (_INDENT + line for line in _explanation(review))
    yield from (_INDENT + style(note, "magenta") for note in notes(review))


def notes(review: Review) -> list[str]:
    """What a reader must know beside the scores."""
    verdict = describe_verdict(review.verdict, review.sha) if review.verdict else ""
    forks = clean(f"also in {', '.join(review.also_in)}") if review.also_in else ""
    return list(filter(None, (verdict, fate(review), forks, *map(clean, review.warnings))))


def detail(
    review: Review, evidence: Sequence[Section] | None, link: str | None, style: Style
) -> Iterator[str]:
    yield style(f"commit {review.sha}", "yellow")
    facts = {
        "Type": " ".join([style.type(review.type), ", ".join(review.cwes)]).strip(),
        "Status": review.status,
        "Author": clean(review.author),
        "Date": review.date,
        "Shipped": " · ".join(shipped(review)),
        "Engine": clean(f"{review.scorer.engine} ({review.scorer.model})") if review.scorer else "",
        "Coverage": _coverage(review),
        "Link": clean(link or ""),
    }
    yield from (f"{name + ':':<10}{value}" for name, value in facts.items() if value)
    yield from (f"{'Note:':<10}{style(note, 'magenta')}" for note in notes(review))
    yield from _explanation(review)
    yield ""
    yield from (f"    {clean(line.expandtabs(4))}".rstrip() for line in review.message.split("\n"))
    for title, lines in (("Scores", _scores(review, style)), ("Files", map(_file, review.files))):
        if body := list(lines):
            yield from ("", style(title, "bold"), *body)
    if evidence is None and review.status != "pending":
        yield from ("", "The diff was not saved, and cannot be read from the repository now.")
    # Sorting is stable, so hunks without a score keep the order of the diff.
    for section in sorted(evidence or (), key=lambda s: -s.scores.get("security_fix", 0)):
        yield from ("", *_section(section, style))


def explanation(review: Review) -> str:
    return f"A language model says: {clean(review.explanation)}" if review.explanation else ""


def _explanation(review: Review) -> list[str]:
    return textwrap.wrap(
        explanation(review), _PROSE_WIDTH, break_long_words=False, break_on_hyphens=False
    )


def _name(id_: str) -> str:
    category = CATEGORIES[id_]
    if id_ in ("security_fix", "bug_fix"):  # Their labels are Types too, which would confuse.
        return id_.removesuffix("_fix")
    return f"{category.cwe} {category.label}" if category.cwe else category.label


def _coverage(review: Review) -> str:
    kind, changed, read, in_final = review.coverage
    final = f", {in_final:,} in the final review" if in_final != read else ""
    return f"{kind}: {read:,} of {count(changed, 'changed line')} read{final}"


def _scores(review: Review, style: Style) -> Iterator[str]:
    scores, shown = review.probabilities, 0
    for id_ in sorted(scores, key=scores.__getitem__, reverse=True):
        is_label = id_ in review.labels
        if is_label or scores[id_] >= _NOTABLE or id_ in ("security_fix", "bug_fix"):
            shown += 1
            line = f"  {'*' if is_label else ' '} {scores[id_]:6.1%}  {_name(id_)}"
            yield style(line, "bold" if is_label else None)
    if scores:
        rest = f"; {len(scores) - shown} more score under {_NOTABLE:.0%}" * (shown < len(scores))
        yield style(f"  * reaches its cutoff{rest}", "dim")
    if review.type in SECURITY_TYPES and review.cwe_ranking:
        yield f"  Likeliest CWEs: {', '.join(review.cwe_ranking)}"
    if review.reasons:
        yield f"  Telling words: {clean(', '.join(review.reasons))}"


def _file(file: FileSummary) -> str:
    path = f"{file.old_path} -> {file.path}" if file.old_path else file.path
    left_out = f"  (not read: {file.left_out})" if file.left_out else ""
    return f"  {f'+{file.added}':>6} {f'-{file.removed}':>6}  {visible(path)}{left_out}"


def _section(section: Section, style: Style) -> Iterator[str]:
    remarks = [f"{name.removesuffix('_fix')} support {p:.0%}" for name, p in section.scores.items()]
    remarks += [] if section.in_final else ["not in the final review"]
    title = style(visible(section.path) or "Message", "bold")
    yield f"{title}  {style(' · '.join(remarks), 'dim')}".rstrip()
    hunks = list(section.hunks())
    if not hunks:
        yield from (f"    {visible(line)}" for line in section.text.split("\n"))
    for hunk in hunks:
        yield style(visible(hunk.header), "cyan")
        for line in hunk.lines():
            numbers = style(f"{line.old or '':>6} {line.new or '':>6}", "dim")
            yield f"{numbers} {style(line.sign + visible(line.text), _SIGN_COLOURS.get(line.sign))}"
