"""Fit the offline judge's weights on the first half of each task.

python -m training.judge.fit TASKS.jsonl... [--cache FILE]
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from commit_miner.judge import Choice, Noul
from commit_miner.judge.offline import calibration, features
from commit_miner.judge.offline.cautions import caution_for
from commit_miner.judge.offline.premise import Premise
from training.judge.rows import Row, load_encoders, read_tasks

NO_MATCH_SHARE = 0.1
"""How often no option is supposed to fit, before the text is read."""
STRAYS_A_TASK = 12
FEW_OPTIONS = 20
"""Among more, a near twin would stand in for a removed option, and most requests find a match."""
NOT_REQUESTS = ("emotion", "sentiment", "ag-news", "commit-type")
MODESTY = 0.92
"""The fit suits the average task, and `act` must also hold where options overlap."""
RIDGE = 0.002


def strays(tasks: dict[str, list[Row]]) -> list[Row]:
    """Rows that no option fits: the right one is taken away, or the text is another task's."""
    chance = random.Random(0)
    choices = [rows for rows in tasks.values() if isinstance(rows[0].question, Choice)]
    made = []
    for rows in choices:
        for row in rows[:STRAYS_A_TASK]:
            others = {k: v for k, v in row.question.options.items() if k != row.answer}
            if len(others) < FEW_OPTIONS:
                made.append(
                    Row("removed", row.state, replace(row.question, options=others), "none")
                )
            foreign = chance.choice(chance.choice([c for c in choices if c is not rows]))
            if len(others) < FEW_OPTIONS or foreign.task in NOT_REQUESTS:
                made.append(Row("foreign", foreign.state, row.question, "none"))
    return made


def gather(rows, encoders):
    """For each head: the task, features and answer of its rows."""
    heads = defaultdict(list)
    for row in rows:
        premise = Premise.of(encoders, row.state, lambda: None)
        caution = caution_for(premise, row.question)
        if isinstance(row.question, Noul):
            head = calibration.check_head(premise, row.question, caution)
            heads[head].append((row.task, features.of_check(premise, row.question), row.answer))
        elif isinstance(row.question, Choice):
            if caution:  # Never acted on, so it must not flatten the rest.
                continue
            options = features.of_choice(premise, row.question)
            fits = row.answer in options.names
            heads["no_match"].append((row.task, options.overall, not fits))
            if fits:
                heads["option"].append((row.task, options, options.names.index(row.answer)))
        else:
            heads["level"].append((row.task, features.of_score(premise, row.question), row.answer))
    return heads


def by_task(examples):
    """Row weights that keep a large task from drowning a small one."""
    sizes = Counter(task for task, *_ in examples)
    weights = np.array([sizes[task] ** -0.5 for task, *_ in examples])
    return weights / weights.sum()


def best(likelihoods, size, weights):
    def loss(w):
        return -weights @ np.log(np.maximum(likelihoods(w), 1e-12)) + RIDGE * w @ w

    return minimize(loss, np.zeros(size), method="L-BFGS-B").x


def fit_binary(examples, share_true=None):
    _, x, y = map(np.array, zip(*examples, strict=True))
    weights, sign = by_task(examples), np.where(y, 1, -1)
    if share_true:
        weights *= np.where(y, share_true / weights[y].sum(), (1 - share_true) / weights[~y].sum())
    return best(lambda w: 1 / (1 + np.exp(-sign * (x @ w))), x.shape[1], weights)


def fit_options(examples):
    each, kind = examples[0][1].each.shape[1], len(examples[0][1].kind)

    def named(w):
        return {"option": w[:each], "sharpness": w[each:] / 10}

    def likelihoods(w):
        return [calibration.among(options, named(w))[answer] for _, options, answer in examples]

    fitted = named(best(likelihoods, each + kind, by_task(examples)))
    return fitted | {"option": MODESTY * fitted["option"]}


def fit_levels(examples):
    def likelihoods(w):
        return [calibration.softmax(levels @ w)[answer] for _, levels, answer in examples]

    return best(likelihoods, examples[0][1].shape[1], by_task(examples))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the entailer's outputs in this file")
    args = parser.parse_args()
    tasks = {k: v for file in args.files for k, v in read_tasks(file, held_out=False).items()}
    rows = [row for task in tasks.values() for row in task]
    heads = gather(rows + strays(tasks), load_encoders(args.cache))
    weights = fit_options(heads.pop("option")) | {
        "no_match": fit_binary(heads.pop("no_match"), NO_MATCH_SHARE),
        "level": fit_levels(heads.pop("level")),
    }
    weights |= {head: fit_binary(examples) for head, examples in sorted(heads.items())}
    lines = (f"  {json.dumps(head)}: {w.round(4).tolist()}" for head, w in weights.items())
    calibration.WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
