"""People's calls on commits. Keyed on the sha alone, they outlive scans and models."""

from collections.abc import Iterable
from dataclasses import astuple

from commit_miner.review.records import Verdict
from commit_miner.review.twins import with_twins
from commit_miner.store.database import Database

_COLUMNS = "sha, decision, person, at, cwe, note, repo"
_INSERT = f"INSERT INTO verdicts ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


class Verdicts:
    """Every call is kept; the latest one on a commit stands."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self) -> dict[str, Verdict]:
        """Of each commit that a person named."""
        rows = self._database.query(f"SELECT {_COLUMNS} FROM verdicts ORDER BY at, key")
        return {row[0]: Verdict(*row) for row in rows}

    def standing(self) -> dict[str, Verdict]:
        """Of those commits, and of every twin of theirs that any scan has found."""
        sql = """SELECT sha, leader FROM twins WHERE leader IN (
            SELECT leader FROM twins WHERE sha IN (SELECT sha FROM verdicts))"""
        return with_twins(self.latest(), self._database.query(sql))

    def add_twins(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Each is a commit, and the one that stands for all copies of its change."""
        rows = {(sha, leader) for twin, leader in pairs for sha in (twin, leader)}
        if rows:
            with self._database.transaction() as sql:
                sql.executemany("INSERT OR IGNORE INTO twins VALUES (?, ?)", rows)

    def add(self, verdict: Verdict) -> None:
        with self._database.transaction() as sql:
            sql.execute(_INSERT, astuple(verdict))

    def merge(self, verdicts: Iterable[Verdict]) -> int:
        """Save all or none, and count those that were not here already."""
        with self._database.transaction() as sql:
            held = {row[:-1] for row in sql.execute(f"SELECT {_COLUMNS} FROM verdicts")}
            rows = [row for row in map(astuple, verdicts) if row[:-1] not in held]
            sql.executemany(_INSERT, rows)
        return len(rows)

    def undo(self, sha: str) -> None:
        """Drop a commit's latest call, so that the one before it, if any, stands again."""
        key = "SELECT key FROM verdicts WHERE sha = ? ORDER BY at DESC, key DESC LIMIT 1"
        with self._database.transaction() as sql:
            latest = f"FROM verdicts WHERE key = ({key})"
            sql.execute(f"INSERT INTO undone ({_COLUMNS}) SELECT {_COLUMNS} {latest}", [sha])
            sql.execute(f"DELETE {latest}", [sha])

    def undone(self) -> dict[str, list[Verdict]]:
        """By sha, the calls that were taken back."""
        found = dict[str, list[Verdict]]()
        for row in self._database.query(f"SELECT {_COLUMNS} FROM undone"):
            found.setdefault(row[0], []).append(Verdict(*row))
        return found
