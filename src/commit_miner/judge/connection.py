"""Single attempts through the official SDK, with its failures turned into `JudgeError`."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import Any, TypeVar

import httpx2
import typesafe_sdk as sdk
from pydantic import BaseModel

from commit_miner.judge.answers import Model
from commit_miner.judge.errors import Failure, JudgeError, Kind
from commit_miner.judge.settings import Settings
from commit_miner.tuning import MAX_WORKERS

T = TypeVar("T")

_REQUEST_ID = "x-typesafe-request-id"
_LONGEST_DETAIL = 300
_MEANINGS: dict[Kind, tuple[str, str]] = {
    "authentication": ("refused the API key", "Check the key, and that it is for this host."),
    "billing": ("says that the account has no credit", "Add credit to the account."),
    "permission_denied": ("denied access", "Check what the key's account may use."),
    "content_blocked": (
        "has a firewall that blocked this content",
        "The same content is always blocked: leave it out, or judge it locally.",
    ),
    "too_large": ("found the request too large", "Send less text at a time."),
    "not_found": ("has no such endpoint or model", "Check TYPESAFE_BASE_URL and JEV_MODEL."),
    "rate_limit": ("is limiting the rate", "Wait, or set JEV_REQUESTS_PER_SECOND."),
    "invalid_request": ("rejected the request", "Check JEV_MODEL and the host's limits."),
    "timeout": ("took too long", "Try again, or raise JEV_TIMEOUT_MS."),
    "server_error": ("failed", "Try again later."),
    "malformed_response": ("sent an unusable reply", "Try again, or check TYPESAFE_BASE_URL."),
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


class Envelope(BaseModel):
    """Left unchecked here, so that the bill for a bad answer can still be read."""

    model: Any = None
    answers: Any = None
    usage: Any = None


class Connection:
    def __init__(self, settings: Settings, key: str) -> None:
        self._key = key
        self.request_id: str | None = None
        """Of the reply that has just been returned."""
        self._settings = settings
        self._host = httpx2.URL(settings.root).host
        is_encrypted = settings.root.startswith("https:")
        http = httpx2.AsyncClient(
            timeout=None,
            limits=httpx2.Limits(max_connections=MAX_WORKERS, keepalive_expiry=30),
            # Plain HTTP is for loopback only: a proxy must not see it, and it has no certificate.
            trust_env=is_encrypted,
            verify=is_encrypted,
            event_hooks={"response": [self._note_request_id]},
        )
        self._client = sdk.AsyncTypeSafeClient(
            api_key=key,
            base_url=settings.root,
            http_client=http,
            retry=sdk.RetryPolicy(max_retries=0, timeout=None),
            compression=False,  # Other hosts may not decode it.
        )

    async def system_one(self, body: Mapping[str, Any]) -> Envelope:
        return await self._attempt(self._client.system_one(**body, response_model=Envelope))

    async def models(self) -> list[Model]:
        try:
            listed = await self._attempt(self._client.models.list())
        except Failure as failure:
            if listing := _openai_models(failure.__cause__):
                return listing
            raise
        return [Model(one.name, one.description, one.release_date) for one in listed.models]

    async def aclose(self) -> None:
        await self._client.aclose()

    def error(self, kind: Kind, detail: str = "", **facts: Any) -> JudgeError:
        what, hint = _MEANINGS[kind]
        status = f" (HTTP {facts['status']})" if facts.get("status") else ""
        # A host may repeat the key in what it says.
        detail = " ".join(detail.replace(self._key, "[masked]").split())[:_LONGEST_DETAIL]
        message = f"{self._host} {what}{status}" + (f": {detail}" if detail else "")
        return JudgeError(kind, message, hint, **facts)

    async def _note_request_id(self, response: httpx2.Response) -> None:
        await response.aread()  # Nothing can then run between here and the caller.
        self.request_id = response.headers.get(_REQUEST_ID)

    async def _attempt(self, call: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await call
        except TimeoutError:
            waited = f"no reply in {self._settings.timeout:g} s"
            raise Failure(self.error("timeout", waited), may_be_billed=True) from None
        except sdk.TypeSafeAPIConnectionError as error:
            cause = error.__cause__
            message = f"Cannot reach {self._host}: {str(cause) or type(cause).__name__}"
            raise Failure(
                JudgeError("connection", message, "Check the network and TYPESAFE_BASE_URL."),
                may_be_billed=not isinstance(cause, httpx2.ConnectError),
            ) from None
        except sdk.TypeSafeAPIError as error:
            raise self._refusal(error) from error

    def _refusal(self, error: sdk.TypeSafeAPIError) -> Failure:
        kind = _kind_of(error.status, error.body)
        is_page = isinstance(error.body, str) and error.body.lstrip().startswith("<")
        said = str(sdk.TypeSafeAPIError(0, error.body, httpx2.Headers())).removeprefix("0 ")
        detail = "" if is_page or error.body is None or kind == "malformed_response" else said
        # The SDK reads retry headers only for a 429, but a 503 or 529 may have them too.
        wait = sdk.TypeSafeRateLimitError(429, None, error.headers).retry_after_ms
        return Failure(
            self.error(kind, detail, status=error.status, request_id=error.request_id),
            None if wait is None else wait / 1000,
            may_be_billed=kind == "malformed_response",
        )


def _kind_of(status: int, body: object) -> Kind:
    match body:
        case {"detail": {"error_type": error_type}} | {"error_type": error_type}:
            pass
        case _:
            error_type = None
    if status < 300:
        return "malformed_response"
    if status < 400:  # A redirect is never followed: the key would go with it.
        return "not_found"
    if status == 400 and error_type == "max_tokens_exceeded":
        return "too_large"
    if status == 403 and error_type == "authentication_error":
        return "authentication"
    if status == 403 and not isinstance(body, dict):
        return "content_blocked"
    return _KINDS.get(status, "server_error")


def _openai_models(error: BaseException | None) -> list[Model]:
    """Ollama and OpenRouter list their models in OpenAI's form."""
    match getattr(error, "body", None):
        case {"data": list(listed)}:
            return [
                Model(str(one["id"])) for one in listed if isinstance(one, dict) and "id" in one
            ]
    return []
