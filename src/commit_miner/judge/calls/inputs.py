"""Checks on a state and its questions, made before anything is sent."""

import json
from collections.abc import Mapping
from itertools import chain, count

from commit_miner.judge import MAX_OPTIONS, Choice, Text
from commit_miner.judge.errors import invalid
from commit_miner.judge.offline.statements import NO_MATCH

MAX_DEPTH = 60
"""The API takes 64 levels, some of which are the request's own."""


def choice_with_none(
    question: Text, options: Mapping[str, Text | None], *, add_none: bool
) -> tuple[Choice, str | None]:
    """The question to ask, and the name of the no-match option if one was added."""
    if not all(name.strip() for name in options):
        raise invalid("An option has no name", "Name every option.")
    if not add_none:
        return Choice(question, options), None
    if not 1 <= len(options) < MAX_OPTIONS:
        raise invalid(
            f"With the no-match option, give 1 to {MAX_OPTIONS - 1} options, not {len(options)}",
            f"Without add_none, {MAX_OPTIONS} fit. Choose among more in two rounds.",
        )
    names = chain(["none", "none_of_these"], (f"none_of_these_{n}" for n in count(2)))
    none = next(name for name in names if name not in options)
    return Choice(question, {**options, none: NO_MATCH}), none


def check_text(text: object, name: str, max_chars: int) -> None:
    """Refuse what is not a string or JSON container, or is too long or too deep."""
    if isinstance(text, str):
        size = len(text)
    elif isinstance(text, dict | list | tuple):
        _check_depth(text, name)
        try:
            size = len(json.dumps(text, ensure_ascii=False, allow_nan=False, separators=(",", ":")))
        except (TypeError, ValueError) as error:
            raise invalid(f"{name} is not JSON: {error}", "Use plain, finite values.") from None
    else:
        raise invalid(f"{name} is a {type(text).__name__}", "Give a string, an object or an array.")
    if size > max_chars:
        raise invalid(
            f"{name} has {size:,} characters, and the limit is {max_chars:,}",
            "Send only the part that matters, or judge it in pieces. Nothing is cut for you.",
        )


def _check_depth(text: object, name: str) -> None:
    level = [text]
    for _ in range(MAX_DEPTH + 1):
        # By identity, so that a value which holds itself cannot multiply.
        containers = {id(v): v for v in level if isinstance(v, dict | list | tuple)}.values()
        if not containers:
            return
        level = [item for c in containers for item in (c.values() if isinstance(c, dict) else c)]
    raise invalid(f"{name} is nested more than {MAX_DEPTH} levels deep", "Flatten it.")
