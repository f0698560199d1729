"""Masking credentials in text before it is sent, stored or shown.

A credential is known by its shape (`shapes`), by looking random (`randomness`), or by the name it
is given to (`names`). A pattern is tried only where a few fixed letters occur, so ordinary text
costs some substring searches, and nothing is compiled until it is needed. A pattern that can fail
must be bounded, or else hostile text would make the work quadratic.
"""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from commit_miner.redact import names, randomness, shapes

MASK = "[masked]"

_KEY_VARIABLES = ("TYPESAFE_API_KEY", "JEV_API_KEY", "OPENAI_API_KEY")


def mask(text: str) -> str:
    """`text` with each credential replaced. Line breaks and diff signs stay where they are.

    Mask a text before cutting it: half a credential may not look like one.
    """
    for name in _KEY_VARIABLES:
        # A short key is a stand-in for a host that needs none, and may be an ordinary word.
        if len(key := os.environ.get(name, "").strip()) >= 12:
            text = text.replace(key, MASK)
    plain = text.encode("ascii", "replace")  # A byte for each character, so positions agree.
    lowered = plain.decode().lower()
    spans = [*shapes.find(text, lowered), *names.find(text, lowered), *randomness.find(plain)]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if spans else text


@lru_cache(maxsize=1 << 14)
def mask_repeated(text: str) -> str:
    """`mask`, remembered, for short texts that recur, such as paths and authors."""
    return mask(text)


def mask_json(value: Any, name: str = "") -> Any:
    """A JSON value with every string and key masked. A field's name counts, as it does in text."""
    if isinstance(value, Mapping):
        label = value.get("name") or value.get("Name") or value.get("key") or value.get("Key")
        return {
            masked: mask_json(item, str(label if key in ("value", "Value") else key))
            for masked, (key, item) in zip(mask_keys(value), value.items(), strict=True)
        }
    if isinstance(value, list | tuple):
        return [mask_json(item, name) for item in value]
    if isinstance(value, str | int) and names.is_secret_field(name, str(value)):
        return MASK
    return mask(value) if isinstance(value, str) else value


def mask_keys(keys: Iterable[Any]) -> list[Any]:
    """Distinct keys, masked. Those that masking changes are numbered if they would clash."""
    masked = [(key, mask_repeated(key) if isinstance(key, str) else key) for key in keys]
    taken, distinct = {key for key, _ in masked}, []
    for position, (key, new) in enumerate(masked, 1):
        while new != key and new in taken:
            new = f"{new} ({position})"
        taken.add(new)
        distinct.append(new)
    return distinct
