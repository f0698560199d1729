"""The repositories that the model learns from and is measured on, and a cache of their commits."""

import csv
import json
import sqlite3
import subprocess
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from commit_miner.history import Commit, FileChange, Repository, read_commits, read_headers, role_of
from training.labelling.table import FOLDER

# Huge patches would take most of the time and teach nothing more.
_FILE_BYTES = 12_000
_COMMIT_BYTES = 48_000
_LONGEST_HISTORY = 12_000
FOLDS = 4


def fold_of(repo: str) -> int:
    """Whole repositories are held out, along with their forks, whose names start alike."""
    return zlib.crc32(repo.partition("/")[2][:6].encode()) % FOLDS


class Project(NamedTuple):
    """A row of `repositories.csv`."""

    repo: str
    split: str
    """`train`, or `dev` for one that is only measured on."""
    head: str


class Corpus:
    """`clones` holds an `OWNER+NAME` folder for each repository, or a `repo` folder in that."""

    def __init__(self, clones: Path, cache: Path, labels: Path = FOLDER) -> None:
        self.clones, self.labels = clones, labels
        rows = read_table(labels / "repositories.csv")
        self.projects = {row["repo"]: Project(**row) for row in rows}
        cache.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(cache / "corpus.sqlite", timeout=600)
        self._db.execute("PRAGMA journal_mode=WAL")
        self._db.execute("PRAGMA synchronous=OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB)")

    def repos(self, split: str) -> list[str]:
        return [repo for repo, project in self.projects.items() if project.split == split]

    def open(self, repo: str) -> Repository:
        """One that `clones` lacks is cloned from GitHub."""
        name = repo.lower().replace("/", "+")
        found = (path for path in self.clones.glob("*+*") if path.name.lower() == name)
        if not (folder := next(found, self.clones / name)).exists():
            url = f"https://github.com/{repo}"
            subprocess.run(["git", "clone", "--bare", url, folder], check=True)
        return Repository.open(inner if (inner := folder / "repo").is_dir() else folder)

    def history(self, repo: str) -> list[Commit]:
        """The newest non-merge commits up to the pinned head, without files."""
        head = self.projects[repo].head

        def read() -> list[Any]:
            repository = self.open(repo)
            shas = repository.look_up("rev-list", "--no-merges", f"-{_LONGEST_HISTORY}", head)
            commits = read_headers(repository, shas.split())
            return [(c.sha, (), c.author, c.timestamp, c.message[:1000]) for c in commits]

        return [Commit(*row) for row in self.remember(f"history {head}", read)]

    def read(self, keys: Iterable[tuple[str, str]]) -> Iterator[Commit]:
        """The commit of each repository and sha, in order."""
        for repo, group in groupby(keys, lambda key: key[0]):
            yield from self.commits(repo, (sha for _, sha in group))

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


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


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
