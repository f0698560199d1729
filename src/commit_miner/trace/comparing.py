"""Having a language model choose among commits: first by their subjects, then by their diffs."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from commit_miner.engines.hosted.excerpts import Relevance, excerpt
from commit_miner.engines.hosted.payload import Payload
from commit_miner.history import Commit, PathRules, Repository, read_commits, read_headers
from commit_miner.judge.chat.client import probability
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.redact import mask
from commit_miner.trace.second_reader import SecondReader
from commit_miner.trace.words import names

READ, SKIMMED = 8, 100
"""How many commits' diffs, and how many subjects, a model is shown."""
_ALWAYS_READ = 3
_WORTH_SKIMMING = 0.02
_LONGEST_SUBJECT = 110
_OWN_WEIGHT = 0.5
"""The power of a contender's own score beside the model's, since both see the same diff."""
_LEAST_CHANCE = 0.01
_DOUBT = 0.1
"""Added to the chance of none, since a model is too sure of the best commit that it sees."""

_SKIMMING = """\
For now you see only their subjects. Reply with one JSON object: `reasoning`, in one or two \
sentences, and then as `picks` the numbers of up to six commits whose diffs you want to read, \
likeliest first."""
_READING = """\
Reply with one JSON object: `reasoning`, in a few sentences, and then under each commit's name the \
chance, from 0 to 1, that it is the one. The chances add up to at most 1: what is left is the \
chance that it is none of them."""


class Contender(NamedTuple):
    sha: str
    score: float
    """The chance that it is the one. What all contenders leave of 1 is the chance of none."""
    clue: str
    """What history says of it, which its diff does not."""


class Weighing(NamedTuple):
    score: float
    chance: float | None
    """As the second reader put it; None if it did not read the commit."""


@dataclass(frozen=True)
class Comparison:
    reader: SecondReader
    repository: Repository
    instructions: str
    lead: Callable[[int], Mapping[str, Any]]
    """What comes before the commits, in about so many bytes."""
    relevance: Relevance
    narrow: Callable[[Commit], Commit] = lambda commit: commit

    def weigh(self, contenders: Sequence[Contender]) -> list[Weighing]:
        """Each one's new score, or its old one if there is no answer. Give the likeliest first."""
        said = self.read(self._shortlist(contenders)) if contenders else None
        if said is None:
            return [Weighing(one.score, None) for one in contenders]
        odds = [_odds(one.score, said.get(one.sha, 0)) for one in contenders]
        none = _odds(1 - sum(one.score for one in contenders), 1 - sum(said.values()) + _DOUBT)
        total = sum(odds) + none
        pairs = zip(odds, contenders, strict=True)
        return [Weighing(own / total, said.get(one.sha)) for own, one in pairs]

    def skim(self, contenders: Sequence[Contender]) -> list[str]:
        """The shas of those that the model wants to read. The least likely may not fit."""
        shas = [one.sha for one in contenders]
        dated = _oldest_first(list(read_headers(self.repository, shas)))
        lines = {
            commit.sha: f"{number} {_date(commit)} {mask(commit.subject)[:_LONGEST_SUBJECT]}"
            for number, commit in enumerate(dated, 1)
        }
        ends = dict(zip(shas, accumulate(len(lines[sha].encode()) for sha in shas), strict=True))
        fields: dict[str, dict[str, Any]] = {
            "reasoning": {"type": "string"},
            "picks": {"type": "array", "items": {"type": "integer"}},
        }

        def build(capacity: int) -> Prompt:
            listed = "\n".join(line for sha, line in lines.items() if ends[sha] <= capacity)
            data = {**self.lead(capacity // 2), "commits": listed}
            return Prompt(f"{self.instructions}\n\n{_SKIMMING}", data, fields)

        reply = self.reader.ask(build, _picks)
        return [dated[n - 1].sha for n in (reply["picks"] if reply else ()) if 0 < n <= len(dated)]

    def read(self, contenders: Sequence[Contender]) -> dict[str, float] | None:
        """The model's chances, by sha. They add up to at most 1."""
        clues = {one.sha: one.clue for one in contenders}
        commits = map(self.narrow, read_commits(self.repository, list(clues), first_parent=True))
        keys = {f"commit_{n}": commit for n, commit in enumerate(_oldest_first(list(commits)), 1)}
        fields = {"reasoning": {"type": "string"}} | {key: {"type": "number"} for key in keys}

        def build(capacity: int) -> Prompt:
            room = capacity * 3 // 2 // max(len(keys), 3)
            shown = {
                key: {"history": clues[commit.sha], **show(commit, room, self.relevance)}
                for key, commit in keys.items()
            }
            data = {**self.lead(capacity // 2), **shown}
            return Prompt(f"{self.instructions}\n\n{_READING}", data, fields)

        reply = self.reader.ask(build, lambda said: {k: probability(said.get(k)) for k in keys})
        if reply is None:
            return None
        total = max(1, sum(reply.values()))
        return {commit.sha: reply[key] / total for key, commit in keys.items()}

    def _shortlist(self, contenders: Sequence[Contender]) -> list[Contender]:
        by_sha = {one.sha: one for one in contenders}
        is_open = sum(one.score for one in contenders[READ:]) >= _WORTH_SKIMMING
        picks = self.skim(contenders[:SKIMMED]) if is_open else []
        chosen = dict.fromkeys([*list(by_sha)[:_ALWAYS_READ], *picks, *by_sha])
        return [by_sha[sha] for sha in chosen][:READ]


def show(commit: Commit, capacity: int, relevance: Relevance | None = None) -> dict[str, Any]:
    """A commit in about `capacity` bytes, under the same rules as in a scan."""
    view = excerpt(Payload.of(commit, PathRules()), capacity, relevance)
    return {"date": _date(commit), **view.subject}


def sharing_names_with(text: str) -> Relevance:
    """Long names say more than short ones, which are mostly keywords and common words."""
    weights = Counter({name.lower(): min(len(name), 16) ** 2 for name in names(text)})
    return lambda other: sum(weights[name] for name in names(other.lower()))


def _oldest_first(commits: Sequence[Commit]) -> list[Commit]:
    """So that their order does not give our own ranking away."""
    return sorted(commits, key=lambda commit: (commit.timestamp or 0, commit.sha))


def _date(commit: Commit) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(commit.timestamp or 0))


def _picks(reply: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given := reply.get("picks"), list):
        raise ValueError("it gives no list of picks")
    return {"picks": [number for number in given if isinstance(number, int)][:READ]}


def _odds(own: float, said: float) -> float:
    """Where the model gives no chance, our own order stands."""
    own, said = max(own, 0), max(said, 0)
    return float((own + _LEAST_CHANCE) ** _OWN_WEIGHT * said + own * _LEAST_CHANCE)
