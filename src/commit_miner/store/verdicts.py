"""People's calls on commits. Keyed on the sha alone, they outlive scans and models."""

from collections.abc import Iterable
from dataclasses import astuple

from commit_miner.review.records import Verdict
from commit_miner.store.database import Database

_COLUMNS = "sha, decision, person, at, cwe, note, repo"
_INSERT = f"INSERT INTO verdicts ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"


class Verdicts:
    """Every call is kept; the latest one on a commit stands."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def standing(self) -> dict[str, Verdict]:
        rows = self._database.query(f"SELECT {_COLUMNS} FROM verdicts ORDER BY at, key")
        return {row[0]: Verdict(*row) for row in rows}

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

    def undo(self, sha: str) -> bool:
        """Drop the standing call, so that the one before it, if any, stands again."""
        latest = "SELECT key FROM verdicts WHERE sha = ? ORDER BY at DESC, key DESC LIMIT 1"
        with self._database.transaction() as sql:
            standing = f"FROM verdicts WHERE key = ({latest})"
            sql.execute(f"INSERT INTO undone SELECT sha, at {standing}", [sha])
            return sql.execute(f"DELETE {standing}", [sha]).rowcount > 0

    def undone(self) -> dict[str, list[str]]:
        """By sha, when each call that was taken back had been made."""
        rows = self._database.query("SELECT sha, group_concat(at, ' ') FROM undone GROUP BY sha")
        return {sha: times.split() for sha, times in rows}
