"""Labelled judgments in JSON Lines, and the models behind a cache on disk.

Each task opens with `{"header": true, "task", "options"}`. Each row has `task`, `type`, `state`,
`question` and `answer`.
"""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from commit_miner.judge import Choice, Noul, Question, Score, Text
from commit_miner.judge.offline.encoders import Embedder, Entailer
from commit_miner.judge.offline.premise import Encoders

FAMILIES = {
    "banking": "banking77 nlupp-banking",
    "clinc": "clinc150 clinc-domain",
    "spam": "sms-spam spam-indirect",
    "tweets": "emotion sentiment sentiment-scale angry offensive irony",
    "news": "ag-news ag-check long",
    "snips": "snips snips-check negated snips-in-json",
    "hwu": "hwu64 hwu-apps",
    "commits": "commit-type diff-fix",
    "templates": "json-rules quantities counts records",
    **{name: f"{name} {name}-check" for name in ("errors", "logs", "commands", "issues")},
}


@dataclass(frozen=True)
class Row:
    task: str
    state: Text
    question: Question
    answer: str | bool | int


def read_tasks(paths: list[Path], most_rows: int) -> dict[str, list[Row]]:
    tasks: dict[str, list[Row]] = {}
    lines = (line for path in paths for line in path.read_text(encoding="utf-8").splitlines())
    for row in map(json.loads, lines):
        if row.get("header"):
            options = row["options"]
            continue
        if row["type"] == "noul":
            question = Noul(row["question"])
        else:
            kind = Choice if row["type"] == "choice" else Score
            question = kind(row["question"], options)
        rows = tasks.setdefault(row["task"], [])
        rows.append(Row(row["task"], row["state"], question, row["answer"]))
    return {task: rows[:most_rows] for task, rows in tasks.items()}


def family_of(task: str) -> str:
    """Tasks that share texts or templates are left out together."""
    return next((name for name, tasks in FAMILIES.items() if task in tasks.split()), task)


class CachedEntailer(Entailer):
    def __init__(self, cache: sqlite3.Connection) -> None:
        super().__init__()
        self._cache = cache
        cache.execute("CREATE TABLE IF NOT EXISTS support (p, h, d, PRIMARY KEY (p, h))")

    def support(self, text, statements):
        known = dict(self._cache.execute("SELECT h, d FROM support WHERE p = ?", [text]))
        if new := [statement for statement in statements if statement not in known]:
            known |= zip(new, super().support(text, new).tolist(), strict=True)
            rows = [(text, statement, known[statement]) for statement in new]
            self._cache.executemany("REPLACE INTO support VALUES (?, ?, ?)", rows)
        return np.array([known[statement] for statement in statements])


class CachedEmbedder(Embedder):
    def __init__(self, cache: sqlite3.Connection) -> None:
        super().__init__()
        self._cache = cache
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)")

    def embed(self, text):
        for [vector] in self._cache.execute("SELECT vector FROM vectors WHERE text = ?", [text]):
            return np.frombuffer(vector, np.float32)
        vector = super().embed(text)
        self._cache.execute("REPLACE INTO vectors VALUES (?, ?)", [text, vector.tobytes()])
        return vector


def load_encoders(cache: Path | None) -> Encoders:
    if cache is None:
        return Encoders(Embedder(), Entailer())
    connection = sqlite3.connect(cache, timeout=60, isolation_level=None)
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
    return Encoders(CachedEmbedder(connection), CachedEntailer(connection))
