"""The two networks: one embeds text, the other says whether a text bears a statement out."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from commit_miner.judge.offline import files
from commit_miner.tuning import cores

Floats = NDArray[np.floating[Any]]

_MOST_THREADS = 4
_TOKENS_A_BATCH = 512
_BUCKETS, _LONGEST = 256, 512


class Embedder:
    """all-MiniLM-L6-v2."""

    WINDOW = 254

    def __init__(self) -> None:
        self._session = _session(files.EMBEDDER_GRAPH.path)
        self._tokenizer = _tokenizer(files.EMBEDDER_TOKENS.path)
        self._start, self._end = self._tokenizer.encode("", padding=None).ids

    def embed(self, text: str) -> Floats:
        """One unit vector for the whole text, however long."""
        ids = _ids(self._tokenizer, text)
        total = sum(
            self._states(ids[start : start + self.WINDOW]).sum(0)
            for start in range(0, len(ids) or 1, self.WINDOW)
        )
        return np.asarray(total / np.linalg.norm(total))

    def _states(self, ids: Sequence[int]) -> Floats:
        row = np.array([[self._start, *ids, self._end]], np.int64)
        inputs = {"attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        return np.asarray(self._session.run(None, {"input_ids": row, **inputs})[0][0])


class Entailer:
    """deberta-v3-base-zeroshot-v2.0."""

    def __init__(self) -> None:
        self._session = _session(_built_graph())
        self._tokenizer = _tokenizer(files.ENTAILER_TOKENS.path)
        self._start, self._end = self._tokenizer.encode("", padding=None).ids
        self._words = _tensors(files.CHECKPOINT.path)["deberta.embeddings.word_embeddings.weight"]

    def count(self, text: str) -> int:
        return len(_ids(self._tokenizer, text))

    def support(self, text: str, statements: Sequence[str]) -> Floats:
        """For each statement, the log-odds that `text` entails it."""
        premise = [self._start, *_ids(self._tokenizer, text), self._end]
        rows = [[*premise, *_ids(self._tokenizer, one), self._end] for one in statements]
        step = max(1, _TOKENS_A_BATCH // max(map(len, rows)))
        return np.concatenate([self._run(rows[i : i + step]) for i in range(0, len(rows), step)])

    def _run(self, rows: Sequence[Sequence[int]]) -> Floats:
        lengths = np.array([len(row) for row in rows])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(is_token.shape, np.int64)
        ids[is_token] = np.concatenate(rows)
        buckets = _distance_buckets(lengths.max())
        inputs = {
            "words": self._words[ids].astype(np.float32),
            "padding": np.where(is_token, 0, -1e9).astype(np.float32)[:, None, None],
            "distances": np.arange(buckets.min(), buckets.max() + 1, dtype=np.int64),
            "distance_of": buckets - buckets.min(),
        }
        entailed, other = self._session.run(None, inputs)[0][:, 0].T
        return np.asarray(entailed - other, np.float64)


def _distance_buckets(length: int) -> NDArray[np.int64]:
    """DeBERTa tells near distances apart exactly, and far ones on a log scale."""
    near = _BUCKETS // 2
    distance = np.arange(length)[:, None] - np.arange(length)
    reach = np.log(np.maximum(abs(distance), near) / near) / np.log((_LONGEST - 1) / near)
    far = np.sign(distance) * (near + np.ceil(reach * (near - 1)))
    buckets = np.where(abs(distance) <= near, distance, far) + _BUCKETS
    return np.asarray(buckets.clip(0, 2 * _BUCKETS - 1), np.int64)


def _built_graph() -> Path:
    """The graph is named after the code that builds it, so a stale one is never used."""
    digest = hashlib.sha256(Path(__file__).with_name("graph.py").read_bytes()).hexdigest()[:12]
    path = files.CHECKPOINT.path.with_name(f"graph-{digest}.onnx")
    if path.exists():
        return path
    from commit_miner.judge.offline import graph

    with FileLock(path.with_name("graph.lock")):
        if not path.exists():
            for stale in path.parent.glob("graph-*"):
                stale.unlink()
            partial = path.with_suffix(".partial")
            with partial.open("wb") as out:
                graph.write(_tensors(files.CHECKPOINT.path), out)
            partial.replace(path)
    return path


def _tensors(path: Path) -> dict[str, NDArray[np.float16]]:
    """A half-precision safetensors file, mapped so that only the rows in use are read."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = np.memmap(file, np.uint8, "r", file.tell())
    return {
        name: np.asarray(data[slice(*entry["data_offsets"])]).view("<f2").reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "F16"
    }


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(asked) if asked.isdecimal() else cores(_MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # Every input has another shape.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _tokenizer(path: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(path).compile()


def _ids(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    """A `[SEP]` in the text stays text."""
    whole = text.encode(errors="replace").decode()
    return tokenizer.encode(
        whole, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
    ).ids
