"""Labelled judgments in JSON Lines, and the models behind a cache on disk.

Each task opens with `{"header": true, "task", "options"}`. Each row has `task`, `type`, `state`,
`question` and `answer`. The first half of a task is for fitting, and the second for measuring.
"""

import json
import sqlite3
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from commit_miner.judge import Choice, Noul, Question, Score, Text
from commit_miner.judge.offline.encoders import Embedder, Entailer
from commit_miner.judge.offline.reading import Readers


@dataclass(frozen=True)
class Row:
    task: str
    state: Text
    question: Question
    answer: str | bool | int


def read_tasks(path: Path, *, held_out: bool) -> dict[str, list[Row]]:
    tasks: dict[str, list[Row]] = {}
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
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
    return {
        task: rows[len(rows) // 2 :] if held_out else rows[: len(rows) // 2]
        for task, rows in tasks.items()
    }


class CachedEntailer(Entailer):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._cache = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._cache.execute("PRAGMA synchronous = OFF")
        self._cache.execute("CREATE TABLE IF NOT EXISTS c (p, h, d, PRIMARY KEY (p, h))")

    def support(self, text, statements):
        known = dict(self._cache.execute("SELECT h, d FROM c WHERE p = ?", [text]))
        if new := [statement for statement in statements if statement not in known]:
            known |= zip(new, super().support(text, new).tolist(), strict=True)
            rows = [(text, statement, known[statement]) for statement in new]
            self._cache.executemany("REPLACE INTO c VALUES (?, ?, ?)", rows)
        return np.array([known[statement] for statement in statements])


def load_readers(cache: Path | None) -> Readers:
    return Readers(Embedder(), CachedEntailer(cache) if cache else Entailer())
