"""One scan's commits in outline: there from the start, and quick to filter and count."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from commit_miner.review import labels as rule
from commit_miner.review.records import Entry, Shipping
from commit_miner.review.taxonomy import SECURITY_IDS
from commit_miner.store import encoding
from commit_miner.store.context import Context
from commit_miner.store.database import Database

FLAGGED = "entries.type IN ('Security fix', 'Security review')"  # As its index spells it.
JUDGED = "entries.sha IN (SELECT value FROM json_each(?))"
_ROWS_PER_INSERT = 10_000
_OUTLINE = "entries.sha, entries.source, entries.security, advisories, twin_of, entries.type"


class Entries:
    def __init__(self, database: Database, scan: int) -> None:
        self._database = database
        self._scan = scan
        self._context = Context(database)

    def add_pending(self, source: int, shas: Sequence[str], reuse_key: int | None = None) -> int:
        """Append entries, and count those that take over a review with the same reuse key."""
        reusable = """SELECT key FROM reviews WHERE substr(sha, 1, 7) = substr(value, 1, 7)
            AND sha = value AND reuse_key = ?3 AND source = ?2"""
        with self._database.transaction() as sql:
            [(start,)] = sql.execute(
                "SELECT coalesce(max(position) + 1, 0) FROM entries WHERE scan = ?", [self._scan]
            )
            for offset in range(0, len(shas), _ROWS_PER_INSERT):
                part = json.dumps(shas[offset : offset + _ROWS_PER_INSERT])
                sql.execute(
                    f"""INSERT INTO entries
                    (scan, position, source, sha, review, status, type, labels, security,
                        advisories)
                    SELECT ?1, ?4 + chosen.key, ?2, value, old.key, coalesce(status, 'pending'),
                        coalesce(old.type, ?6), coalesce(labels, ''), security,
                        coalesce(named, '')
                    FROM json_each(?5) chosen LEFT JOIN reviews old ON old.key = ({reusable})""",
                    [self._scan, source, reuse_key, start + offset, part, rule.NOT_ANALYZED],
                )
            taken = "SELECT count(review) FROM entries WHERE scan = ? AND position >= ?"
            return int(sql.execute(taken, [self._scan, start]).fetchone()[0])

    def save_shipping(self, source: int, shipping: Mapping[str, Shipping]) -> None:
        """Advisory ids join those that the commits themselves name."""
        sql = "SELECT sha, position FROM entries WHERE scan = ? AND source = ?"
        positions = self._database.gather(dict, sql, [self._scan, source]) if shipping else {}
        rows = (
            (tag, encoding.encode_words(ids) if ids else "", twin_of, self._scan, positions[sha])
            for sha, (tag, ids, twin_of) in shipping.items()
            if sha in positions
        )
        with self._database.transaction() as connection:
            connection.executemany(
                """UPDATE entries SET released_in = ?, advisories = advisories || ?, twin_of = ?
                WHERE scan = ? AND position = ?""",
                rows,
            )

    def reuse_shipping(self, history_key: int) -> bool:
        """Take it over from a scan of the same commits in the same history, if there is one."""
        with self._database.transaction() as connection:
            copied = connection.execute(
                """UPDATE entries SET (released_in, advisories, twin_of) = (
                    SELECT released_in, advisories || entries.advisories, twin_of FROM entries old
                    WHERE old.scan = (SELECT min(key) FROM scans WHERE history_key = ?2)
                        AND old.position = entries.position)
                WHERE scan = ?1 AND ?2 IN (SELECT history_key FROM scans)""",
                [self._scan, history_key],
            )
            return copied.rowcount > 0

    def offer_shipping(self, history_key: int) -> None:
        with self._database.transaction() as connection:
            sql = "UPDATE scans SET history_key = ? WHERE key = ?"
            connection.execute(sql, [history_key, self._scan])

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

    def read(self, labels: Sequence[frozenset[str]] = ()) -> Iterator[Entry]:
        """In history order; with `labels`, those that have one from each set, or a verdict."""
        conditions = [" OR ".join(["instr(labels, ?)"] * len(ids)) for ids in labels]
        values = [encoding.encode_words([id_]) for ids in labels for id_ in ids]
        is_flagged = any(ids <= SECURITY_IDS for ids in labels)
        table = "entries INDEXED BY flagged" if is_flagged else "entries"
        where = " AND ".join(f"({part})" for part in ["1", *conditions, *[FLAGGED] * is_flagged])
        if labels and self._context.verdicts:
            table, where = "entries", f"({where} OR {JUDGED})"
            values.append(self._context.judged)
        sql = f"SELECT position, {_OUTLINE}, labels FROM {table} WHERE scan = ? AND {where}"
        return self._database.walk(self._entry, sql, [self._scan, *values])

    def notable(self) -> Iterator[tuple[int, Entry, bool]]:
        """Those of a fleet that are flagged, unfinished, judged by a person or name an advisory.

        Each comes once for every repository that holds it, with whether its review is complete.
        Its advisories are only those that it names itself.
        """
        outline = _OUTLINE.replace("advisories", "coalesce(named, '')")
        sql = f"""SELECT holders.source, entries.status, position, {outline}, entries.labels
            FROM entries JOIN holders USING (scan, sha) LEFT JOIN reviews ON reviews.key = review
            WHERE scan = ? AND ({FLAGGED} OR entries.status != 'complete' OR named != ''
                OR {JUDGED}) ORDER BY position"""
        rows = self._database.query(sql, [self._scan, self._context.judged])
        return ((row[0], self._entry(row[2:]), row[1] == "complete") for row in rows)

    def relabelled(self, threshold: float) -> Iterator[Entry]:
        """All of them, with the labels and Type that their scores give at another threshold."""
        sql = f"""SELECT position, {_OUTLINE}, scorer, scores, {encoding.LINES_READ} > 0
            FROM entries LEFT JOIN reviews ON reviews.key = review WHERE scan = ?"""
        return self._database.walk(partial(self._relabelled, threshold), sql, [self._scan])

    def _relabelled(self, threshold: float, row: Sequence[Any]) -> Entry:
        *outline, type_, key, scores, has_code = row
        labels = tuple[str, ...]()
        if type_ not in rule.UNLABELLED_TYPES and (scorer := self._context.scorer(key)):
            reached = encoding.decode_scores(scorer, scores, threshold)
            labels = rule.labels_of(reached, dict.fromkeys(reached, threshold))
            type_ = rule.type_of(labels, reached, has_code=has_code)
        return self._entry((*outline, type_, encoding.encode_words(labels)))

    def _entry(self, row: Sequence[Any]) -> Entry:
        position, sha, source, security, advisories, twin_of, type_, labels = row
        context, words = self._context, encoding.decode_words
        return Entry(
            *(position, sha, context.sources[source], type_, words(labels), security),
            *(context.verdicts.get(sha), words(advisories), twin_of),
        )
