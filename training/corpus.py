"""Label tables, clones and a cache of the commits read from them."""

import csv
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from commit_miner.history import Commit, FileChange, Repository, read_commits, role_of

# Huge patches would take most of the time and teach nothing more.
_FILE_BYTES = 12_000
_COMMIT_BYTES = 48_000


class Corpus:
    """`clones` holds one `OWNER+NAME` folder for each repository, or a `repo` folder in that."""

    def __init__(self, labels: Path, clones: Path, cache: Path) -> None:
        self.labels, self.clones, self.cache = labels, clones, cache
        cache.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache / "corpus.sqlite", timeout=600)
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("PRAGMA synchronous=OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB)")

    def table(self, name: str) -> list[dict[str, str]]:
        with (self.labels / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @cached_property
    def dev(self) -> frozenset[str]:
        """Lower-case names of the repositories that no head may train on."""
        rows = (row for path in self.labels.glob("*-repos.csv") for row in self.table(path.name))
        return frozenset(row["repo"].lower() for row in rows if row["split"] == "dev")

    @cached_property
    def folders(self) -> dict[str, Path]:
        """Each clone, by its lower-case `owner/name`."""
        return {
            folder.name.lower().replace("+", "/"): inner if inner.is_dir() else folder
            for folder in sorted(self.clones.glob("*+*"))
            for inner in [folder / "repo"]
        }

    def open(self, repo: str) -> Repository:
        return Repository.open(self.folders[repo.lower()])

    def remember(self, key: str, compute: Callable[[], Any]) -> Any:
        """What `compute` returns, as JSON gives it back; it runs once for each key."""
        if (value := self._get(key)) is None:
            self._put([(key, compute())])
            value = self._get(key)
        return value

    def commits(self, repo: str, shas: Iterable[str]) -> Iterator[Commit]:
        """Commits by full sha, in order. Long patches are cut short; line counts stay true."""
        shas = list(shas)
        known = "SELECT 1 FROM kept WHERE key = ?"
        if new := [s for s in dict.fromkeys(shas) if not self._db.execute(known, [s]).fetchone()]:
            read = read_commits(self.open(repo), new, first_parent=True)
            self._put((commit.sha, _pack(commit)) for commit in read)
        return (_unpack(self._get(sha)) for sha in shas)

    def _get(self, key: str) -> Any:
        row = self._db.execute("SELECT value FROM kept WHERE key = ?", [key]).fetchone()
        return json.loads(zlib.decompress(row[0])) if row else None

    def _put(self, items: Iterable[tuple[str, Any]]) -> None:
        rows = [(key, zlib.compress(json.dumps(value).encode(), 1)) for key, value in items]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)


def _pack(commit: Commit) -> list[Any]:
    files, room = [], _COMMIT_BYTES
    for file in commit.files:
        patch = file.patch[: file.patch.rfind(b"\n", 0, min(room, _FILE_BYTES)) + 1]
        room -= len(patch)
        facts = (file.change, file.content, file.old_path, file.added, file.removed)
        files.append([file.path, *facts, patch.decode("latin-1")])
    return [astuple(replace(commit, files=())), files]


def _unpack(packed: list[Any]) -> Commit:
    (sha, parents, author, timestamp, message, _, problem, is_missing), rows = packed
    files = tuple(
        FileChange(path, role_of(path), *facts, patch.encode("latin-1"))
        for path, *facts, patch in rows
    )
    return Commit(sha, tuple(parents), author, timestamp, message, files, problem, is_missing)
