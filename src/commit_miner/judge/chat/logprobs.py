"""The probability of each allowed answer, from those of the reply's tokens."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

_LEAST_MASS = 0.05
"""Below this the host forced an answer on a model that meant to write something else."""


def distribution(logprobs: Any, field: str, names: Sequence[str]) -> list[float] | None:
    """How likely each name was as the string value of `field`; None if the tokens do not say."""
    try:
        return _distribution(logprobs["content"], field, names)
    except (LookupError, TypeError, ValueError, ArithmeticError):
        return None


def _distribution(tokens: Sequence[Any], field: str, names: Sequence[str]) -> list[float] | None:
    """At each token of the value, a rival token gives its share to the names that it starts."""
    text = "".join(token["token"] for token in tokens)
    start = [*re.finditer(rf'"{field}"\s*:\s*"', text)][-1].end()
    endings = [json.dumps(name, ensure_ascii=False)[1:] for name in names]
    chosen = [text.startswith(ending, start) for ending in endings].index(True)
    spread, left, end = [0.0] * len(names), 1.0, 0
    for token in tokens:
        begin, end = end, end + len(token["token"])
        if end <= start or begin >= start + len(endings[chosen]):
            continue
        if not token["top_logprobs"]:
            return None
        rivals = dict[int, float]()
        own = math.exp(token["logprob"])
        for other in token["top_logprobs"]:
            written = text[:begin] + other["token"]
            if other["token"] == token["token"] or len(written) <= start:
                continue
            value = written[start:] if written.startswith(text[:start]) else "\n"
            led_to = [i for i, e in enumerate(endings) if e.startswith(value[: len(e)])]
            for index in led_to:
                rivals[index] = rivals.get(index, 0) + math.exp(other["logprob"]) / len(led_to)
        total = own + sum(rivals.values())
        if total < _LEAST_MASS and begin <= start:
            return None
        for index, share in rivals.items():
            spread[index] += left * share / total
        left *= own / total
    spread[chosen] += left
    return spread if all(map(math.isfinite, spread)) else None
