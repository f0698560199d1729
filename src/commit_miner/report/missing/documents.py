"""The result of `missing` as Markdown, and as one page that runs and loads nothing."""

from collections.abc import Iterator, Sequence
from html import escape
from urllib.parse import quote

from commit_miner.redact import mask
from commit_miner.report.markdown import inert
from commit_miner.report.missing import wording
from commit_miner.report.page import as_html, page
from commit_miner.report.text import visible
from commit_miner.review.ranking import is_flagged
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit, with_twins_folded

_COLUMNS = ("State", "Type", "Score", "Commit", "Subject")
_CAVEAT = "A score is a model's probability that the commit is a security fix, not a severity."
_LINES_SHOWN = 40


def markdown(backlog: Backlog, commits: Sequence[UpstreamCommit], title: str) -> Iterator[str]:
    yield f"# {inert(title)}"
    for line in (*wording.backlog_summary(backlog, len(commits)), _CAVEAT):
        yield from ("", inert(line))
    for heading, listed in _sections(commits):
        yield from ("", f"## {heading}", "", f"| {' | '.join(_COLUMNS)} | Notes |")
        yield "|---" * (len(_COLUMNS) + 1) + "|"
        for commit in listed:
            review, link = commit.review, _link(backlog, commit)
            name = f"[`{review.sha[:10]}`]({link})" if link else f"`{review.sha[:10]}`"
            texts = (_cell(review.headline), _cell("; ".join(wording.remarks(commit))))
            cells = (wording.state(commit), review.type, wording.score(commit), name, *texts)
            yield f"| {' | '.join(cells)} |"


def html(backlog: Backlog, commits: Sequence[UpstreamCommit], title: str) -> Iterator[str]:
    summary = (*wording.backlog_summary(backlog, len(commits)), _CAVEAT)
    return page(title, summary, _tables(backlog, commits))


def _tables(backlog: Backlog, commits: Sequence[UpstreamCommit]) -> Iterator[str]:
    for heading, listed in _sections(commits):
        yield f"<h2>{heading}</h2>\n<table><tr>{''.join(f'<th>{name}' for name in _COLUMNS)}"
        yield from (_row(backlog, commit) for commit in listed)
        yield "</table>"


def _sections(commits: Sequence[UpstreamCommit]) -> Iterator[tuple[str, list[UpstreamCommit]]]:
    """A prerequisite or repair stays under the commit that brought it."""
    headings = ("Likely security fixes that are lacking", "Also lacking", "Not lacking")
    sections: list[list[UpstreamCommit]] = [[], [], []]
    at = 0
    for commit in with_twins_folded(commits):
        if not commit.needed_by and not commit.repairs:
            at = 2 if not commit.finding.is_lacking else 0 if is_flagged(commit.review) else 1
        sections[1 if at == 2 and commit.finding.is_lacking else at].append(commit)
    pairs = zip(headings, sections, strict=True)
    return ((f"{heading} ({len(listed):,})", listed) for heading, listed in pairs if listed)


def _row(backlog: Backlog, commit: UpstreamCommit) -> str:
    review, link = commit.review, _link(backlog, commit)
    name = f'<a href="{link}" rel="noreferrer">{review.sha[:10]}</a>' if link else review.sha[:10]
    hunks, remarks = "".join(_hunks(commit)), as_html("; ".join(wording.remarks(commit)))
    return (
        f'<tr><td><b class="{commit.finding.state}">{wording.state(commit)}</b><td>{review.type}'
        f"<td>{wording.score(commit)}<td><code>{name}</code><small>{review.date}</small>"
        f"<td>{as_html(review.headline)}<small>{remarks}</small>"
        + f"<details><summary>Hunks</summary>{hunks}</details>"
        * bool(hunks)
    )


def _hunks(commit: UpstreamCommit) -> Iterator[str]:
    is_doubtful = commit.finding.state in ("partly_fixed", "unsure")
    for hunk in wording.hunks(commit) if is_flagged(commit.review) or is_doubtful else ():
        yield f"<small>{as_html(wording.place(hunk))}</small><pre>"
        for line in mask(hunk.edit.patch).split("\n")[:_LINES_SHOWN] if hunk.edit else ():
            tag = {"+": "ins", "-": "del"}.get(line[:1], "span")
            yield f"<{tag}>{escape(visible(line.rstrip()[:300]))}</{tag}>\n"
        yield "</pre>"


def _link(backlog: Backlog, commit: UpstreamCommit) -> str:
    return quote(backlog.link(commit.review.sha) or "", safe=":/%", errors="replace")


def _cell(text: str) -> str:
    """A bar ends a cell even inside code, where `inert` has not escaped it."""
    return inert(text.replace("|", "\N{BROKEN BAR}"))
