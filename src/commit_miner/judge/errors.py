"""Why a judgment could not be had."""

from dataclasses import dataclass
from typing import Literal

from commit_miner.errors import MinerError
from commit_miner.judge.bill import Bill

Kind = Literal[
    "no_api_key",
    "authentication",
    "billing",
    "permission_denied",
    "content_blocked",
    "too_large",
    "invalid_request",
    "not_found",
    "rate_limit",
    "server_error",
    "timeout",
    "connection",
    "malformed_response",
    "cost_cap",
    "cancelled",
    "file_access",
    "invalid_arguments",
    "configuration",
]

_RETRYABLE = {"rate_limit", "timeout", "connection", "malformed_response"}
_FATAL = {
    "no_api_key",
    "authentication",
    "billing",
    "permission_denied",
    "not_found",
    "cost_cap",
    "configuration",
}


class JudgeError(MinerError):
    """`usage` is what the host billed for an answer that could not be used."""

    kind: Kind
    is_unreachable = False
    """No connection could be made, so what was asked is not at fault."""

    def __init__(
        self,
        kind: Kind,
        message: str,
        hint: str = "",
        *,
        status: int | None = None,
        request_id: str | None = None,
        usage: Bill | None = None,
    ) -> None:
        super().__init__(message, hint)
        self.kind = kind
        self.status = status
        self.request_id = request_id
        self.usage = usage

    @property
    def retryable(self) -> bool:
        """The same call may succeed later."""
        return self.kind in _RETRYABLE or (self.status or 0) >= 500

    @property
    def is_fatal(self) -> bool:
        """Every other call would fail in the same way, so a batch should stop."""
        return self.kind in _FATAL


def invalid(message: str, hint: str) -> JudgeError:
    return JudgeError("invalid_arguments", message, hint)


@dataclass
class Failure(Exception):
    """One attempt that failed, on its way to the code that decides whether to try again."""

    error: JudgeError
    retry_after: float | None = None
    """Seconds, if the host named a wait."""
    may_be_billed: bool = False
