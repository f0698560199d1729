"""Opening the store: private to the user, migrated, and safe beside other processes."""

import os
import sqlite3
import struct
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from commit_miner.errors import MinerError
from commit_miner.store.migrations import MIGRATIONS

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")

PAGE = 500
_BUSY_SECONDS = 120
_DAMAGED = "The file is damaged or not ours: move it aside, or use another --data-dir."
_OUTSIDE_FAULTS = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "READONLY")
)
# What decoding raises for a row whose bytes have changed.
_BAD_ROW = (ValueError, TypeError, LookupError, AttributeError, struct.error, zlib.error)


class StoreError(MinerError):
    """The store could not be read or written."""

    kind = "store"


def folders(data_dir: str | os.PathLike[str] | None = None) -> tuple[Path, Path]:
    """Where the store and the clone cache are kept."""
    if chosen := data_dir or os.environ.get("JEV_DATA_DIR"):
        folder = Path(chosen).expanduser().absolute()
        return folder, folder / "clones"

    from platformdirs import PlatformDirs

    standard = PlatformDirs("commit-miner", appauthor=False)
    return standard.user_data_path, standard.user_cache_path / "clones"


class Database:
    """One connection, which threads may share."""

    def __init__(self, data_dir: str | os.PathLike[str] | None = None) -> None:
        self.folder, self.clones = folders(data_dir)
        self.path = self.folder / "commit-miner.db"
        self._mutex = threading.RLock()
        with self._explained(), self.decoding():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its side files the same mode.
            self.is_writable = all(os.access(path, os.W_OK) for path in (self.folder, self.path))
            if self.is_writable:
                self._connection = _connect(self.path.as_uri())
                if self._version() < len(MIGRATIONS):
                    with self.lock("migration").acquire(_BUSY_SECONDS):
                        self._migrate()
                self._connection.execute("PRAGMA synchronous = NORMAL")
            else:
                self._open_read_only()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self.gather(list, sql, parameters)

    def gather(
        self, into: Callable[[Iterator[Any]], T], sql: str, parameters: Sequence[object]
    ) -> T:
        """Build something from many rows without holding them all."""
        with self._mutex, self._explained(), self.decoding():
            return into(self._connection.execute(sql, parameters))

    def walk(self, make: Callable[[Any], T], sql: str, parameters: Sequence[object]) -> Iterator[T]:
        """`make` of each row, in order of `position`, which is first. `sql` ends with conditions.

        Pages keep memory flat, and no read transaction stays open while the caller works.
        """
        page, after = f"{sql} AND position > ? ORDER BY position LIMIT {PAGE}", -1
        while rows := self.query(page, [*parameters, after]):
            after = rows[-1][0]
            with self.decoding():
                made = list(map(make, rows))
            yield from made
            if len(rows) < PAGE:
                return

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Around code that takes rows apart: SQLite does not notice damage inside a value."""
        try:
            yield
        except _BAD_ROW as error:
            raise StoreError(f"Cannot read the store {self.path}: {error}", _DAMAGED) from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One begun inside another joins it."""
        with self._mutex, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    def shrink(self) -> None:
        """Give the space of deleted rows back, so that their text is gone from the file too."""
        self.query("VACUUM")
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def lock(self, name: str) -> "BaseFileLock":
        """A lock between processes, which the system frees when its holder dies."""
        from filelock import FileLock

        with self._explained():
            (self.folder / "locks").mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.folder / "locks" / name, mode=0o600, thread_local=False)

    def _version(self) -> int:
        version: int = self._connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            self.close()
            raise StoreError(
                f"{self.path} was written by a newer release of commit-miner",
                "Upgrade commit-miner, or choose another folder with --data-dir.",
            )
        return version

    def _migrate(self) -> None:
        self._connection.execute("PRAGMA journal_mode = WAL")
        for version in range(self._version(), len(MIGRATIONS)):
            self._connection.executescript(
                f"BEGIN; {MIGRATIONS[version]} PRAGMA user_version = {version + 1}; COMMIT;"
            )

    def _open_read_only(self) -> None:
        # SQLite must write side files to read a log, unless told that there is none.
        has_log = Path(f"{self.path}-wal").exists()
        self._connection = _connect(f"{self.path.as_uri()}?mode=ro&immutable={int(not has_log)}")
        if self._version() < len(MIGRATIONS):
            with closing(self._connection) as original:
                self._connection = _connect("")  # A temporary copy.
                original.backup(self._connection)
            self._migrate()
            self._connection.execute("PRAGMA query_only = ON")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (OSError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "strerror", None) or error
            code = getattr(error, "sqlite_errorname", "")
            hint = "Check free disk space and permissions, or choose another --data-dir."
            if not isinstance(error, OSError) and not code.startswith(_OUTSIDE_FAULTS):
                hint = _DAMAGED
            raise StoreError(f"Cannot use the store {self.path}: {cause}", hint) from None


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
