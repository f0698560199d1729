"""The HTML report: one file that opens from disk and loads nothing.

The page comes first, then its data in compressed blocks. Rows and scores are unpacked when the page
opens, and a commit's details and diff when it is viewed.
"""

from itertools import islice
from typing import TextIO

from commit_miner.report.html import diffs, page, rows, scores
from commit_miner.report.html.about import about
from commit_miner.report.html.blocks import Blocks
from commit_miner.review.filters import Filters
from commit_miner.scanning.saved import SavedScan

_COMMITS_PER_BLOCK = 500


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    reviews = scan.reviews(filters)
    start, end = page.halves()
    out.write(start)
    index, candidates = rows.Index(scan), list[diffs.Candidate]()
    with Blocks(out) as blocks:
        while batch := list(islice(reviews, _COMMITS_PER_BLOCK)):
            candidates = diffs.shortlist(candidates, batch, index.size)
            blocks.add("rows", index.rows(batch))
            blocks.add("scores", scores.pack(batch))
            blocks.add("details", rows.details(batch))
        blocks.add("about", about(scan, filters, index))
        room = diffs.size_limit(index.size) - len(start) - len(end) - blocks.flush()
        for block in diffs.blocks(scan, candidates, room):
            out.write(block)
    out.write(end)
