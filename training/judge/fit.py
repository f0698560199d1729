"""Fit the offline judge's weights.

python -m training.judge.fit TASKS.jsonl... [--cache FILE]
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from commit_miner.judge import Choice, Noul
from commit_miner.judge.offline import calibration, features
from commit_miner.judge.offline.cautions import caution_for
from commit_miner.judge.offline.premise import Premise
from training.judge.rows import Row, family_of, load_encoders, read_tasks

NO_MATCH_SHARE = 0.1
"""How often no option is supposed to fit, before the text is read."""
STRAYS_A_TASK = 12
FEW_OPTIONS = 20
"""Among more, a near twin would stand in for a removed option, and most requests find a match."""
NOT_REQUESTS = ("emotion", "sentiment", "ag-news", "commit-type")
MODESTY = 0.92
"""The fit suits the average task, and `act` must also hold where options overlap."""
RIDGE = 0.002
CHECK_HEADS = ("comparison", "doubtful", "feelings", "long", "machine", "passage", "record", "text")
CHECK_RIDGE = 0.05
"""Draws each kind of check towards the fit on them all, since a kind has few tasks to go by."""


class Example(NamedTuple):
    task: str
    families: set[str]
    """Those that its text and its question come from."""
    features: Any
    answer: Any


def strays(tasks: dict[str, list[Row]]):
    """Rows that no option fits: the right one is taken away, or the text is another task's."""
    chance = random.Random(0)
    choices = [rows for rows in tasks.values() if isinstance(rows[0].question, Choice)]
    for rows in choices:
        for row in rows[:STRAYS_A_TASK]:
            others = {k: v for k, v in row.question.options.items() if k != row.answer}
            if 2 <= len(others) < FEW_OPTIONS:
                question = replace(row.question, options=others)
                yield Row("removed", row.state, question, "none"), [row.task]
            foreign = chance.choice(chance.choice([c for c in choices if c is not rows]))
            if len(others) < FEW_OPTIONS or foreign.task in NOT_REQUESTS:
                yield Row("foreign", foreign.state, row.question, "none"), [row.task, foreign.task]


def gather(tasks, encoders):
    """The examples of each head."""
    heads = defaultdict(list)
    own = [(row, [task]) for task, rows in tasks.items() for row in rows]
    for row, sources in [*own, *strays(tasks)]:
        for head, found, answer in read(row, Premise.of(encoders, row.state, lambda: None)):
            heads[head].append(Example(row.task, set(map(family_of, sources)), found, answer))
    return heads


def read(row, premise):
    caution = caution_for(premise, row.question)
    if isinstance(row.question, Noul):
        head = calibration.check_head(premise, row.question, caution)
        yield head, features.of_check(premise, row.question).row, row.answer
    elif not isinstance(row.question, Choice):
        yield "level", features.of_score(premise, row.question), row.answer
    elif not caution:  # Never acted on otherwise, so it must not flatten the rest.
        options = features.of_choice(premise, row.question)
        yield "no_match", options.overall, row.answer not in options.names
        if row.answer in options.names:
            yield "option", options, options.names.index(row.answer)


def fit(heads, without=None):
    """Every weight, from the examples that owe nothing to the family `without`."""
    kept = defaultdict(list)
    for head, examples in heads.items():
        kept[head] = [example for example in examples if without not in example.families]
    checks = [f"check_{kind}" for kind in CHECK_HEADS]
    pooled = fit_binary([example for head in checks for example in kept[head]])
    return {
        **fit_options(kept["option"]),
        "no_match": fit_binary(kept["no_match"], share_true=NO_MATCH_SHARE),
        "level": fit_levels(kept["level"]),
        **{head: fit_binary(kept[head], prior=pooled) if kept[head] else pooled for head in checks},
    }


def by_task(examples):
    """Row weights that keep a large task from drowning a small one."""
    sizes = Counter(example.task for example in examples)
    weights = np.array([sizes[example.task] ** -0.5 for example in examples])
    return weights / weights.sum()


def best(likelihoods, start, weights, ridge=RIDGE):
    def loss(w):
        penalty = ridge * (w - start) @ (w - start)
        return -weights @ np.log(np.maximum(likelihoods(w), 1e-12)) + penalty

    return minimize(loss, start, method="L-BFGS-B").x


def fit_binary(examples, share_true=None, prior=None):
    x, y = np.array([e.features for e in examples]), np.array([e.answer for e in examples])
    weights, sign = by_task(examples), np.where(y, 1, -1)
    if share_true:
        weights *= np.where(y, share_true / weights[y].sum(), (1 - share_true) / weights[~y].sum())
    start, ridge = (np.zeros(x.shape[1]), RIDGE) if prior is None else (prior, CHECK_RIDGE)
    return best(lambda w: expit(sign * (x @ w)), start, weights, ridge)


def chances_of_answers(examples, sizes):
    """A function from the scores of all examples' outcomes, end to end, to each answer's chance."""
    starts = np.cumsum([0, *sizes[:-1]])
    answers = starts + [example.answer for example in examples]

    def chances(scores):
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        return odds[answers] / np.add.reduceat(odds, starts)

    return chances


def fit_options(examples):
    """The weights of `calibration.among`."""
    sizes = [len(example.features.names) for example in examples]
    each = np.concatenate([example.features.each for example in examples])
    kind = np.array([example.features.kind for example in examples]) / 10
    chances, split = chances_of_answers(examples, sizes), each.shape[1]
    fitted = best(
        lambda w: chances(np.exp(kind @ w[split:]).repeat(sizes) * (each @ w[:split])),
        np.zeros(split + kind.shape[1]),
        by_task(examples),
    )
    return {"option": MODESTY * fitted[:split], "sharpness": fitted[split:] / 10}


def fit_levels(examples):
    levels = np.concatenate([example.features for example in examples])
    chances = chances_of_answers(examples, [len(example.features) for example in examples])
    return best(lambda w: chances(levels @ w), np.zeros(levels.shape[1]), by_task(examples))


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=100, help="at most this many a task")
    parser.add_argument("--cache", type=Path, help="keep the encoders' outputs in this file")
    return parser


def main():
    args = arguments(__doc__).parse_args()
    weights = fit(gather(read_tasks(args.files, args.rows), load_encoders(args.cache)))
    lines = (f"  {json.dumps(head)}: {w.round(4).tolist()}" for head, w in weights.items())
    calibration.WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
