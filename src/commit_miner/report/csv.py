"""CSV: five columns for a scan, and a table of labels for verdicts."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from commit_miner.report.text import one_line
from commit_miner.review.filters import Filters
from commit_miner.review.labels import SECURITY_REVIEW
from commit_miner.review.records import Review, Verdict
from commit_miner.scanning.saved import SavedScan


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    write_table(("Commit", "Message", "Type", "CWE", "Date"), map(_row, scan.reviews(filters)), out)


def write_verdicts(verdicts: Iterable[Verdict], out: TextIO) -> None:
    rows = (
        (
            *(inert_cell(v.repo), v.sha, "1" if v.decision == "confirm" else "0", v.cwe or ""),
            *(inert_cell(v.note), inert_cell(v.by), v.at),
        )
        for v in verdicts
    )
    write_table(("repo", "sha", "label", "cwe", "note", "by", "at"), rows, out)


def _row(review: Review) -> Sequence[str]:
    cwes = "Unresolved" if review.type == SECURITY_REVIEW else "; ".join(review.cwes)
    return (
        review.sha,
        inert_cell(review.subject if review.status != "pending" else review.headline),
        review.type,
        cwes,
        review.date,
    )


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]], out: TextIO) -> None:
    writer = csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\r\n")
    writer.writerow(header)
    writer.writerows(rows)


def inert_cell(text: str) -> str:
    """A leading quote keeps a spreadsheet from running the cell as a formula."""
    cell = one_line(text)
    is_formula = text.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
