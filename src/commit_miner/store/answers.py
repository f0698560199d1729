"""Paid answers, kept so that nothing is paid for twice."""

from collections.abc import Mapping
from typing import Any

import orjson

from commit_miner.store.database import Database


class Answers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: bytes) -> Mapping[str, Any] | None:
        rows = self._database.query("SELECT json FROM answers WHERE key = ?", [key])
        with self._database.decoding():
            return orjson.loads(rows[0][0]) if rows else None

    def put(self, key: bytes, answers: Mapping[str, Any]) -> None:
        with self._database.transaction() as sql:
            sql.execute("REPLACE INTO answers VALUES (?, ?)", [key, orjson.dumps(dict(answers))])
