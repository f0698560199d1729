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
        listed = {other["token"]: math.exp(other["logprob"]) for other in token["top_logprobs"]}
        own, rivals = math.exp(token["logprob"]), [0.0] * len(names)
        for other, chance in listed.items():
            written = text[:begin] + other
            if other != token["token"] and len(written) > start and written[:start] == text[:start]:
                led_to = _started_by(written[start:], endings)
                for index in led_to:
                    rivals[index] += chance / len(led_to)
        if begin <= start:
            if own + sum(rivals) < _LEAST_MASS:
                return None
            # A name that the list leaves out may have been nearly as likely as its last entry.
            unlisted = max(0, min(*listed.values(), 1 - sum(listed.values())))
            for index in set(range(len(names))) - {chosen}:
                rivals[index] = rivals[index] or unlisted / (len(names) - 1)
        total = own + sum(rivals)
        spread = [had + left * share / total for had, share in zip(spread, rivals, strict=True)]
        left *= own / total
    spread[chosen] += left
    return spread if all(map(math.isfinite, spread)) else None


def _started_by(value: str, endings: Sequence[str]) -> list[int]:
    """Letter case is ignored if that is the only way to a match."""
    for fold in (str, str.lower):
        if found := [i for i, e in enumerate(endings) if fold(e).startswith(fold(value)[: len(e)])]:
            return found
    return []
