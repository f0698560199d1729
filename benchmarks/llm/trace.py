"""`find` and `origin` with and without a language model, from its recorded answers.

    python -m benchmarks.llm.trace origin MIRRORS PAIRS.csv [--folder FOLDER] [--half 1|2]
    python -m benchmarks.llm.trace find MIRRORS LABELS DATABASE... [--folder FOLDER] [--half 1|2]

The arguments are those of `benchmarks.origin` and `benchmarks.find`. With `--folder`, answers are
taken from there, and requests that have none are written there: `find` needs two such rounds, and
`origin` three. An answer counts only for the very request that it was given to.
"""

import argparse
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.llm.recording import Recording
from commit_miner.history import read_commits
from commit_miner.trace.find.finder import Finder
from commit_miner.trace.find.rerank import LlmReranker
from commit_miner.trace.origin.adviser import Adviser
from commit_miner.trace.origin.run import WORTH_ACTING_ON
from commit_miner.trace.origin.search import search
from commit_miner.trace.origin.suspects import rank
from commit_miner.trace.second_reader import SecondReader
from tests.simulator.chat import text_of
from training.trace.advisories import open_mirror, same_change, samples
from training.trace.pairs import labelled

_ADVISORIES_A_HALF = 8
_SURE = 0.9


class Unanswered(Exception):
    """The case waits for another round."""


class Replay(SecondReader):
    """Sends nothing."""

    def __init__(self, task: str, folder: Path | None) -> None:
        os.environ["OPENAI_BASE_URL"] = "http://localhost/v1"
        super().__init__("replay", None, None)
        self.recording = Recording(task, folder)
        self.recording.collect(_condensed)

    def ask(self, build, parse):
        body = self._client.request(build(self._client.settings.input_bytes)).body
        key = hashlib.sha256(json.dumps(body["messages"]).encode()).hexdigest()[:12]
        if (answer := self.recording.answers.get(key)) is None:
            self.recording.wanted[key] = (body, text_of(body))
            raise Unanswered
        return parse(_restored(answer, text_of(body)))


def _condensed(reply: dict, request: str) -> dict:
    """A pattern quotes another project's code, so only its place in the request is kept.

    One that is not there is a guess, and is dropped unless it is a bare name.
    """
    reply.pop("reasoning", None)
    if "patterns" in reply:
        starts = ((request.find(text), text) for text in reply["patterns"])
        reply["patterns"] = [
            text if at < 0 else [at, at + len(text)]
            for at, text in starts
            if at >= 0 or text.isidentifier()
        ]
    return reply


def _restored(answer: dict, request: str) -> dict:
    kept = answer.get("patterns", ())
    return answer | {"patterns": [x if isinstance(x, str) else request[slice(*x)] for x in kept]}


def origin(replay: Replay, mirrors: Path, paths: list[Path], half: int | None) -> None:
    """The ranking alone: a cause that the fix's message names is not taken on trust."""
    pairs = [(name, pair) for name, own in labelled(paths[0]).items() for pair in own]
    counts = {"without": Counter[str](), "with": Counter[str]()}
    for name, pair in pairs[half - 1 :: 2] if half else pairs:
        repository = open_mirror(mirrors, name)
        (fix,) = read_commits(repository, [pair.fix], first_parent=True, context=0)
        with suppress(Unanswered):
            adviser = Adviser(replay, repository, pair.fix)
            found = search(repository, fix, adviser.hints.patterns)
            advised = adviser.rerank(found, rank(found))
            rankings = rank(search(repository, fix)), advised
            for count, ranked in zip(counts.values(), rankings, strict=True):
                likely = {one.commit.sha for one in ranked if one.score >= WORTH_ACTING_ON}
                first = {one.commit.sha for one in ranked[:1]}
                count.update(all=1, first=bool(first & pair.causes))
                count.update(named=len(likely), right=bool(likely & pair.causes))
                if ranked and ranked[0].score >= _SURE:
                    count.update(sure=1, sure_and_right=bool(first & pair.causes))
    for name, n in _counted(counts):
        first, acted_on = n["first"] / n["all"], 2 * n["right"] / (n["named"] + n["all"])
        print(f"{n['all']} fixes {name} it: F1 {first:.3f} for the first suspect,", end=" ")
        print(f"{acted_on:.3f} for introduced_by")
        print(f"    right for {n['sure_and_right']} of the {n['sure']} scored {_SURE} or more")


def find(replay: Replay, mirrors: Path, paths: list[Path], half: int | None) -> None:
    counts = {"without": Counter[str](), "with": Counter[str]()}
    start, end = (_ADVISORIES_A_HALF * n for n in ((half - 1, half) if half else (0, 2)))
    for name, repository, cases in samples(mirrors, paths[0], paths[1:], "dev"):
        finder, reranker = Finder(repository, name), LlmReranker(replay)
        for case in cases[start:end]:
            alone = finder.find(case.advisory(), reranker.depth, any_project=True)
            with suppress(Unanswered):
                firsts = [
                    one.candidates[0].sha for one in (alone, reranker.rerank(repository, alone))
                ]
                commits = read_commits(repository, firsts, first_parent=True)
                same = same_change(repository, case.fixes, commits)
                for count, first in zip(counts.values(), firsts, strict=True):
                    count.update(all=1, linked=first in case.fixes, same=first in same)
    for name, n in _counted(counts):
        linked, same = (n[key] / n["all"] for key in ("linked", "same"))
        print(
            f"{n['all']} advisories {name} it: the linked commit is first for {linked:.1%},",
            end=" ",
        )
        print(f"the same change for {same:.1%}")


def _counted(counts: dict[str, Counter]) -> Iterator[tuple[str, Counter]]:
    return ((name, count) for name, count in counts.items() if count)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("find", "origin"))
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--half", type=int, choices=(1, 2), help="choices were made on the first")
    args = parser.parse_args()
    replay = Replay(args.task, args.folder)
    {"find": find, "origin": origin}[args.task](replay, args.mirrors, args.paths, args.half)
    replay.recording.queue()
