"""The simulator's settings, its record of calls, and how it answers them."""

import gzip
import math
import random
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.simulator import model, schema
from tests.simulator.faults import REFUSALS, SPOILED, TRANSIENT, Refusal, typed
from tests.simulator.web import Host

_ALIASES = ("jev-latest", "jev-preview")
_LARGEST_BODY = 32 << 20
_OVERHEAD_TOKENS = 260


@dataclass
class Call:
    """One POST. `tokens` is what it was billed, and `status` is 0 if it got no reply."""

    began: float
    size: int
    body: dict | None = None
    status: int = 0
    tokens: int = 0
    latency: float = 0.0


@dataclass
class Simulator(Host):
    """Use it in a `with` block. Any setting may be changed while it runs."""

    path = "/v1/systemone"

    key: str = "sim-key-0123456789abcdef"
    port: int = 0
    prefix: str = ""
    model: str = "jev-1.14.0"
    """What the aliases resolve to."""
    latency: float = 0.0
    latency_per_1000_tokens: float = 0.0
    requests_per_second: float = 0.0
    tokens_per_second: float = 0.0
    """Rates of 0 are unlimited. Others allow a burst of one second's worth."""
    sends_retry_after: bool = True
    request_questions: int = 10_000
    request_tokens: int = 65_536
    state_tokens: int = 32_768
    flag_every: int = 20
    failure_rate: float = 0.0
    failures: tuple[str, ...] = TRANSIENT
    seed: int = 0
    blocked: tuple[str, ...] = ()
    """The firewall refuses a body that holds any of these."""
    is_strict: bool = False
    """Refuse unknown top-level fields, as the service does and `jevcompat` forbids."""
    trailing_choice: bool = False
    keeps_bodies: bool = True
    script: deque = field(default_factory=deque)
    """What the next calls meet: a name from `FAULTS`, a `Refusal`, or None for no fault."""
    fault: Callable | None = None
    """Given a body, returns the same sort of value as `script` holds."""
    answer: Callable | None = None
    """Given the state, an id and its question, returns an answer, a noul's value, or None."""
    calls: list[Call] = field(default_factory=list)
    most_at_once: int = 0

    def __enter__(self):
        self._lock = threading.Lock()
        self._chance = random.Random(self.seed)
        self._at_once = 0
        self._full_at = [0.0, 0.0]
        return super().__enter__()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._server.server_port}{self.prefix}"

    @property
    def env(self):
        """The variables that point the product here."""
        return {"TYPESAFE_BASE_URL": self.url, "TYPESAFE_API_KEY": self.key}

    @property
    def bodies(self):
        return [call.body for call in self.calls if call.body]

    @property
    def billed_tokens(self):
        return sum(call.tokens for call in self.calls)

    @property
    def billed_usd(self):
        return self.billed_tokens * 0.042 / 1e6

    def list_models(self, headers):
        self._authenticate(headers)
        facts = {"description": "Simulated", "release_date": "2026-10-14T00:00:00Z"}
        return {"models": [{"name": name, **facts} for name in _ALIASES]}

    def post(self, headers, content):
        """The reply's body, or None to drop the connection."""
        call = Call(time.monotonic(), len(content))
        with self._lock:
            self.calls.append(call)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            self._authenticate(headers)
            reply = self._reply(call, _decoded(headers, content))
            call.status = 200 if reply else 0
            return reply
        except Refusal as refusal:
            call.status = refusal.status
            raise
        finally:
            with self._lock:
                self._at_once -= 1

    def _authenticate(self, headers):
        scheme, _, key = headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or key != self.key:
            raise REFUSALS["wrong_key" if scheme == "Bearer" else "no_key"]()

    def _reply(self, call, content):
        body = schema.parse(content, self.is_strict)
        call.body = body if self.keeps_bodies else None
        fault = self._next_fault(body, content)
        if isinstance(fault, Refusal):
            raise fault
        if fault in REFUSALS:
            raise REFUSALS[fault]()
        if fault == "reset":
            return None
        resolved = self.model if body["model"] in _ALIASES else body["model"]
        if resolved not in (self.model, "jev-1.14.0", "jev-1.13.0"):
            raise REFUSALS["usage"]()
        tokens = self._count(body)
        self._keep_to_rates(tokens)
        call.tokens = tokens
        call.latency = self.latency + self.latency_per_1000_tokens * tokens / 1000
        written = sum(map(model.output_tokens, body["questions"].values()))
        usage = {"input_tokens": tokens, "output_tokens": written}
        reply = {"model": resolved, "usage": usage, "answers": self._answers(body, fault)}
        wait = 600 if fault == "hang" else call.began + call.latency - time.monotonic()
        if wait > 0:
            self._closing.wait(wait)
        return "<html>Welcome</html>" if fault == "not_json" else reply

    def _next_fault(self, body, content):
        if any(text.encode() in content for text in self.blocked):
            return "firewall"
        with self._lock:
            if self.script:
                return self.script.popleft()
            if self.failure_rate and self._chance.random() < self.failure_rate:
                return self._chance.choice(self.failures)
        return self.fault and self.fault(body)

    def _count(self, body):
        state = model.count_tokens(body["state"])
        questions = list(map(model.question_tokens, body["questions"].values()))
        if len(questions) > self.request_questions:
            raise Refusal(400, {"error": "Too many questions"})
        total = state + sum(questions)
        if total > self.request_tokens or state + max(questions) > self.state_tokens:
            raise REFUSALS["max_tokens"]()
        return _OVERHEAD_TOKENS + total

    def _keep_to_rates(self, tokens):
        """Two token buckets, each kept as the time at which it will be full again."""
        rates = (self.requests_per_second, self.tokens_per_second)
        with self._lock:
            now = time.monotonic()
            if (wait := max(self._full_at) - 1 - now) > 0:
                named = {"retry-after-ms": math.ceil(wait * 1000), "Retry-After": math.ceil(wait)}
                raise typed(429, "rate_limit", "Slow down", self.sends_retry_after and named)
            self._full_at = [
                max(full_at, now) + used / rate if rate else 0.0
                for full_at, used, rate in zip(self._full_at, (1, tokens), rates, strict=True)
            ]

    def _answers(self, body, fault):
        reader, answers = model.Reader(body["state"], self.flag_every), {}
        for id_, question in body["questions"].items():
            given = self.answer(body["state"], id_, question) if self.answer else None
            if isinstance(given, int | float):
                given = {"type": "noul", "noul": given}
            answers[id_] = given or reader.answer(question, self.trailing_choice)
        if fault in SPOILED:
            answers[id_] = SPOILED[fault]
        return {id_: answer for id_, answer in answers.items() if answer}


def _decoded(headers, content):
    encoding = headers.get("Content-Encoding", "identity")
    if encoding not in ("identity", "gzip"):
        raise typed(415, "api_usage_error", "Unsupported encoding")
    content = gzip.decompress(content) if encoding == "gzip" else content
    if len(content) > _LARGEST_BODY:
        raise REFUSALS["too_large"]()
    return content
