"""A scripted OpenAI-compatible endpoint on loopback."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.simulator.faults import Refusal
from tests.simulator.server import Call
from tests.simulator.web import Host

_BLANKS = {"string": "", "number": 0.5, "array": [], "boolean": True}


class Choice(dict):
    """Fields of the reply's choice, in place of the usual ones."""


class Whole(dict):
    """Fields of the whole reply, in place of the usual ones."""


def error(status, message, **fields):
    return Refusal(status, {"error": {"message": message, **fields}})


def text_of(body):
    """What a request shows of the repository."""
    return body["messages"][-1]["content"]


@dataclass
class ChatHost(Host):
    """Use it in a `with` block. Any setting may be changed while it runs."""

    path = "/v1/chat/completions"
    prefix = ""

    port: int = 0
    latency: float = 0.0
    model: str | None = None
    """What answers, whichever name is asked for."""
    reply: Callable = lambda body: {}
    """Given a body, returns fields of the answer, a `Choice`, a `Whole` or a `Refusal`."""
    calls: list[Call] = field(default_factory=list)
    keys: set = field(default_factory=set)

    @property
    def url(self):
        return f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def bodies(self):
        return [call.body for call in self.calls]

    def list_models(self, headers):
        return {"object": "list", "data": [{"id": "small"}, {"id": "large"}]}

    def post(self, headers, content):
        body = json.loads(content)
        self.calls.append(call := Call(time.monotonic(), len(content), body))
        self.keys.add(headers.get("Authorization"))
        said = self.reply(body)
        if isinstance(said, Refusal):
            raise said
        fields = body["response_format"]["json_schema"]["schema"]["properties"]
        answer = {name: one.get("enum", [_BLANKS[one["type"]]])[0] for name, one in fields.items()}
        text = json.dumps(answer | said if type(said) is dict else answer)
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        # An odd count is never mistaken for that of a prompt cut to a window.
        call.tokens = len(json.dumps(body["messages"])) // 64 * 16 + 7
        self._closing.wait(self.latency)
        return {
            "model": self.model or body["model"],
            "choices": [choice | said if isinstance(said, Choice) else choice],
            "usage": {"prompt_tokens": call.tokens, "completion_tokens": len(text) // 4},
        } | (said if isinstance(said, Whole) else {})
