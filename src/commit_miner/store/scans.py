"""Scans: what was asked for, how far it got and what it cost."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from commit_miner.errors import MinerError
from commit_miner.history.reverts import Link
from commit_miner.review.labels import TYPES
from commit_miner.review.usage import Usage
from commit_miner.store.database import Database
from commit_miner.store.members import Members

TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

_SELECT = """
    SELECT scans.key, id, name, started, status, options, categories, usage, totals, error
    FROM scans JOIN sources ON sources.key = source"""
_NEWEST_FIRST = "ORDER BY started DESC, scans.key DESC"
# Each table whose rows scans share, with the keys that are still in use.
_SHARED = (
    ("reviews", "key", "SELECT review FROM entries WHERE review IS NOT NULL"),
    ("evidence", "review", "SELECT key FROM reviews"),
    ("scorers", "key", "SELECT scorer FROM reviews WHERE scorer IS NOT NULL"),
    ("sources", "key", "SELECT source FROM scans UNION SELECT source FROM members"),
    ("links", "source", "SELECT key FROM sources"),
    (
        "twins",
        "leader",
        """SELECT leader FROM entries JOIN twins USING (sha)
        UNION SELECT leader FROM verdicts JOIN twins USING (sha)""",
    ),
)


class NoSuchScan(MinerError):
    """No saved scan has that id."""


@dataclass(frozen=True)
class ScanInfo:
    key: int
    id: str
    source: str
    started: str
    """ISO 8601, in UTC."""
    status: str
    """`running`, `completed`, `incomplete`, `cancelled`, `failed`, or `interrupted` if killed."""
    options: Mapping[str, Any]
    categories: frozenset[str]
    """The ids that its engine could judge."""
    usage: Usage
    types: Mapping[str, int]
    """Commits by Type, in the order of `TYPES`."""
    statuses: Counter[str]
    error: str | None
    """Why it stopped; for a fleet, a line for each repository that could not be read."""

    @property
    def total(self) -> int:
        return self.statuses.total()

    @property
    def classified(self) -> int:
        return self.statuses["complete"] + self.statuses["partial"]


class Scans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def source_key(self, name: str, web_url: str | None = None) -> int:
        with self._database.transaction() as sql:
            upsert = "ON CONFLICT (name) DO UPDATE SET web_url = coalesce(?2, web_url)"
            raw = os.fsencode(name)
            sql.execute(f"INSERT INTO sources VALUES (NULL, ?1, ?2) {upsert}", [raw, web_url])
            key: int = sql.execute("SELECT key FROM sources WHERE name = ?", [raw]).fetchone()[0]
        return key

    def sources(self) -> dict[int, tuple[str, str | None]]:
        """Each source's name and forge page."""
        return self._database.gather(
            lambda rows: {key: (os.fsdecode(name), web_url) for key, name, web_url in rows},
            "SELECT key, name, web_url FROM sources",
            [],
        )

    def create(
        self, source: int, options: Mapping[str, Any], categories: Collection[str]
    ) -> tuple[int, str]:
        """A new scan's key and id."""
        import uuid

        id_ = str(uuid.uuid4())
        row = [id_, source, now(), json.dumps(options, default=str), json.dumps(sorted(categories))]
        with self._database.transaction() as sql:
            cursor = sql.execute(
                """INSERT INTO scans (id, source, started, options, categories, status, usage)
                VALUES (?, ?, ?, ?, ?, 'running', ?)""",
                [*row, _encode_usage(Usage())],
            )
        return int(cursor.lastrowid or 0), id_

    @contextmanager
    def running(self, id_: str) -> Iterator[None]:
        """Hold the scan, so that nobody else works on it, then save its status and totals."""
        with self._held(id_):
            self._set(id_, status="running", totals=None, error=None)
            try:
                yield
            except MinerError as error:
                self._close(id_, "failed", str(error))
                raise
            except (KeyboardInterrupt, GeneratorExit):
                self._close(id_, "cancelled")
                raise
            self._close(id_, "incomplete")

    def save_usage(self, id_: str, usage: Usage) -> None:
        self._set(id_, usage=_encode_usage(usage))

    def save_options(self, id_: str, options: Mapping[str, Any]) -> None:
        self._set(id_, options=json.dumps(options, default=str))

    def all(self, source: str | None = None) -> list[ScanInfo]:
        """Newest first."""
        where, values = ("WHERE name = ?", [os.fsencode(source)]) if source else ("", [])
        rows = self._database.query(f"{_SELECT} {where} {_NEWEST_FIRST}", values)
        with self._database.decoding():
            return list(map(self._info, rows))

    def find(self, name: str, allows: Callable[[str], bool] = bool) -> ScanInfo:
        """The scan with this id or unique prefix, or the newest for `latest`.

        Scans of a source that `allows` refuses are as good as absent.
        """
        prefix = name.strip().lower()
        start, most = ("", 1) if prefix == "latest" else (prefix or " ", 2)
        rows = self._database.gather(
            lambda found: list(islice((r for r in found if allows(os.fsdecode(r[2]))), most)),
            f"{_SELECT} WHERE instr(id, ?) = 1 {_NEWEST_FIRST}",
            [start],
        )
        if len(rows) > 1:
            raise MinerError(f"Several scans start with {name}", "Type more of the id.")
        if not rows:
            raise NoSuchScan(
                f"No scan {name!r} in {self._database.folder}",
                "`commit-miner list` shows saved scans, and `commit-miner scan` makes one.",
            )
        with self._database.decoding():
            return self._info(rows[0])

    def forget(self, info: ScanInfo) -> None:
        """Delete a scan, and the reviews, diffs and sources that only it used."""
        with self._held(info.id), self._database.transaction() as sql:
            for table in ("entries", "holders", "members", "packages"):
                sql.execute(f"DELETE FROM {table} WHERE scan = ?", [info.key])
            sql.execute("DELETE FROM scans WHERE key = ?", [info.key])
            for table, column, users in _SHARED:
                sql.execute(f"DELETE FROM {table} WHERE {column} NOT IN ({users})")
        self._database.shrink()

    def links(self, source: int) -> list[Link]:
        sql = "SELECT sha, kind, target FROM links WHERE source = ? ORDER BY rowid"
        return list(map(Link._make, self._database.query(sql, [source])))

    def add_links(self, source: int, links: Sequence[Link]) -> None:
        with self._database.transaction() as sql:
            rows = [(source, *link) for link in links]
            sql.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)", rows)

    def _held(self, id_: str) -> AbstractContextManager[object]:
        from filelock import Timeout

        try:
            # `list` takes the lock for an instant, to see whether the scan is alive.
            return self._database.lock(id_).acquire(timeout=1)
        except Timeout:
            raise MinerError(f"Scan {id_[:8]} is still running", "Wait for it to end.") from None

    def _close(self, id_: str, unfinished_status: str, error: str | None = None) -> None:
        [(key,)] = self._database.query("SELECT key FROM scans WHERE id = ?", [id_])
        totals = self._count(key)
        members = Members(self._database, key).all()
        if failures := [f"{member.name}: {member.error}" for member in members if member.error]:
            title = f"{len(failures)} of {len(members)} repositories could not be read"
            error = "\n".join([*filter(None, [error]), title, *failures])
        is_done = not error and all(member.is_fetched for member in members)
        is_done = is_done and all(status == "complete" for status, _, _ in totals)
        status = "completed" if is_done else unfinished_status
        self._set(id_, status=status, totals=json.dumps(totals), error=error)

    def _set(self, id_: str, **columns: str | None) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self._database.transaction() as sql:
            sql.execute(f"UPDATE scans SET {assignments} WHERE id = ?", [*columns.values(), id_])

    def _count(self, key: int) -> list[tuple[str, str, int]]:
        sql = "SELECT status, type, count(*) FROM entries WHERE scan = ? GROUP BY status, type"
        return self._database.query(sql, [key])

    def _info(self, row: Sequence[Any]) -> ScanInfo:
        key, id_, source, started, status, options, categories, usage, totals, error = row
        types, statuses = Counter[str](), Counter[str]()
        for review_status, type_, count in json.loads(totals) if totals else self._count(key):
            types[type_] += count
            statuses[review_status] += count
        return ScanInfo(
            key,
            id_,
            os.fsdecode(source),
            started,
            "interrupted" if status == "running" and not self._is_held(id_) else status,
            json.loads(options),
            frozenset(json.loads(categories)),
            Usage.from_json(json.loads(usage)),
            {type_: types[type_] for type_ in TYPES if types[type_]},
            statuses,
            error,
        )

    def _is_held(self, id_: str) -> bool:
        from filelock import Timeout

        if not self._database.is_writable:
            return False
        try:
            with self._database.lock(id_).acquire(blocking=False):
                return False
        except Timeout:
            return True


def now() -> str:
    return datetime.now(UTC).strftime(TIME_FORMAT)


def _encode_usage(usage: Usage) -> str:
    return json.dumps(asdict(usage))
