"""The repositories of a fleet's scan, and which of them hold each commit."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from commit_miner.store.database import Database


class Member(NamedTuple):
    source: int
    name: str
    is_fetched: bool
    error: str | None
    ranges: Sequence[str]
    """Its commits are those of any of these. With none, the scan's options choose them."""


class Members:
    def __init__(self, database: Database, scan: int) -> None:
        self._database = database
        self._scan = scan

    def all(self) -> list[Member]:
        """In the order of the list; empty for a scan of one repository."""
        rows = self._database.query(
            """SELECT source, name, is_fetched, error, ranges FROM members
            JOIN sources ON sources.key = source WHERE scan = ? ORDER BY members.rowid""",
            [self._scan],
        )
        with self._database.decoding():
            return [
                Member(key, os.fsdecode(name), bool(done), error, json.loads(ranges))
                for key, name, done, error, ranges in rows
            ]

    def add(self, source: int, ranges: Sequence[str]) -> None:
        with self._database.transaction() as sql:
            sql.execute(
                "INSERT OR IGNORE INTO members VALUES (?, ?, 0, NULL, ?)",
                [self._scan, source, json.dumps(ranges)],
            )

    def set_error(self, source: int, error: str | None) -> None:
        with self._database.transaction() as sql:
            sql.execute(
                "UPDATE members SET error = ? WHERE scan = ? AND source = ?",
                [error, self._scan, source],
            )

    def claim(self, source: int, shas: Sequence[str]) -> list[str]:
        """Record that a member holds these commits, and return those that no other one does."""
        values = [self._scan, source, json.dumps(shas)]
        with self._database.transaction() as sql:
            sql.execute(
                "UPDATE members SET is_fetched = 1 WHERE scan = ? AND source = ?", values[:2]
            )
            sql.execute("INSERT INTO holders SELECT ?1, value, ?2 FROM json_each(?3)", values)
            others = "SELECT 1 FROM holders WHERE scan = ?1 AND sha = value AND source != ?2"
            own = f"SELECT value FROM json_each(?3) WHERE NOT EXISTS ({others}) ORDER BY key"
            return [sha for (sha,) in sql.execute(own, values)]
