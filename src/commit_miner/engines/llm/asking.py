"""Asking a language model, through the cache, and again with less text if it is too much."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from commit_miner.engines.hosted.asking import Answered, Asker, Outcome
from commit_miner.engines.hosted.cache import fingerprint
from commit_miner.judge import JudgeError
from commit_miner.judge.chat.client import ChatClient
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.judge.gate import Priority

Parse = Callable[[Mapping[str, Any]], Mapping[str, Any]]

_SCALES = (1, 1 / 2, 1 / 4)
_PROBE = Prompt('Reply {"ok": true}.', {"text": ""}, {"ok": {"type": "boolean"}})


def key_of(prompt: Prompt, identity: object) -> bytes:
    return fingerprint(b"chat", [prompt.instructions, prompt.fields, identity])


class ChatAsker(Asker[ChatClient]):
    async def ask(self, build: Callable[[int], tuple[Prompt, object]], parse: Parse) -> Answered:
        """`build(capacity)` gives a prompt of about so many bytes, and its content's identity.

        The answer is to the last prompt that was built.
        """
        for scale in _SCALES:
            prompt, identity = build(round(self.client.settings.input_bytes * scale))
            outcome = await self._ask(prompt, key_of(prompt, identity), parse, scale)
            if isinstance(outcome, Answered):
                return outcome
            if outcome.kind != "too_large":
                raise outcome
            outcome.hint = "Give the model a larger context, or lower JEV_LLM_INPUT_BYTES."
            refusal = outcome
        raise refusal

    async def probe(self) -> str:
        return (await self.client.complete(_PROBE, dict, _SCALES[-1])).model

    async def _ask(self, prompt: Prompt, key: bytes, parse: Parse, scale: float) -> Outcome:
        empty = replace(prompt, data={"text": ""})

        async def fetch(_: Sequence[bytes]) -> Mapping[bytes, Outcome]:
            try:
                reply = await self._watched(
                    lambda: self.client.complete(prompt, parse, scale),
                    lambda: self.client.complete(empty, dict, scale, priority=Priority.URGENT),
                )
            except JudgeError as error:
                return {key: error}
            await self._keep(reply.model, {key: reply.value})
            return {key: Answered(reply.model, reply.value)}

        return (await self._outcomes([key], fetch))[0]
