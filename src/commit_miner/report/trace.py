"""How `find`, `missing` and `origin` name a commit."""

from typing import Any

from commit_miner.report.style import Style
from commit_miner.report.text import clean
from commit_miner.review.records import Review


def commit_record(review: Review) -> dict[str, Any]:
    return {"sha": review.sha, "subject": review.subject, "date": review.date or None}


def commit_line(review: Review, style: Style, used: int) -> str:
    subject = style.fit(clean(review.subject), used + 24)
    return f"{style(review.sha[:10], 'yellow')}  {review.date:10}  {subject}"
