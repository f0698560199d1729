"""Getting the model files: pinned, checked by hash, and resumed after an interruption."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from commit_miner.judge.errors import JudgeError

Advance = Callable[[int, int], None]
"""Takes the bytes in hand and the total."""

_ENTAILER = (
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
)
_EMBEDDER = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
_SILENT_SECONDS = 60


@dataclass(frozen=True)
class File:
    repository: str
    revision: str
    name: str
    size: int
    sha256: str

    @property
    def path(self) -> Path:
        return folder() / self.repository.partition("/")[2] / self.name

    def matches(self, path: Path) -> bool:
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256


CHECKPOINT = File(
    *_ENTAILER,
    "model.safetensors",
    368_871_908,
    "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
)
ENTAILER_TOKENS = File(
    *_ENTAILER,
    "tokenizer.json",
    8_656_646,
    "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
)
EMBEDDER_GRAPH = File(
    *_EMBEDDER,
    "onnx/model.onnx",
    90_387_606,
    "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
)
EMBEDDER_TOKENS = File(
    *_EMBEDDER,
    "tokenizer.json",
    711_661,
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)
FILES = (CHECKPOINT, ENTAILER_TOKENS, EMBEDDER_GRAPH, EMBEDDER_TOKENS)


def folder() -> Path:
    named = os.environ.get("JEV_LOCAL_MODELS", "").strip()
    cache = platformdirs.user_cache_path("commit-miner", appauthor=False)
    return Path(named).expanduser() if named else cache / "judge"


def require_runtime() -> None:
    """Call before a download, which would be of no use without these packages."""
    if absent := [name for name in ("onnxruntime", "onnx") if not find_spec(name)]:
        raise JudgeError(
            "configuration",
            f"The offline judge needs {absent[0]}, which is not installed. It has no wheel for"
            " Python 3.15, for musl (Alpine), or for Python 3.14 on older Macs",
            "Install commit-miner with Python 3.13, or set an API key. Scans need neither.",
        )


def obtain(advance: Advance, source: Path | None = None, files: tuple[File, ...] = FILES) -> None:
    """Put every file in place: from anywhere under `source`, or else from Hugging Face."""
    from filelock import FileLock

    total, held = sum(file.size for file in files), 0
    for file in files:
        if not _is_whole(file):
            file.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{file.path}.lock"):
                for size in () if _is_whole(file) else _fetch(file, source):
                    advance(held + size, total)
        held += file.size


def _is_whole(file: File) -> bool:
    return file.path.is_file() and file.path.stat().st_size == file.size


def _fetch(file: File, source: Path | None) -> Iterator[int]:
    partial = file.path.with_suffix(".partial")
    if copy := next(filter(file.matches, _copies(file, source)), None):
        shutil.copyfile(copy, partial)
        yield file.size
    elif source:
        raise JudgeError(
            "configuration",
            f"{source} holds no {file.name} of {file.repository}",
            f"Copy that file there, as it is at revision {file.revision}.",
        )
    else:
        yield from _download(file, partial)
    if not file.matches(partial):
        partial.unlink()
        raise JudgeError(
            "connection", f"{file.name} of {file.repository} arrived damaged", "Try again."
        )
    partial.replace(file.path)


def _copies(file: File, source: Path | None) -> Iterator[Path]:
    from huggingface_hub import try_to_load_from_cache

    if source:
        yield from source.rglob(Path(file.name).name)
    elif isinstance(
        cached := try_to_load_from_cache(file.repository, file.name, revision=file.revision), str
    ):
        yield Path(cached)


def _download(file: File, partial: Path) -> Iterator[int]:
    """`hf_hub_download` would start again from nothing in each new process."""
    import httpx2
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    url = hf_hub_url(file.repository, file.name, revision=file.revision)
    with partial.open("ab") as out:
        if out.tell() >= file.size:
            return
        headers = {**build_hf_headers(), "Range": f"bytes={out.tell()}-"}
        try:
            with get_session().stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=_SILENT_SECONDS
            ) as response:
                if response.raise_for_status().status_code != httpx2.codes.PARTIAL_CONTENT:
                    out.seek(out.truncate(0))
                for chunk in response.iter_bytes():
                    out.write(chunk)
                    yield out.tell()
        except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
            is_refusal = isinstance(error, httpx2.HTTPStatusError)
            cause = f"HTTP {response.status_code}" if is_refusal else error
            raise JudgeError(
                "connection",
                f"Could not download the offline judge's {file.repository}: {cause}",
                "Try again, run `commit-miner download-models --from FOLDER`, or set an API key.",
            ) from None
