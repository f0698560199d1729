"""One attempt at a call, with whatever went wrong turned into a `Failure`."""

import asyncio
import re
import time
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, TypeVar

import httpx2

from commit_miner.judge.answers import Model
from commit_miner.judge.errors import Failure, JudgeError, Kind
from commit_miner.judge.settings import Settings
from commit_miner.redact import mask
from commit_miner.tuning import MAX_WORKERS

T = TypeVar("T")

_LONGEST_DETAIL = 300
_GATEWAY_TIMEOUTS = (504, 524)
_MEANINGS: dict[Kind, tuple[str, str]] = {
    "authentication": ("refused the API key", "Check the key, and that it is for this host."),
    "billing": ("says that the account has no credit", "Add credit to the account."),
    "permission_denied": ("denied access", "Check what the key's account may use."),
    "content_blocked": (
        "has a filter that blocked this content",
        "The same content is always blocked: leave it out, or judge it locally.",
    ),
    "too_large": ("found the request too large", "Send less text at a time."),
    "not_found": ("has no such endpoint or model", "Check {url} and {model}."),
    "rate_limit": ("is limiting the rate", "Wait, or set JEV_REQUESTS_PER_SECOND."),
    "invalid_request": ("rejected the request", "Check {model} and the host's limits."),
    "timeout": ("took too long", "Try again, or raise JEV_TIMEOUT_MS."),
    "connection": ("cannot be reached", "Check the network and {url}."),
    "server_error": ("failed", "Try again later."),
    "malformed_response": ("sent an unusable reply", "Try again, or check {url} and {model}."),
}
_KINDS: dict[int, Kind] = {
    400: "invalid_request",
    401: "authentication",
    402: "billing",
    403: "permission_denied",
    404: "not_found",
    405: "not_found",
    408: "timeout",
    413: "too_large",
    422: "invalid_request",
    429: "rate_limit",
}
# Gateways wrap a host's error in one of their own, under any status, so the text is searched.
_TOO_LARGE = re.compile(
    r"max_tokens_exceeded|context_length_exceeded|exceed_context_size|prompt is too long"
    r"|maximum (context|model) length|context.?window|exceeds the (available )?context",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"moderation|guardrail|content_filter|content_policy|invalid_prompt")


class Envelope(NamedTuple):
    """A reply whose `content` is not checked yet, so that a bad answer's bill can be read."""

    model: str | None
    content: Any
    usage: object
    request_id: str | None


class Connection:
    """The HTTP client and the errors that every back end's SDK is used with."""

    def __init__(self, settings: Settings, key: str) -> None:
        self._key = key
        self._settings = settings
        is_encrypted = settings.url.scheme == "https"
        self._http = httpx2.AsyncClient(
            timeout=None,
            limits=httpx2.Limits(max_connections=MAX_WORKERS, keepalive_expiry=30),
            # Plain HTTP is for loopback only: a proxy must not see it, and it has no certificate.
            trust_env=is_encrypted,
            verify=is_encrypted,
        )

    async def send(self, body: Mapping[str, Any]) -> Envelope:
        raise NotImplementedError

    async def models(self) -> list[Model]:
        raise NotImplementedError

    async def aclose(self) -> None:
        await self._http.aclose()

    def error(self, kind: Kind, detail: str = "", **facts: Any) -> JudgeError:
        settings, (what, hint) = self._settings, _MEANINGS[kind]
        status = f" (HTTP {facts['status']})" if facts.get("status") else ""
        if self._key:  # A host may repeat the key in what it says.
            detail = detail.replace(self._key, "[masked]")
        detail = " ".join(mask(detail.encode(errors="replace").decode()).split())[:_LONGEST_DETAIL]
        message = f"{settings.url.hostname} {what}{status}" + (f": {detail}" if detail else "")
        hint = hint.format(url=settings.url_variable, model=settings.model_source)
        return JudgeError(kind, message.removesuffix("."), hint, **facts)

    async def _in_time(self, call: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await call
        except TimeoutError:
            waited = f"no reply in {self._settings.timeout:g} s"
            raise Failure(self.error("timeout", waited), may_be_billed=True) from None

    def _unreachable(self, cause: BaseException | None) -> Failure:
        error = self.error("connection", str(cause) or type(cause).__name__)
        error.is_unreachable = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
        return Failure(error, may_be_billed=not error.is_unreachable)

    def _refusal(
        self, status: int, body: object, headers: Mapping[str, str], request_id: str | None
    ) -> Failure:
        may_be_billed = status < 300 or status in _GATEWAY_TIMEOUTS
        match body:  # A gateway that has begun its reply can only put a failure in the body.
            case {"error": {"code": int(code)}} if status < 300 and 400 <= code < 600:
                status = code
        error = self.error(
            _kind_of(status, body), _said(body), status=status, request_id=request_id
        )
        return Failure(error, _retry_after(headers), may_be_billed)


def listed_models(body: object) -> list[Model]:
    """Those of a list in OpenAI's form."""
    match body:
        case {"data": list(listed)}:
            return [
                Model(str(one["id"])) for one in listed if isinstance(one, dict) and "id" in one
            ]
    return []


def _kind_of(status: int, body: object) -> Kind:
    text = "" if _is_page(body) else str(body)
    if 300 <= status < 400:  # A redirect is never followed: the key would go with it.
        return "not_found"
    if status not in (401, 402, 403, 404, 429) and _TOO_LARGE.search(text):
        return "too_large"
    if status < 300:
        return "malformed_response"
    if status == 429 and "insufficient_quota" in text:
        return "billing"
    if status == 403 and "authentication_error" in text:
        return "authentication"
    if status == 403 and not isinstance(body, dict):
        return "content_blocked"
    if status in (400, 403) and _FILTERED.search(text):
        return "content_blocked"
    return _KINDS.get(status, "server_error")


def _said(body: object) -> str:
    """The message in an error's body."""
    match body:
        case str() if not _is_page(body):
            return body
        case {"error": inner} | {"detail": inner} if inner:
            return _said(inner)
        case {"message": str(said)} | {"msg": str(said)} | {"error_type": str(said)}:
            return said
        case list():
            return "; ".join(map(_said, body))
    return ""


def _is_page(body: object) -> bool:
    return isinstance(body, str) and body.lstrip().startswith("<")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds."""
    after = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after-ms", "")) / 1000)
    with suppress(ValueError):
        return max(0.0, float(after))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    return None
