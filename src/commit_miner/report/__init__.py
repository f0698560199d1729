"""A saved scan in each output format: one module a format, each with the same `write`."""

from importlib import import_module
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from commit_miner.review.filters import Filters
    from commit_miner.scanning.saved import SavedScan

FORMATS = {"html": "html", "csv": "csv", "jsonl": "jsonl", "md": "markdown"}


def write_report(format: str, scan: "SavedScan", filters: "Filters", out: TextIO) -> None:
    """Write one of `FORMATS` to a UTF-8 stream that was opened with `newline=""`."""
    if scan.packages:
        import_module(f"{__name__}.audit.documents").write(format, scan, filters, out)
    else:
        import_module(f"{__name__}.{FORMATS[format]}").write(scan, filters, out)
