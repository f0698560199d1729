"""A review as columns, and back. Changing a layout here takes a migration."""

import io
import math
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from typing import Any

import orjson

from commit_miner.review.records import Coverage, FileSummary, Review, Scorer, Section

LINES_READ = "json_extract(CAST(detail AS TEXT), '$[6][2]')"
"""In SQL, `coverage.lines_read` as `encode_detail` lays it out."""

PICK_KEY = """json_extract(CAST(detail AS TEXT), '$[1]', '$[7]'), substr(
    json_extract(CAST(detail AS TEXT), '$[0]'),
    1, instr(json_extract(CAST(detail AS TEXT), '$[0]') || char(10), char(10)) - 1)"""
"""In SQL, `ranking.pick_key`."""


def encode_scorer(scorer: Scorer) -> str:
    return orjson.dumps([scorer.engine, scorer.model, dict(scorer.cutoffs), scorer.sure]).decode()


def decode_scorer(text: str) -> Scorer:
    return Scorer(*orjson.loads(text))


def encode_words(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


@lru_cache(maxsize=1 << 12)
def decode_words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.split()))


def encode_scores(review: Review) -> bytes:
    ids = review.scorer.cutoffs if review.scorer else {}
    return struct.pack(f"<{len(ids)}d", *map(review.probabilities.get, ids, repeat(math.nan)))


def decode_scores(scorer: Scorer, scores: bytes, least: float = 0) -> dict[str, float]:
    values = struct.unpack(f"<{len(scorer.cutoffs)}d", scores)
    pairs = zip(scorer.cutoffs, values, strict=True)
    if least or math.isnan(sum(values)):
        return {id_: p for id_, p in pairs if p >= least}
    return dict(pairs)


def encode_detail(review: Review) -> bytes:
    fields = (
        *(review.message, review.author, review.timestamp, review.parents, review.is_clean_merge),
        *(review.cwe_ranking, review.coverage, review.files, review.warnings, review.reasons),
        *filter(None, [review.explanation]),
    )
    return orjson.dumps(fields, default=tuple)


def decode(sha: str, scorer: Scorer | None, scores: bytes, detail: bytes, **rest: Any) -> Review:
    """`rest` are the fields that other tables hold."""
    if not detail:
        return Review(sha, **rest)
    message, author, timestamp, parents, is_clean_merge, *outcome = orjson.loads(detail)
    ranking, coverage, files, warnings, reasons, *explanation = outcome
    return Review(
        sha,
        message=message,
        author=author,
        timestamp=timestamp,
        parents=tuple(parents),
        is_clean_merge=is_clean_merge,
        scorer=scorer,
        probabilities=decode_scores(scorer, scores) if scorer else {},
        cwe_ranking=tuple(ranking),
        coverage=Coverage._make(coverage),
        files=tuple(map(FileSummary._make, files)),
        warnings=tuple(warnings),
        reasons=tuple(reasons),
        explanation=explanation[0] if explanation else None,
        **rest,
    )


def encode_evidence(sections: Iterable[Section]) -> bytes:
    deflate, packed = zlib.compressobj(3), io.BytesIO()
    for section in sections:
        fields = (section.path, section.text, dict(section.scores), section.in_final)
        packed.write(deflate.compress(orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)))
    packed.write(deflate.flush())
    return packed.getvalue()


def decode_evidence(packed: bytes) -> Iterator[Section]:
    return (Section(*orjson.loads(line)) for line in io.BytesIO(zlib.decompress(packed)))
