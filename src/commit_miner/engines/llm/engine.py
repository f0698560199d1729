"""The language-model engine. It judges security alone, so it serves as a cascade's second stage."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

from commit_miner.engines.hosted.engine import HostedEngine
from commit_miner.engines.hosted.excerpts import excerpt
from commit_miner.engines.hosted.payload import Payload
from commit_miner.engines.interface import AnswerCache, Forecast, Job
from commit_miner.engines.llm.asking import ChatAsker, key_of
from commit_miner.engines.llm.prompt import prompt_for
from commit_miner.engines.llm.reviewer import CUTOFFS, ChatReviewer
from commit_miner.judge.chat.client import ChatClient
from commit_miner.judge.chat.prompt import ChatRequest
from commit_miner.judge.chat.settings import ChatSettings

_SECONDS_A_CALL = 4
_REPLY_TOKENS = 120


class LlmEngine(HostedEngine[ChatSettings]):
    """Whatever is not given here comes from the environment. Only `review` needs a key."""

    categories = frozenset(CUTOFFS)

    def __init__(
        self,
        model: str,
        *,
        workers: int | None = None,
        cache: AnswerCache | None = None,
        max_cost: float | None = None,
    ) -> None:
        settings = ChatSettings.from_env(model=model, retries=6)
        super().__init__(settings.but(workers=workers, max_cost=max_cost), cache)
        self.description = f"the language model {model}: code is sent to {settings.root}"
        price = settings.price(model)
        self.costs_money = not (price and price.is_free)

    def check(self) -> None:
        ChatClient(self.settings, self._budget).check()

    def forecast(self, job: Job) -> Forecast:
        """It leaves out a reasoning model's thinking, which can be most of the bill."""
        plan = [request.tokens if request else 0 for request in self._plan(job)]
        sizes = list(filter(None, plan))
        read, written = sum(sizes), len(sizes) * _REPLY_TOKENS
        price = self.settings.price(self.settings.model)
        seconds = self._seconds(len(sizes), read, len(sizes) * _SECONDS_A_CALL)
        usd = price.of(read, written) if price else None
        return Forecast(len(sizes), read + written, usd, seconds, len(plan) - len(sizes))

    def requests(self, job: Job) -> Iterator[Mapping[str, Any]]:
        return (request.body for request in self._plan(job) if request)

    def _reviewer(self, job: Job) -> ChatReviewer:
        client = ChatClient(self.settings, self._budget)
        return ChatReviewer(job, ChatAsker(client, self._model_cache()))

    def _plan(self, job: Job) -> Iterator[ChatRequest | None]:
        """A request for each commit, or None where the cache would answer."""
        client, cache, seen = ChatClient(self.settings), self._model_cache(), set[bytes]()
        with closing(job.read()) as commits:
            for commit in (commit for commit in commits if not commit.is_missing):
                view = excerpt(Payload.of(commit, job.rules), self.settings.input_bytes)
                key = key_of(prompt := prompt_for(view.subject), view.identity)
                is_known = cache and (key in seen or cache.is_likely_kept(key))
                seen.add(key)
                yield None if is_known else client.request(prompt)
