"""The result of `missing` for a terminal."""

from collections.abc import Iterator, Sequence

from commit_miner.report.missing import wording
from commit_miner.report.style import Style
from commit_miner.report.text import clean
from commit_miner.report.trace import commit_line
from commit_miner.trace.missing.backlog import UpstreamCommit, with_twins_folded

_COLOURS = {"reverted": "yellow", "adapted": "cyan", "present": "green", "not_applicable": "dim"}


def backlog_lines(commits: Sequence[UpstreamCommit], style: Style) -> Iterator[str]:
    for commit in with_twins_folded(commits):
        review = commit.review
        state = style(wording.state(commit).ljust(14), _COLOURS.get(commit.finding.state, "red"))
        yield f"{state}  {style.type(review.type, 15)}  {commit_line(review, style, 33)}"
        remarks = filter(None, [wording.score(commit), *wording.remarks(commit)])
        yield " " * 16 + style(clean("; ".join(remarks)), "dim")
