"""Getting one JSON object from a language model."""

import json
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from commit_miner.judge.bill import Bill
from commit_miner.judge.budget import Budget
from commit_miner.judge.chat.prompt import ChatRequest, Prompt
from commit_miner.judge.chat.settings import ChatSettings
from commit_miner.judge.client import Client
from commit_miner.judge.errors import JudgeError
from commit_miner.judge.gate import Priority
from commit_miner.judge.keys import chat_key

if TYPE_CHECKING:
    from commit_miner.judge.connection import Connection, Envelope

T = TypeVar("T")

_TOP_LOGPROBS = 10
_SMALLEST_WINDOW, _LEAST_CREDIBLE = 2048, 512
_WRAPPING = re.compile(r"\A\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?)?|```\s*\Z", re.DOTALL)


class Completion(NamedTuple, Generic[T]):
    model: str
    value: T
    bill: Bill
    logprobs: object = None


class ChatClient(Client[ChatSettings]):
    def __init__(self, settings: ChatSettings, budget: Budget | None = None) -> None:
        super().__init__(settings, budget)
        self._refused = set[str]()

    def request(self, prompt: Prompt, scale: float = 1, *, logprobs: bool = False) -> ChatRequest:
        """`scale` shortens the room for the reply, which some hosts take from the context."""
        optional: dict[str, object] = {"temperature": 0}
        if logprobs and "logprobs" not in self._refused:
            optional |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        # Some hosts ignore the newer name in silence, while OpenAI refuses the older one aloud.
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        return ChatRequest(
            {
                "model": self.model,
                "messages": prompt.messages,
                "response_format": prompt.response_format,
                limit: self._reply_tokens(scale),
                **{name: value for name, value in optional.items() if name not in self._refused},
            }
        )

    async def complete(
        self,
        prompt: Prompt,
        parse: Callable[[Mapping[str, Any]], T],
        scale: float = 1,
        *,
        logprobs: bool = False,
        priority: Priority = Priority.FIRST,
    ) -> Completion[T]:
        """The reply as `parse` reads it, which raises `ValueError` for one that is unusable.

        A refusal, a cut-off reply and a prompt that the host cut short are all a `JudgeError`.
        """
        while True:
            request = self.request(prompt, scale, logprobs=logprobs)
            try:
                envelope, bill = await self._call(request, priority, self._reply_tokens(scale))
                break
            except JudgeError as error:
                if not (refused := _refused_parameters(error, request)):
                    raise
                self._refused |= refused
        facts = {"request_id": envelope.request_id, "usage": bill}
        if _was_cut_short(request, bill.input_tokens, self.settings.is_loopback):
            read = f"it read only {bill.input_tokens:,} tokens of it"
            raise self.connect().error("too_large", read, **facts)
        try:
            value = parse(_object_in(envelope))
        except (ValueError, RecursionError) as fault:
            raise self.connect().error("malformed_response", str(fault), **facts) from None
        return Completion(
            envelope.model or self.model, value, bill, envelope.content.get("logprobs")
        )

    def _reply_tokens(self, scale: float) -> int:
        return round(self.settings.reply_tokens * scale)

    def _key(self) -> str:
        return chat_key(is_needed=not self.settings.is_loopback)

    def _open(self, key: str) -> "Connection":
        from commit_miner.judge.chat.connection import ChatConnection

        return ChatConnection(self.settings, key)


def probability(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError("it gives no probability from 0 to 1")
    return float(value)


def _refused_parameters(error: JudgeError, request: ChatRequest) -> set[str]:
    """Those that a host names in its refusal, of the ones that a request can do without."""
    if error.kind not in ("invalid_request", "permission_denied"):
        return set()
    optional = request.body.keys() & {"temperature", "logprobs", "max_tokens"}
    return {name for name in optional if name in str(error).lower()}


def _was_cut_short(request: ChatRequest, tokens_read: int, is_loopback: bool) -> bool:
    """Some hosts drop what their window cannot hold, and only the count of tokens shows it.

    It is then less than the count of words, or, with Ollama, within a few of a power of two.
    """
    words = len(request.body["messages"][-1]["content"].split())
    near = range(max(tokens_read - 4, _SMALLEST_WINDOW), tokens_read + 2)
    is_window = is_loopback and any(size.bit_count() == 1 for size in near)
    return _LEAST_CREDIBLE <= tokens_read < words or is_window


def _object_in(envelope: "Envelope") -> Mapping[str, Any]:
    match envelope.content:
        case {"message": {"refusal": str(refusal)}} if refusal:
            raise ValueError(f"the model refused: {refusal}")
        case {"finish_reason": "length"}:
            raise ValueError("it was cut off (JEV_LLM_REPLY_TOKENS sets its length)")
        case {"finish_reason": "content_filter" | "error" as reason}:
            raise ValueError(f"it ended with {reason}")
        case {"message": {"content": str(text)}}:
            try:
                if isinstance(reply := json.loads(_WRAPPING.sub("", text), strict=False), dict):
                    return reply
            except ValueError:
                pass
    raise ValueError("it is not the JSON object that was asked for")
