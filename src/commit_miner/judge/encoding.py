"""Values as they are sent to a host."""

import json
from typing import Any

from commit_miner.redact import mask_json

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


def size_of(value: object) -> int:
    """Bytes on the wire."""
    text = _encode(value)
    return len(text) if text.isascii() else len(text.encode())


def without_surrogates(value: object) -> Any:
    """Hosts refuse lone surrogates, which undecodable bytes leave in text."""
    return json.loads(_encode(value).encode(errors="replace"))


def sendable(value: object) -> Any:
    return without_surrogates(mask_json(value))
