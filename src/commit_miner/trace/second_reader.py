"""A language model as `find` and `origin` use it: one question at a time, waited for."""

from collections.abc import Callable, Mapping
from typing import Any

from commit_miner.engines.hosted.cache import ModelCache
from commit_miner.engines.llm.asking import ChatAsker, Parse
from commit_miner.engines.options import EngineOptions
from commit_miner.judge import JudgeError
from commit_miner.judge.background import wait
from commit_miner.judge.chat.client import ChatClient
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.judge.chat.settings import ChatSettings
from commit_miner.scanning.saved import DataDir
from commit_miner.store import Answers, Database


class SecondReader:
    """A missing key or price is refused at once. A reply that is unusable only leaves a note."""

    def __init__(self, model: str, max_cost: float | None, data_dir: DataDir) -> None:
        cap = EngineOptions(llm=model, max_cost=max_cost).resolved().max_cost
        self._client = ChatClient(ChatSettings.from_env(model=model, max_cost=cap))
        self._client.check()
        self._data_dir = data_dir
        self._notes: list[str] = []
        root = self._client.settings.root
        self.description = f"the language model {model}: a few commits' code is sent to {root}"

    @property
    def cost(self) -> float | None:
        """US dollars spent so far; None if the price is unknown."""
        return self._client.budget.total.cost

    def take_notes(self) -> list[str]:
        """What went wrong since this was last called."""
        notes, self._notes = list(dict.fromkeys(self._notes)), []
        return notes

    def ask(self, build: Callable[[int], Prompt], parse: Parse) -> Mapping[str, Any] | None:
        """`build(capacity)` gives a prompt of about so many bytes."""

        async def answer(asker: ChatAsker) -> Mapping[str, Any]:
            try:
                return (await asker.ask(lambda n: (p := build(n), p.data), parse)).answers
            finally:
                await self._client.aclose()

        with Database(self._data_dir) as database:
            asker = ChatAsker(self._client, ModelCache(Answers(database), self._client.settings))
            try:
                return wait(answer(asker))
            except JudgeError as error:
                if asker.has_stopped_the_run(error):
                    raise
                self._notes.append(f"The language model gave no answer to a question: {error}.")
                return None
