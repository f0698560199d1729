"""An audit's packages, each as the JSON that the audit gives it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import orjson

from commit_miner.store.database import Database

T = TypeVar("T")


class Packages:
    def __init__(self, database: Database, scan: int) -> None:
        self._database = database
        self._scan = scan

    def __bool__(self) -> bool:
        """False for a scan that is no audit."""
        sql = "SELECT 1 FROM packages WHERE scan = ? LIMIT 1"
        return bool(self._database.query(sql, [self._scan]))

    def read(self, make: Callable[[Any], T]) -> list[T]:
        sql = "SELECT position, json FROM packages WHERE scan = ?"
        return list(self._database.walk(lambda row: make(orjson.loads(row[1])), sql, [self._scan]))

    def save(self, records: Iterable[tuple[int, object]]) -> None:
        """By position, in place of what was there."""
        rows = [(self._scan, at, orjson.dumps(record, default=tuple)) for at, record in records]
        with self._database.transaction() as sql:
            sql.executemany("REPLACE INTO packages VALUES (?, ?, ?)", rows)
