"""`find` and `origin` with and without a language model, from its recorded answers.

    python -m benchmarks.llm.trace origin MIRRORS PAIRS.csv [--folder FOLDER]
    python -m benchmarks.llm.trace find MIRRORS LABELS DATABASE... [--folder FOLDER]

The arguments are those of `benchmarks.origin` and `benchmarks.find`. With `--folder`, answers are
taken from there, and requests that have none are written there. `origin` needs two such rounds,
and takes every second fix. Its search patterns quote other projects' code, so they are not kept.
"""

import argparse
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from pathlib import Path

from benchmarks.llm.recording import Recording, kept
from commit_miner.history import Commit, read_commits
from commit_miner.judge.chat.client import probability
from commit_miner.trace.find.finder import Finder
from commit_miner.trace.find.rerank import LlmReranker
from commit_miner.trace.find.results import RERANKED
from commit_miner.trace.origin.adviser import LlmAdviser
from commit_miner.trace.origin.run import WORTH_ACTING_ON
from commit_miner.trace.origin.search import search
from commit_miner.trace.origin.suspects import Suspect, rank, rerank
from commit_miner.trace.second_reader import SecondReader
from training.trace.advisories import open_mirror, same_change, samples
from training.trace.pairs import labelled

_ID = 12
_ADVISORIES_A_REPOSITORY = 8


class Replay(SecondReader):
    """Sends nothing. A candidate that was not in the recorded request gets no chance."""

    def __init__(self, task: str, folder: Path | None) -> None:
        os.environ["OPENAI_BASE_URL"] = "http://localhost/v1"
        super().__init__("replay", None, None)
        self.key, self.folder = "", folder
        self.patterns, self.rankings = Recording("patterns", folder), Recording(task, folder)
        self.patterns.collect(lambda reply, _: reply["patterns"])
        self.rankings.collect(
            lambda reply, shas: {
                sha: probability(reply[f"commit_{number}"]) for number, sha in enumerate(shas, 1)
            }
        )
        self._shas: list[str] = []

    @property
    def is_answered(self) -> bool:
        return self.key not in self.patterns.wanted and self.key not in self.rankings.wanted

    def chances(self, instructions, lead, relevance, commits):
        self._shas = [commit.sha[:_ID] for commit in commits]
        if not self.is_answered:
            return None
        return super().chances(instructions, lead, relevance, commits)

    def ask(self, build, parse):
        prompt = build(self._client.settings.input_bytes)
        recording = self.patterns if "patterns" in prompt.fields else self.rankings
        if (answer := recording.answers.get(self.key)) is None:
            recording.wanted[self.key] = (self._client.request(prompt).body, self._shas)
            return None
        if recording is self.patterns:
            return parse({"patterns": answer})
        return parse({f"commit_{n}": answer.get(sha, 0) for n, sha in enumerate(self._shas, 1)})


def origin(replay: Replay, mirrors: Path, paths: list[Path]) -> None:
    """The ranking alone: a cause that the fix's message names is not taken on trust."""
    pairs = [(name, pair) for name, own in labelled(paths[0]).items() for pair in own][::2]
    cases = [(open_mirror(mirrors, name), pair) for name, pair in pairs]
    patterns = [replay.patterns.answers.get(pair.fix[:_ID]) for _, pair in cases]
    with ThreadPoolExecutor(3) as pool:
        searched = list(pool.map(partial(_ranked, replay.folder), cases, patterns))
        advised = []
        for (repository, pair), (fix, suspects) in zip(cases, searched, strict=True):
            replay.key, adviser = pair.fix[:_ID], LlmAdviser(replay, repository)
            adviser.suggest_patterns(fix)
            advised.append(rerank(fix, suspects, adviser))
        if replay.patterns.wanted or replay.rankings.wanted:
            return
        alone = pool.map(partial(_ranked, replay.folder), cases, repeat(None))
        _report("patterns and reranking", cases, advised)
        _report("patterns", cases, [suspects for _, suspects in searched])
        _report("no model", cases, [suspects for _, suspects in alone])


def _ranked(folder: Path | None, case, patterns: list[str] | None) -> tuple[Commit, list[Suspect]]:
    repository, pair = case
    (fix,) = read_commits(repository, [pair.fix], first_parent=True, context=0)

    def scores() -> dict[str, float | None]:
        return {one.commit.sha: one.score for one in rank(search(repository, fix, patterns or ()))}

    found = kept(folder, f"suspects-{pair.fix[:_ID]}-{len(patterns or ())}", scores)
    return fix, [Suspect(Commit(sha), score, "") for sha, score in found.items()]


def _report(name: str, cases, rankings: list[list[Suspect]]) -> None:
    figures = []
    for answers in (
        [own[:1] for own in rankings],
        [[one for one in own if one.score >= WORTH_ACTING_ON] for own in rankings],
        [own[:8] for own in rankings],
    ):
        pairs = zip(cases, answers, strict=True)
        right = sum(any(s.commit.sha in pair.causes for s in own) for (_, pair), own in pairs)
        figures.append((2 * right / (sum(map(len, answers)) + len(cases)), right / len(cases)))
    print(f"{len(cases)} fixes, {name}: F1 {figures[0][0]:.2f} for the first suspect,", end=" ")
    print(f"{figures[1][0]:.2f} for introduced_by; cause in the top eight: {figures[2][1]:.0%}")


def find(replay: Replay, mirrors: Path, paths: list[Path]) -> None:
    counts = {"without": Counter[str](), "with": Counter[str]()}
    for name, repository, cases in samples(mirrors, paths[0], paths[1:], "dev"):
        finder = Finder(repository, name)
        for case in cases[:_ADVISORIES_A_REPOSITORY]:
            replay.key, advisory = f"{name} {case.path.stem}", case.advisory()
            alone = finder.find(advisory, RERANKED, any_project=True)
            reranked = LlmReranker(replay).rerank(repository, advisory, alone)
            if not replay.is_answered:
                continue
            shas = [candidate.sha for candidate in alone.candidates]
            commits = read_commits(repository, shas, first_parent=True)
            same = same_change(repository, case.fixes, commits)
            for count, found in zip(counts.values(), (alone, reranked), strict=True):
                first = found.candidates[0].sha
                count.update(all=1, linked=first in case.fixes, same=first in same)
                count.update(listed=not same.isdisjoint(shas))
    for name, n in counts.items():
        if n["all"]:
            linked, same, listed = (n[key] / n["all"] for key in ("linked", "same", "listed"))
            print(f"{n['all']} advisories {name} it: the linked commit is first for {linked:.1%},")
            print(f"    the same change for {same:.1%}; that is among those read for {listed:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("find", "origin"))
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path)
    args = parser.parse_args()
    replay = Replay(args.task, args.folder)
    {"find": find, "origin": origin}[args.task](replay, args.mirrors, args.paths)
    replay.patterns.queue()
    replay.rankings.queue()
