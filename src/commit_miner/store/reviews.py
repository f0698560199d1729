"""One scan's reviews, whole."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from commit_miner.history.reverts import Fate
from commit_miner.review.labels import MERGE
from commit_miner.review.records import Review, Scorer, Section
from commit_miner.store import encoding
from commit_miner.store.context import Context
from commit_miner.store.database import PAGE, Database
from commit_miner.store.entries import FLAGGED, JUDGED

_NO_FATE = Fate()
_SUMMARY = "status, type, labels, security"
_COLUMNS = """position, entries.source, entries.sha, entries.status, entries.type, entries.labels,
    released_in, advisories, twin_of, scorer, scores, detail, (
    SELECT group_concat(source) FROM holders
    WHERE scan = entries.scan AND sha = entries.sha AND source != entries.source)"""


class Reviews:
    def __init__(self, database: Database, scan: int) -> None:
        self._database = database
        self._scan = scan
        self._context = Context(database)

    def save(self, reviews: Mapping[int, Review], reuse_key: int | None = None) -> None:
        """Store reviews by position, durably, in place of any unfinished ones."""
        if not reviews:
            return
        # A huge diff takes seconds to pack, which must not keep other writers waiting.
        packed = {p: encoding.encode_evidence(r.evidence) for p, r in reviews.items() if r.evidence}
        scorers = {id(review.scorer): review.scorer for review in reviews.values()}
        with self._database.transaction() as sql:
            scorer_keys = {key: _scorer_key(sql, scorer) for key, scorer in scorers.items()}
            replaced = sql.execute(
                """SELECT review FROM entries WHERE scan = ? AND status IN ('failed', 'partial')
                AND position IN (SELECT value FROM json_each(?))""",
                [self._scan, json.dumps(list(reviews))],
            ).fetchall()
            for position, review in reviews.items():
                summary = [
                    *(review.status, review.type, encoding.encode_words(review.labels)),
                    review.security,
                ]
                named = encoding.encode_words(review.advisories) if review.advisories else ""
                key = sql.execute(
                    """INSERT INTO reviews SELECT NULL, source, sha, ?, ?, ?, ?, ?, ?, ?, ?, ?
                    FROM entries WHERE scan = ? AND position = ?""",
                    [
                        *(reuse_key if review.status == "complete" else None, *summary),
                        scorer_keys[id(review.scorer)],
                        *(encoding.encode_scores(review), encoding.encode_detail(review)),
                        *(named, self._scan, position),
                    ],
                ).lastrowid
                if position in packed:
                    sql.execute("INSERT INTO evidence VALUES (?, ?)", [key, packed[position]])
                sql.execute(
                    f"""UPDATE entries SET (review, {_SUMMARY}) = (?, ?, ?, ?, ?),
                    advisories = ? || advisories WHERE scan = ? AND position = ?""",
                    [key, *summary, named, self._scan, position],
                )
            sql.executemany("DELETE FROM evidence WHERE review = ?", replaced)
            sql.executemany("DELETE FROM reviews WHERE key = ?", replaced)

    def read(self) -> Iterator[Review]:
        """In history order."""
        return self._read("1")

    def with_status(self, status: str) -> Iterator[Review]:
        return self._read("entries.status = ?", [status])

    def flagged(self) -> Iterator[Review]:
        """Reviews of a security Type, then others that have a verdict."""
        yield from self._read(FLAGGED, index="INDEXED BY flagged")
        if self._context.verdicts:
            yield from self._read(f"{JUDGED} AND NOT {FLAGGED}", [self._context.judged])

    def picks(self) -> list[tuple[str, str]]:
        """Each commit of a fleet that another repository has cherry-picked, with one of its copies.

        Where a repository has several alike, it is unknown which was picked.
        """
        sql = f"""SELECT group_concat(entries.sha, ' ')
            FROM entries JOIN reviews ON reviews.key = review
            WHERE scan = ? AND entries.status != 'failed' AND entries.type != ?
            GROUP BY {encoding.PICK_KEY}
            HAVING count(*) > 1 AND count(*) = count(DISTINCT entries.source)"""
        groups = (shas.split() for (shas,) in self._database.query(sql, [self._scan, MERGE]))
        return [(sha, min(group)) for group in groups for sha in group]

    def starting_with(self, prefix: str) -> Iterator[Review]:
        return self._read("entries.sha BETWEEN ? AND ?", [prefix, f"{prefix}g"])

    def evidence(self, sha: str) -> list[Section] | None:
        """The sections saved with a commit's review, or None if there are none."""
        sql = "SELECT sections FROM evidence WHERE review = ?"
        rows = self._database.query(sql, [self._with_evidence.get(sha)])
        with self._database.decoding():
            return list(encoding.decode_evidence(rows[0][0])) if rows else None

    def at(self, positions: Iterable[int]) -> Iterator[Review]:
        """In the order given."""
        waiting = iter(positions)
        while page := list(islice(waiting, PAGE)):
            found = self._read("position IN (SELECT value FROM json_each(?))", [json.dumps(page)])
            with self._database.decoding():
                by_position = dict(zip(sorted(set(page)), found, strict=True))
            yield from map(by_position.__getitem__, page)

    def _read(self, where: str, values: Sequence[object] = (), index: str = "") -> Iterator[Review]:
        sql = f"""SELECT {_COLUMNS} FROM entries {index} LEFT JOIN reviews ON reviews.key = review
            WHERE scan = ? AND ({where})"""
        return self._database.walk(self._review, sql, [self._scan, *values])

    def _review(self, row: Any) -> Review:
        _, source, sha, status, type_, labels, released_in, advisories, twin_of, *rest = row
        scorer, scores, detail, holders = rest
        context, sources = self._context, self._context.sources
        fate = context.fate(source, sha) or _NO_FATE
        return encoding.decode(
            *(sha, context.scorer(scorer), scores, detail),
            status=status,
            source=sources[source],
            also_in=tuple(sources[int(key)] for key in holders.split(",")) if holders else (),
            verdict=context.verdicts.get(sha),
            reverts=fate.reverts,
            reverted_by=fate.reverted_by,
            relanded_by=fate.relanded_by,
            released_in=released_in,
            advisories=encoding.decode_words(advisories),
            twin_of=twin_of,
            saved_as=(encoding.decode_words(labels), type_),
        )

    @cached_property
    def _with_evidence(self) -> dict[str, int]:
        sql = "SELECT sha, review FROM entries JOIN evidence USING (review) WHERE scan = ?"
        return self._database.gather(dict, sql, [self._scan])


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
