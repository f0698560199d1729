"""Scans and reviews as short JSON, and only those of sources that the file roots allow."""

import heapq
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from functools import cache
from typing import Any, TypeVar

from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.mcp.errors import describe
from commit_miner.mcp.tool import Call, Failed, Json, Step
from commit_miner.report.jsonl import record
from commit_miner.report.text import printable_path
from commit_miner.review.filters import Filters
from commit_miner.review.ranking import security_order, without_twins
from commit_miner.review.records import Entry, Review, Section
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import NotInScan, SavedScan, list_scans
from commit_miner.scanning.start import scan
from commit_miner.scanning.unsaved import review_unsaved
from commit_miner.store import Database, ScanInfo
from commit_miner.store.database import folders
from commit_miner.store.scans import NoSuchScan

T = TypeVar("T")

_LEADS = 10
_SCORES = 8
_FILES = 40
_SUBJECT_CHARS = 200
_MESSAGE_CHARS = 4000
_HEADLINE = ("security_fix", "bug_fix")


def run_scan(source: str, options: Mapping[str, Any], call: Call, step: Step) -> Json:
    with scan(source, data_dir=call.data_dir, watcher="agent", **options) as running:
        stopped = None
        try:
            with closing(running.batches()) as batches:
                step(running.done, running.total, running.engine.description)
                for _ in batches:
                    step(running.done, running.total, "commits reviewed")
        except MinerError as error:
            stopped = error
        saved = running.saved()
        flagged = saved.security_fixes()
        leads = len(flagged) if saved.options.new else _LEADS  # A watch tells each only once.
        result = _summary(saved.info) | {
            "engine": running.engine.description,
            "types": dict(saved.info.types),
            "security_fixes": [_row(review) for review in flagged[:leads]],
            "more_security_fixes": len(flagged[leads:]),
            "cost": saved.info.usage.usd,
        }
        running.mark_reported()
    if stopped:
        raise Failed(result | {"error": describe(stopped)})
    return result


def list_page(call: Call, offset: int, limit: int) -> Json:
    page, paging = page_of(_visible(call), offset, limit)
    return {"scans": list(map(_summary, page)), **paging}


def query_page(
    call: Call, id_: str, filters: Filters, offset: int, limit: int, *, ranked: bool
) -> Json:
    allows = cache(call.roots.allows)
    with _open(call, id_) as saved:
        entries: Iterable[Entry] = (e for e in saved.entries(filters) if allows(e.source))
        if ranked:
            entries = without_twins(sorted(entries, key=security_order))
        page, paging = page_of(entries, offset, limit)
        unreviewed = saved.info.total - saved.info.classified
        rows = list(map(_row, saved.reviews_of(page, filters.min_probability)))
        return {"scan": saved.info.id, "commits": rows, **paging, "unreviewed": unreviewed}


def one_commit(
    call: Call, id_: str, source: str | None, name: str, diff_offset: int, diff_chars: int
) -> Json:
    review, sections, about = _look_at(call, id_, source, name)
    full = record(review, about.pop("engine"))
    likeliest = heapq.nlargest(_SCORES, review.probabilities, key=review.probabilities.__getitem__)
    details = full | {
        **about,
        "probabilities": _scores(review, (*_HEADLINE, *likeliest)),
        "files": [
            f"{file.path} +{file.added} -{file.removed}"
            + (f" (not read: {file.left_out})" if file.left_out else "")
            for file in review.files[:_FILES]
        ],
        "more_files": len(review.files[_FILES:]),
    }
    if review.explanation:
        details["explanation_by"] = "a language model, which the commit's own text could sway"
    del details["left_out"], details["subject"]
    result = without_blanks(details) | {"message": _clipped(review.message, _MESSAGE_CHARS)}
    if sections is None:
        return result | {"diff_unavailable": "It was not saved, and the repository is gone."}
    diff = "".join(f"--- {s.path or 'message'}\n{s.text.removesuffix(chr(10))}\n" for s in sections)
    end = diff_offset + diff_chars
    rest = {"next_diff_offset": end} if end < len(diff) else {}
    return result | {"diff": diff[diff_offset:end], **rest}


def _look_at(
    call: Call, id_: str, source: str | None, name: str
) -> tuple[Review, list[Section] | None, Json]:
    """The scan's review of a commit, or else the embedded model's, which is not saved."""
    with ExitStack() as stack:
        saved = stack.enter_context(_open(call, id_)) if id_ != "latest" or _visible(call) else None
        review = saved and _held(saved, name)
        if not review:
            where = source or (saved.info.source if saved else ".")
            origin = Source.parse(call.roots.source(where))
            clones = folders(call.data_dir)[1]
            if origin.url and not origin.is_cloned(clones):
                raise MinerError(f"{origin.name} has not been fetched", "history_scan fetches it.")
            repository = origin.open(clones, refresh=False)
            sha = repository.resolve(name)
            if not (review := saved and _held(saved, sha)):
                return *review_unsaved(origin, repository, sha), {"engine": "local"}
        assert saved
        if not call.roots.allows(review.source):
            raise _hidden(name)
        about = {"scan": saved.info.id, "link": saved.link(review), "engine": saved.options.engine}
        return review, saved.evidence(review), about


def _held(saved: SavedScan, prefix: str) -> Review | None:
    try:
        return saved.review(prefix)
    except NotInScan:
        return None


def _visible(call: Call) -> list[ScanInfo]:
    return [info for info in list_scans(data_dir=call.data_dir) if call.roots.allows(info.source)]


def _open(call: Call, id_: str) -> SavedScan:
    try:
        return SavedScan(Database(call.data_dir), id_, call.roots.allows)
    except NoSuchScan:
        raise _hidden(id_) from None


def _hidden(name: str) -> MinerError:
    return MinerError(
        f"Nothing saved matches {name!r} within the file roots",
        "history_scans lists the saved scans, and history_scan makes one.",
    )


def page_of(entries: Iterable[T], offset: int, limit: int) -> tuple[list[T], Json]:
    page, total = [], 0
    for total, entry in enumerate(entries, 1):
        if offset < total <= offset + limit:
            page.append(entry)
    rest = {"next_offset": offset + limit} if offset + limit < total else {}
    return page, {"total": total, **rest}


def _summary(info: ScanInfo) -> Json:
    options = Options(**info.options)
    return {
        "scan": info.id,
        "source": printable_path(info.source),
        "selection": str(options),
        "engine": options.engine,
        "started": info.started,
        "status": info.status,
        "commits": info.total,
        "unreviewed": info.total - info.classified,
    }


def _row(review: Review) -> Json:
    row = {
        "sha": review.sha[:12],
        "date": review.date,
        "subject": _clipped(review.headline, _SUBJECT_CHARS),
        "type": review.type,
        "cwes": review.cwes,
        "model_explanation": review.explanation,
        "released_in": review.released_in,
        "advisories": review.advisories,
        "twin_of": review.twin_of and review.twin_of[:12],
        "status": None if review.status == "complete" else review.status,
        "verdict": review.decision,
        "reverted_by": None if review.relanded_by else review.reverted_by,
    }
    return without_blanks(row) | _scores(review, _HEADLINE)


def _scores(review: Review, ids: Iterable[str]) -> dict[str, float]:
    return {id_: review.probabilities[id_] for id_ in ids if id_ in review.probabilities}


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def without_blanks(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}
