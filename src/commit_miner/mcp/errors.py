"""Every failure in one shape: kind, message, retryable, and what else is known."""

import re
from typing import Any

from pydantic import ValidationError

from commit_miner.errors import MinerError
from commit_miner.judge import JudgeError

_MOST_FAULTS = 5
_WORDING = (
    (r"`commit-miner list`", "history_scans"),
    (r"`commit-miner show[^`]*`", "history_query"),
    (r"`commit-miner (scan|audit|find|missing|origin)\b[^`]*`", r"history_\1"),
    (r"an id from `commit-miner categories`", "an id such as cwe_79"),
    (r"`commit-miner categories`[^.]*", "history_commit shows the ids that are scored"),
    (r"--from\b", "upstream"),
)
# Those of another program, in backticks, and those that start the server stay as they are.
_FLAG = r"(`[^`]*`|--data-dir|--llm)|--([a-z][a-z-]+)"


def describe(error: MinerError) -> dict[str, Any]:
    if not isinstance(error, JudgeError):
        about = {"kind": error.kind, "message": str(error), "retryable": error.kind == "connection"}
        return about | ({"hint": _for_tools(error.hint)} if error.hint else {})
    known = {"status": error.status, "requestId": error.request_id, "hint": error.hint}
    return {
        "kind": error.kind,
        "message": str(error),
        "retryable": error.retryable,
        **{name: value for name, value in known.items() if value},
    }


def _for_tools(hint: str) -> str:
    """The library's hints name commands and flags, and a caller here has tools and arguments."""
    for pattern, replacement in _WORDING:
        hint = re.sub(pattern, replacement, hint)
    return re.sub(_FLAG, lambda found: found[1] or found[2].replace("-", "_"), hint)


def bad_arguments(error: ValidationError, accepted: list[str]) -> MinerError:
    """Names each fault's place but not its value, which may be huge or private."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:100]}: "
        + ("Unknown argument" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors(include_input=False)[:_MOST_FAULTS]
    ]
    takes = ", ".join(accepted) or "no arguments"
    return MinerError("; ".join(faults), f"This tool takes {takes}: see its input schema.")
