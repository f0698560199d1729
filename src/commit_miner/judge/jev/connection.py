"""Single attempts through TypeSafe's SDK."""

from collections.abc import Awaitable, Mapping
from typing import Any, TypeVar

import httpx2
import typesafe_sdk as sdk
from pydantic import BaseModel

from commit_miner.judge.answers import Model
from commit_miner.judge.connection import Connection, Envelope, listed_models
from commit_miner.judge.errors import Failure
from commit_miner.judge.settings import Settings

T = TypeVar("T")


class _Unchecked(BaseModel):
    model: Any = None
    answers: Any = None
    usage: Any = None
    error: Any = None


class JevConnection(Connection):
    def __init__(self, settings: Settings, key: str) -> None:
        super().__init__(settings, key)
        self._request_id: str | None = None
        self._http.event_hooks = {"response": [self._note_request_id]}
        self._client = sdk.AsyncTypeSafeClient(
            api_key=key,
            base_url=settings.root,
            http_client=self._http,
            retry=sdk.RetryPolicy(max_retries=0, timeout=None),
            compression=False,  # Other hosts may not decode it.
        )

    async def send(self, body: Mapping[str, Any]) -> Envelope:
        reply = await self._attempt(self._client.system_one(**body, response_model=_Unchecked))
        if reply.error and not reply.answers:
            raise self._refusal(200, {"error": reply.error}, {}, self._request_id)
        model = reply.model if reply.model and isinstance(reply.model, str) else None
        return Envelope(model, reply.answers, reply.usage, self._request_id)

    async def models(self) -> list[Model]:
        try:
            listed = await self._attempt(self._client.models.list())
        except Failure as failure:
            # Ollama and OpenRouter list theirs in OpenAI's form.
            if listing := listed_models(getattr(failure.__cause__, "body", None)):
                return listing
            raise
        return [Model(one.name, one.description, one.release_date) for one in listed.models]

    async def _note_request_id(self, response: httpx2.Response) -> None:
        await response.aread()  # Nothing can then run between here and the caller.
        self._request_id = response.headers.get("x-typesafe-request-id")

    async def _attempt(self, call: Awaitable[T]) -> T:
        try:
            return await self._in_time(call)
        except sdk.TypeSafeAPIConnectionError as error:
            raise self._unreachable(error.__cause__) from None
        except sdk.TypeSafeAPIError as error:
            raise self._refusal(
                error.status, error.body, error.headers, error.request_id
            ) from error
