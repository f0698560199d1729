"""One scan's commits: an entry for each from the start, and its review once there is one."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from commit_miner.history.reverts import Fate, fates
from commit_miner.review.labels import NOT_ANALYZED
from commit_miner.review.records import Review, Scorer, Section, Verdict
from commit_miner.review.taxonomy import SECURITY_IDS
from commit_miner.store import encoding
from commit_miner.store.database import Database
from commit_miner.store.scans import Scans
from commit_miner.store.verdicts import Verdicts

_PAGE = 500
_FLAGGED = "entries.type IN ('Security fix', 'Security review')"  # As its index spells it.
_SUMMARY = "status, type, labels, security"


class Reviews:
    def __init__(self, database: Database, scan: int) -> None:
        self._database = database
        self._scan = scan
        self._scorers: dict[int | None, Scorer | None] = {None: None}
        self._fates: dict[int, dict[str, Fate]] = {}

    def add_pending(self, source: int, shas: Sequence[str], recipe: int | None = None) -> int:
        """Append entries, and count those that take over a review made with the same recipe."""
        reusable = """SELECT key FROM reviews WHERE substr(sha, 1, 7) = substr(value, 1, 7)
            AND sha = value AND recipe = ?3 AND source = ?2"""
        with self._database.transaction() as sql:
            [(start,)] = sql.execute(
                "SELECT coalesce(max(position) + 1, 0) FROM entries WHERE scan = ?", [self._scan]
            )
            sql.execute(
                f"""INSERT INTO entries
                SELECT ?1, ?4 + chosen.key, ?2, value, old.key, coalesce(status, 'pending'),
                    coalesce(old.type, ?6), coalesce(labels, ''), security
                FROM json_each(?5) chosen LEFT JOIN reviews old ON old.key = ({reusable})""",
                [self._scan, source, recipe, start, json.dumps(shas), NOT_ANALYZED],
            )
            taken = "SELECT count(review) FROM entries WHERE scan = ? AND position >= ?"
            return int(sql.execute(taken, [self._scan, start]).fetchone()[0])

    def unfinished(self, source: int, size: int | None) -> Iterator[dict[str, int]]:
        """The positions of a source's commits that are not complete, `size` at a time."""
        sql = """SELECT sha, position FROM entries INDEXED BY unfinished
            WHERE scan = ? AND source = ? AND status != 'complete' AND position > ?
            ORDER BY position LIMIT ?"""
        after = -1
        while part := self._database.gather(dict, sql, [self._scan, source, after, size or -1]):
            after = max(part.values())
            yield part

    def shas(self, *statuses: str, source: int | None = None) -> list[str]:
        """The commits in history order, or those with one of these statuses."""
        sql = """SELECT sha FROM entries WHERE scan = ?1 AND source = coalesce(?2, source)
            AND (?3 = '' OR instr(?3, status)) ORDER BY position"""
        values = [self._scan, source, " ".join(statuses)]
        return self._database.gather(lambda rows: [sha for (sha,) in rows], sql, values)

    def save(self, reviews: Mapping[int, Review], recipe: int | None = None) -> None:
        """Store reviews by position, durably, in place of any unfinished ones."""
        if not reviews:
            return
        # A huge diff takes seconds to pack, which must not keep other writers waiting.
        packed = {p: encoding.encode_evidence(r.evidence) for p, r in reviews.items() if r.evidence}
        scorers = {id(review.scorer): review.scorer for review in reviews.values()}
        with self._database.transaction() as sql:
            scorer_keys = {key: _scorer_key(sql, scorer) for key, scorer in scorers.items()}
            for position, review in reviews.items():
                summary = [
                    *(review.status, review.type, encoding.encode_labels(review.labels)),
                    review.probabilities.get("security_fix"),
                ]
                key = sql.execute(
                    """INSERT INTO reviews SELECT NULL, source, sha, ?, ?, ?, ?, ?, ?, ?, ?
                    FROM entries WHERE scan = ? AND position = ?""",
                    [
                        *(recipe if review.status == "complete" else None, *summary),
                        scorer_keys[id(review.scorer)],
                        *(encoding.encode_scores(review), encoding.encode_detail(review)),
                        *(self._scan, position),
                    ],
                ).lastrowid
                if position in packed:
                    sql.execute("INSERT INTO evidence VALUES (?, ?)", [key, packed[position]])
                sql.execute(
                    f"""UPDATE entries SET (review, {_SUMMARY}) = (?, ?, ?, ?, ?)
                    WHERE scan = ? AND position = ?""",
                    [key, *summary, self._scan, position],
                )

    def read(self, labels: Sequence[frozenset[str]] = ()) -> Iterator[Review]:
        """Reviews in history order; with `labels`, those that have one from each set."""
        conditions = [" OR ".join(["instr(entries.labels, ?)"] * len(ids)) for ids in labels]
        values = [encoding.encode_labels([id_]) for ids in labels for id_ in ids]
        where = " AND ".join(f"({condition})" for condition in conditions) or "1"
        if any(ids <= SECURITY_IDS for ids in labels):
            return self._read(f"{_FLAGGED} AND {where}", values, "INDEXED BY flagged")
        return self._read(where, values)

    def with_status(self, status: str) -> Iterator[Review]:
        return self._read("entries.status = ?", [status])

    def flagged(self) -> Iterator[Review]:
        """Reviews of a security Type, then others that have a verdict."""
        yield from self.read([SECURITY_IDS])
        if self._verdicts:
            yield from self._read(
                f"entries.sha IN (SELECT sha FROM verdicts) AND NOT {_FLAGGED}", []
            )

    def starting_with(self, prefix: str) -> Iterator[Review]:
        return self._read("entries.sha BETWEEN ? AND ?", [prefix, f"{prefix}g"])

    def evidence(self, review: Review) -> list[Section] | None:
        """The sections saved with a review, or None if there are none."""
        if review.evidence_key is None:
            return None
        sql = "SELECT sections FROM evidence WHERE review = ?"
        [(packed,)] = self._database.query(sql, [review.evidence_key])
        return list(encoding.decode_evidence(packed))

    def at(self, positions: Sequence[int]) -> Iterator[Review]:
        for start in range(0, len(positions), _PAGE):
            page = json.dumps(positions[start : start + _PAGE])
            yield from self._read("position IN (SELECT value FROM json_each(?))", [page])

    def _read(self, where: str, values: Sequence[object], index: str = "") -> Iterator[Review]:
        # Pages keep memory flat, and no read transaction stays open while the caller works.
        sql = f"""
            SELECT position, entries.source, entries.sha, entries.status, entries.type,
                entries.labels, scorer, scores, detail,
                (SELECT review FROM evidence WHERE review = entries.review), (
                SELECT group_concat(source) FROM holders
                WHERE scan = entries.scan AND sha = entries.sha AND source != entries.source)
            FROM entries {index} LEFT JOIN reviews ON reviews.key = review
            WHERE scan = ? AND position > ? AND ({where}) ORDER BY position LIMIT {_PAGE}"""
        after = -1
        while rows := self._database.query(sql, [self._scan, after, *values]):
            after = rows[-1][0]
            for (
                _,
                source,
                sha,
                status,
                type_,
                labels,
                scorer,
                scores,
                detail,
                evidence,
                holders,
            ) in rows:
                rest = {
                    "status": status,
                    "evidence_key": evidence,
                    **self._annotations(sha, source),
                }
                if holders:
                    rest["also_in"] = tuple(
                        self._sources[int(key)][0] for key in holders.split(",")
                    )
                if detail is None:
                    yield Review(sha, **rest)
                    continue
                review = encoding.decode(sha, self._scorer(scorer), scores, detail, **rest)
                # Its Type and labels were worked out when it was saved.
                vars(review).update(type=type_, labels=tuple(labels.split()))
                yield review

    def _annotations(self, sha: str, source: int) -> dict[str, Any]:
        if source not in self._fates:
            self._fates[source] = fates(Scans(self._database).links(source))
        known = {"source": self._sources[source][0], "verdict": self._verdicts.get(sha)}
        fate = self._fates[source].get(sha)
        return known | fate._asdict() if fate else known

    def _scorer(self, key: int | None) -> Scorer | None:
        if key not in self._scorers:
            [(text,)] = self._database.query("SELECT json FROM scorers WHERE key = ?", [key])
            self._scorers[key] = encoding.decode_scorer(text)
        return self._scorers[key]

    @cached_property
    def _sources(self) -> dict[int, tuple[str, str | None]]:
        return Scans(self._database).sources()

    @cached_property
    def _verdicts(self) -> dict[str, Verdict]:
        return Verdicts(self._database).standing()


def reviewed_commits(database: Database, prefix: str) -> dict[str, str]:
    """The source of each commit, reviewed in any scan, whose sha starts with `prefix`."""
    rows = database.query(
        """SELECT sha, name FROM reviews JOIN sources ON sources.key = source
        WHERE substr(sha, 1, 7) BETWEEN ?1 AND ?1 || 'g' AND instr(sha, ?2) = 1""",
        [prefix[:7], prefix],
    )
    return {sha: os.fsdecode(name) for sha, name in rows}


def _scorer_key(sql: sqlite3.Connection, scorer: Scorer | None) -> int | None:
    if scorer is None:
        return None
    text = encoding.encode_scorer(scorer)
    sql.execute("INSERT OR IGNORE INTO scorers VALUES (NULL, ?)", [text])
    key: int = sql.execute("SELECT key FROM scorers WHERE json = ?", [text]).fetchone()[0]
    return key
