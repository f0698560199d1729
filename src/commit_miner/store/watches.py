"""What each watch has reported. Only a `--new` run that delivered its result counts."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from commit_miner.store.database import Database

# A URL is the same one with a trailing slash, or in another case.
_NAME = "rtrim(iif(CAST({0} AS TEXT) LIKE 'http%', lower({0}), {0}), '/')"
_LISTED = "SELECT ?2 AS name, value AS sha FROM json_each(?3)"


class Watch(NamedTuple):
    """A source's past, as far as it decides what is news."""

    first: list[str]
    """The commits of the watch's first run: history before them is not news."""
    reported: set[str]


class Watches:
    """Each `watcher` is told of each commit, whatever the others were told."""

    def __init__(self, database: Database, watcher: str) -> None:
        self._database = database
        self._watcher = watcher

    def read(self, source: str) -> Watch:
        sql = f"""SELECT sha, is_first, is_reported FROM watched
            WHERE name = {_NAME.format("?1")} AND watcher = ?2"""
        rows = self._database.query(sql, [os.fsencode(source), self._watcher])
        return Watch(
            [sha for sha, is_first, _ in rows if is_first],
            {sha for sha, _, is_reported in rows if is_reported},
        )

    def begin(self, source: str, shas: Iterable[str]) -> None:
        """Remember where a watch starts. Call it before any work that could fail."""
        self._mark(
            "is_first",
            _LISTED,
            os.fsencode(source),
            shas,
        )

    def add(self, source: str, keys: Iterable[str]) -> None:
        """Count these as reported."""
        self._mark("is_reported", _LISTED, os.fsencode(source), keys)

    def mark_reported(self, scan: int, but: Iterable[str] = ()) -> None:
        """A scan's commits, for each source that holds them."""
        held = """SELECT name, sha FROM sources JOIN (
                SELECT source, sha FROM entries WHERE scan = ?2
                UNION SELECT source, sha FROM holders WHERE scan = ?2
            ) ON source = sources.key WHERE sha NOT IN (SELECT value FROM json_each(?3))"""
        self._mark("is_reported", held, scan, but)

    def _mark(self, column: str, rows: str, whose: object, shas: Iterable[str]) -> None:
        with self._database.transaction() as sql:
            sql.execute(
                f"""INSERT INTO watched (name, watcher, sha, {column})
                SELECT {_NAME.format("name")}, ?1, sha, 1 FROM ({rows}) WHERE true
                ON CONFLICT (name, watcher, sha) DO UPDATE SET {column} = 1""",
                [self._watcher, whose, json.dumps(list(shas))],
            )
