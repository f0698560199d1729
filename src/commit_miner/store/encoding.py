"""A review as columns, and back. Changing a layout here takes a migration."""

import io
import math
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import orjson

from commit_miner.review.records import Coverage, FileSummary, Review, Scorer, Section


def encode_scorer(scorer: Scorer) -> str:
    return orjson.dumps([scorer.engine, scorer.model, dict(scorer.cutoffs)]).decode()


def decode_scorer(text: str) -> Scorer:
    return Scorer(*orjson.loads(text))


def encode_labels(labels: Iterable[str]) -> str:
    return f" {' '.join(labels)} "


def encode_scores(review: Review) -> bytes:
    ids = review.scorer.cutoffs if review.scorer else {}
    return struct.pack(f"<{len(ids)}d", *map(review.probabilities.get, ids, repeat(math.nan)))


def encode_detail(review: Review) -> bytes:
    fields = (
        *(review.message, review.author, review.timestamp, review.parents, review.is_clean_merge),
        *(review.cwe_ranking, review.coverage, review.files, review.warnings, review.reasons),
    )
    return orjson.dumps(fields, default=tuple)


def decode(sha: str, scorer: Scorer | None, scores: bytes, detail: bytes, **rest: Any) -> Review:
    *about, parents, is_clean_merge, ranking, coverage, files, warnings, reasons = orjson.loads(
        detail
    )
    message, author, timestamp = about
    values = struct.unpack(f"<{len(scores) // 8}d", scores)
    probabilities = dict(zip(scorer.cutoffs if scorer else (), values, strict=True))
    if math.isnan(sum(values)):
        probabilities = {id_: p for id_, p in probabilities.items() if not math.isnan(p)}
    return Review(
        sha,
        message=message,
        author=author,
        timestamp=timestamp,
        parents=tuple(parents),
        is_clean_merge=is_clean_merge,
        scorer=scorer,
        probabilities=probabilities,
        cwe_ranking=tuple(ranking),
        coverage=Coverage._make(coverage),
        files=tuple(map(FileSummary._make, files)),
        warnings=tuple(warnings),
        reasons=tuple(reasons),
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
