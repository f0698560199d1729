"""The offline judge on unseen tasks: each is answered with weights fitted without its family.

python -m benchmarks.offline_judge TASKS.jsonl... [--cache FILE]

Times are CPU times, and mean nothing with a cache.
"""

import resource
import statistics
import sys
import time
from dataclasses import dataclass

import numpy as np

from commit_miner.judge import Choice, ChoiceAnswer, NoulAnswer
from commit_miner.judge.calls.inputs import choice_with_none
from commit_miner.judge.calls.results import ActionThresholds, YesNoThresholds
from commit_miner.judge.offline import files
from commit_miner.judge.offline.answering import Answerer
from training.judge.fit import arguments, fit, gather
from training.judge.rows import family_of, load_encoders, read_tasks


@dataclass
class Outcome:
    is_right: bool
    probability: float
    advice: str
    """The action or the verdict, at the default thresholds."""
    seconds: float


def judge(answerer, row):
    """A choice gains a no-match option, as it does in the tools by default."""
    question = row.question
    if isinstance(question, Choice):
        question, _ = choice_with_none(question.instructions, question.options, add_none=True)
    start = time.process_time()
    answers, _, cautions = answerer.answer(row.state, {"q": question}, lambda: None)
    seconds, answer, caution = time.process_time() - start, answers["q"], cautions.get("q")
    if isinstance(answer, NoulAnswer):
        said, probability = answer.noul >= 0.5, max(answer.noul, 1 - answer.noul)
        advice = YesNoThresholds().verdict(answer.noul, caution)
    else:
        likeliest, probability = max(answer.probabilities.items(), key=lambda item: item[1])
        said = answer.choice if isinstance(answer, ChoiceAnswer) else int(likeliest)
        advice = ActionThresholds().action(answer.confidence, caution)
    return Outcome(said == row.answer, probability, advice, seconds)


def calibration_error(outcomes):
    bins = [min(int(outcome.probability * 10), 9) for outcome in outcomes]
    gaps = [outcome.is_right - outcome.probability for outcome in outcomes]
    return abs(np.bincount(bins, gaps)).sum() / len(outcomes)


def report(name, outcomes):
    def right_of(*advice):
        given = [outcome.is_right for outcome in outcomes if outcome.advice in advice]
        return f"{sum(given):5}/{len(given):<5}"

    accuracy = statistics.mean(outcome.is_right for outcome in outcomes)
    decisive = statistics.mean(outcome.advice in ("act", "yes", "no") for outcome in outcomes)
    milliseconds = statistics.median(outcome.seconds for outcome in outcomes) * 1000
    print(
        f"{name:20}{len(outcomes):5} {accuracy:8.3f} {calibration_error(outcomes):5.2f}"
        f" {decisive:8.1%} {right_of('act')}{right_of('yes')}{right_of('no')} {milliseconds:5.0f}",
        flush=True,
    )


def main():
    args = arguments(__doc__).parse_args()
    files.obtain(lambda held, total: None)
    tasks, encoders = read_tasks(args.files, args.rows), load_encoders(args.cache)
    heads, everything = gather(tasks, encoders), []
    weights = {family: fit(heads, without=family) for family in set(map(family_of, tasks))}
    print("task                 rows accuracy   ECE decisive right/act  right/yes  right/no     ms")
    for task, rows in tasks.items():
        answerer = Answerer(encoders, weights[family_of(task)])
        report(task, outcomes := [judge(answerer, row) for row in rows])
        everything += outcomes
    report("all", everything)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


if __name__ == "__main__":
    main()
