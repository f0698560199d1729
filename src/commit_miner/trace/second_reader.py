"""A language model as `find` and `origin` use it: one question at a time, waited for."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from commit_miner.engines.hosted.cache import ModelCache
from commit_miner.engines.hosted.excerpts import Relevance, excerpt
from commit_miner.engines.hosted.payload import Payload
from commit_miner.engines.llm.asking import ChatAsker, Parse
from commit_miner.engines.options import EngineOptions
from commit_miner.history import Commit, PathRules
from commit_miner.judge import JudgeError
from commit_miner.judge.background import wait
from commit_miner.judge.chat.client import ChatClient, probability
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.judge.chat.settings import ChatSettings
from commit_miner.scanning.saved import DataDir
from commit_miner.store import Answers, Database
from commit_miner.trace.words import names

_OWN_WEIGHT = 0.5
"""The power of a candidate's own score beside the model's, since both see the same diff."""
_LEAST_CHANCE = 0.01


class Weighing(NamedTuple):
    chance: float
    """As the model put it."""
    factor: float
    """For the candidate's odds against all that the model did not see."""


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
                self._notes.append(f"The language model gave no answer, so none was used: {error}.")
                return None

    def compare(
        self,
        instructions: str,
        lead: Callable[[int], Mapping[str, Any]],
        relevance: Relevance,
        candidates: Sequence[tuple[Commit, float]],
    ) -> list[Weighing] | None:
        """Have it share one chance among commits, each of which comes with its own score.

        They are shown oldest first, after `lead(capacity)`, so that their order hints at nothing.
        """
        dated = sorted(
            (commit for commit, _ in candidates), key=lambda c: (c.timestamp or 0, c.sha)
        )
        chances = self.chances(instructions, lead, relevance, dated)
        if chances is None:
            return None
        scores = [score for _, score in candidates]
        said = [chances[commit.sha] for commit, _ in candidates]
        rest = _lift(max(_LEAST_CHANCE, 1 - sum(scores)), 1 - sum(said))
        return [Weighing(p, _lift(own, p) / rest) for own, p in zip(scores, said, strict=True)]

    def chances(
        self,
        instructions: str,
        lead: Callable[[int], Mapping[str, Any]],
        relevance: Relevance,
        commits: Sequence[Commit],
    ) -> dict[str, float] | None:
        """By sha. They add up to at most 1."""
        keys = {f"commit_{number}": commit for number, commit in enumerate(commits, 1)}
        fields = {"reasoning": {"type": "string"}} | {key: {"type": "number"} for key in keys}
        task = (
            f"{instructions}\n\nReply with one JSON object: `reasoning`, in one or two sentences, "
            "and then under each commit's name the chance, from 0 to 1, that it is the one. The "
            "chances add up to at most 1: what is left is the chance that it is none of them."
        )

        def build(capacity: int) -> Prompt:
            room = capacity * 9 // 8 // max(len(keys), 3)
            shown = {key: show(commit, room, relevance) for key, commit in keys.items()}
            return Prompt(task, {**lead(capacity // 4), **shown}, fields)

        reply = self.ask(build, lambda reply: {key: probability(reply.get(key)) for key in keys})
        if reply is None:
            return None
        total = max(1, sum(reply.values()))
        return {commit.sha: reply[key] / total for key, commit in keys.items()}


def show(commit: Commit, capacity: int, relevance: Relevance | None = None) -> dict[str, Any]:
    """A commit in about `capacity` bytes, under the same rules as in a scan."""
    view = excerpt(Payload.of(commit, PathRules()), capacity, relevance)
    return {"date": time.strftime("%Y-%m-%d", time.gmtime(commit.timestamp or 0)), **view.subject}


def sharing_names_with(text: str) -> Relevance:
    """Long names say more than short ones, which are mostly keywords and common words."""
    weights = Counter({name.lower(): min(len(name), 16) ** 2 for name in names(text)})
    return lambda other: sum(weights[name] for name in names(other.lower()))


def _lift(own: float, said: float) -> float:
    """What turns a score into its product with the model's chance."""
    return float(max(own, 1e-6) ** (_OWN_WEIGHT - 1) * (max(said, 0) + _LEAST_CHANCE))
