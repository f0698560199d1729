"""JSON Lines: one object for each commit, in history order."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TextIO

import orjson

from commit_miner.report.text import UNSAFE, printable_path
from commit_miner.review.filters import Filters
from commit_miner.review.records import Review
from commit_miner.scanning.saved import SavedScan


def write(scan: SavedScan, filters: Filters, out: TextIO) -> None:
    for review in scan.reviews(filters):
        out.write(line(record(review, scan.options.engine)))


def record(review: Review, engine: str) -> dict[str, Any]:
    """A review as plain data. `engine` stands in where none has judged it yet."""
    return {
        "sha": review.sha,
        "subject": review.subject,
        "date": review.date or None,
        "author": review.author,
        "status": review.status,
        "engine": review.scorer.engine if review.scorer else engine,
        "model": review.scorer.model if review.scorer else None,
        "type": review.type,
        "cwes": review.cwes,
        "labels": review.labels,
        "probabilities": review.probabilities,
        "cwe_ranking": review.cwe_ranking,
        "coverage": review.coverage._asdict(),
        "left_out": {file.path: file.left_out for file in review.files if file.left_out},
        "reasons": review.reasons,
        "explanation": review.explanation,
        "warnings": review.warnings,
        "verdict": asdict(review.verdict) if review.verdict else None,
        "reverts": review.reverts,
        "reverted_by": review.reverted_by,
        "relanded_by": review.relanded_by,
        "released_in": review.released_in,
        "advisories": review.advisories,
        "twin_of": review.twin_of,
        "source": printable_path(review.source),
        "also_in": [printable_path(source) for source in review.also_in],
    }


def line(data: Mapping[str, Any]) -> str:
    """One line of JSON in which nothing could steer a terminal or split the line."""
    text = orjson.dumps(data).decode()
    if not text.isascii() or "\x7f" in text:
        text = UNSAFE.sub(_escaped, text)
    return text + "\n"


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"
