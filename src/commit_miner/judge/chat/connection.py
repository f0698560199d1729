"""Single attempts through OpenAI's SDK."""

from collections.abc import Awaitable, Mapping
from typing import Any

import httpx2
import openai

from commit_miner.judge.answers import Model
from commit_miner.judge.connection import Connection, Envelope, listed_models
from commit_miner.judge.settings import Settings

_REQUEST_ID = "x-request-id"
_CONNECT_SECONDS = 10


class ChatConnection(Connection):
    """Replies are read as plain JSON, since compatible hosts stray from the SDK's types."""

    def __init__(self, settings: Settings, key: str) -> None:
        super().__init__(settings, key)
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=settings.root,
            http_client=self._http,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
        )

    async def send(self, body: Mapping[str, Any]) -> Envelope:
        """The envelope's content is the reply's first choice."""
        post = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        response = await self._attempt(post)
        request_id = response.headers.get(_REQUEST_ID)
        match reply := _body(response):
            case {"choices": [{"error": dict()} as failed, *_]}:
                reply = failed
            case {"choices": [dict(choice), *_], **rest}:
                model = rest.get("model")
                named = model if isinstance(model, str) and model.isprintable() else None
                return Envelope(named, choice, _usage(rest.get("usage")), request_id)
        raise self._refusal(response.status_code, reply, response.headers, request_id)

    async def models(self) -> list[Model]:
        listing = self._client.get("/models", cast_to=httpx2.Response)
        return listed_models(_body(await self._attempt(listing)))

    async def _attempt(self, call: Awaitable[httpx2.Response]) -> httpx2.Response:
        try:
            return await self._in_time(call)
        except openai.APIConnectionError as error:
            raise self._unreachable(error.__cause__) from None
        except openai.APIStatusError as error:
            body, headers = _body(error.response), error.response.headers
            raise self._refusal(error.status_code, body, headers, error.request_id) from None


def _body(response: httpx2.Response) -> object:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return response.text


def _usage(usage: object) -> dict[str, object]:
    """In the names that the budget reads. Only OpenRouter states a cost."""
    given = usage if isinstance(usage, dict) else {}
    read, written, total = (
        given.get(f"{part}_tokens") for part in ("prompt", "completion", "total")
    )
    if isinstance(read, int) and isinstance(written, int) and isinstance(total, int):
        written = max(written, total - read)  # Some hosts count thinking in the total alone.
    return {"input_tokens": read, "output_tokens": written, "cost": given.get("cost")}
