"""Accuracy, calibration, speed and memory of the offline judge, on rows not used for fitting.

python -m benchmarks.offline_judge TASKS.jsonl [--rows N]
"""

import argparse
import resource
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from commit_miner.judge import Choice, ChoiceAnswer, NoulAnswer
from commit_miner.judge.calls.inputs import choice_with_none
from commit_miner.judge.calls.results import ActionThresholds, YesNoThresholds
from commit_miner.judge.offline import files
from commit_miner.judge.offline.answering import Answerer
from training.judge.rows import load_encoders, read_tasks

SHORT_TOKENS = 64


@dataclass
class Outcome:
    is_right: bool
    probability: float
    acts: bool
    """A check acts when its likelier side has the probability that a choice would need."""
    decides: bool
    """The same, but for a check: any verdict other than `uncertain`."""
    tokens: int
    seconds: float


def judge(answerer, row, add_none, clock):
    question = row.question
    if add_none and isinstance(question, Choice):
        question, _ = choice_with_none(question.instructions, question.options, add_none=True)
    start = clock()
    answers, usage, cautions = answerer.answer(row.state, {"q": question}, lambda: None)
    seconds, answer, caution = clock() - start, answers["q"], cautions.get("q")
    if isinstance(answer, NoulAnswer):
        said, probability = answer.noul >= 0.5, max(answer.noul, 1 - answer.noul)
        acts = ActionThresholds().action(2 * probability - 1, caution) == "act"
        decides = YesNoThresholds().verdict(answer.noul, caution) != "uncertain"
    else:
        likeliest, probability = max(answer.probabilities.items(), key=lambda item: item[1])
        said = answer.choice if isinstance(answer, ChoiceAnswer) else int(likeliest)
        acts = decides = ActionThresholds().action(answer.confidence, caution) == "act"
    return Outcome(said == row.answer, probability, acts, decides, usage.input_tokens, seconds)


def calibration_error(outcomes):
    bins = [min(int(outcome.probability * 10), 9) for outcome in outcomes]
    gaps = [outcome.is_right - outcome.probability for outcome in outcomes]
    return abs(np.bincount(bins, gaps)).sum() / len(outcomes)


def gated(outcomes, gate):
    passed = [outcome.is_right for outcome in outcomes if getattr(outcome, gate)]
    right = f"{statistics.mean(passed):6.1%}" if passed else "     -"
    return f"{len(passed) / len(outcomes):6.1%} {right}"


def report(name, outcomes):
    accuracy = statistics.mean(outcome.is_right for outcome in outcomes)
    milliseconds = statistics.median(outcome.seconds for outcome in outcomes) * 1000
    print(
        f"{name:16}{len(outcomes):5} {accuracy:8.3f} {calibration_error(outcomes):5.2f}"
        f"  {gated(outcomes, 'acts')}  {gated(outcomes, 'decides')} {milliseconds:5.0f}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, help="at most this many a task")
    parser.add_argument("--add-none", action="store_true", help="add a no-match option to choices")
    parser.add_argument("--cpu", action="store_true", help="CPU time in place of wall time")
    parser.add_argument("--cache", type=Path, help="reuse the entailer's outputs; voids the times")
    parser.add_argument("--fitted", action="store_true", help="use the rows that were fitted on")
    args = parser.parse_args()
    files.obtain(lambda held, total: None)
    answerer, everything = Answerer(load_encoders(args.cache)), []
    clock = time.process_time if args.cpu else time.perf_counter
    print("task             rows accuracy   ECE     act  right  decide  right    ms")
    for task, rows in read_tasks(args.file, held_out=not args.fitted).items():
        outcomes = [judge(answerer, row, args.add_none, clock) for row in rows[: args.rows]]
        report(task, outcomes)
        everything += outcomes
    report("all", everything)
    report("short input", [outcome for outcome in everything if outcome.tokens <= SHORT_TOKENS])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


if __name__ == "__main__":
    main()
