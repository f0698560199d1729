"""Every failure in one shape: kind, message, retryable, and what else is known."""

from typing import Any

from pydantic import ValidationError

from commit_miner.errors import MinerError
from commit_miner.judge import JudgeError

_MOST_FAULTS = 5


def describe(error: MinerError) -> dict[str, Any]:
    if not isinstance(error, JudgeError):
        about = {"kind": error.kind, "message": str(error), "retryable": error.kind == "connection"}
        return about | ({"hint": error.hint} if error.hint else {})
    known = {"status": error.status, "requestId": error.request_id, "hint": error.hint}
    return {
        "kind": error.kind,
        "message": str(error),
        "retryable": error.retryable,
        **{name: value for name, value in known.items() if value},
    }


def bad_arguments(error: ValidationError, accepted: list[str]) -> MinerError:
    """Names each fault's place but not its value, which may be huge or private."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:100]}: "
        + ("Unknown argument" if fault["type"] == "extra_forbidden" else fault["msg"])
        for fault in error.errors(include_input=False)[:_MOST_FAULTS]
    ]
    takes = ", ".join(accepted) or "no arguments"
    return MinerError("; ".join(faults), f"This tool takes {takes}: see its input schema.")
