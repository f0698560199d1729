"""From features to probabilities. `training.judge.fit` writes the weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from commit_miner.judge.offline.cautions import Caution, is_about_feelings
from commit_miner.judge.offline.comparisons import Comparison
from commit_miner.judge.offline.encoders import Floats
from commit_miner.judge.offline.features import Options
from commit_miner.judge.offline.premise import Premise
from commit_miner.judge.offline.statements import main_question
from commit_miner.judge.questions import Noul

Weights = Mapping[str, Floats]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def load_weights() -> Weights:
    return {head: np.array(row) for head, row in json.loads(WEIGHTS_FILE.read_bytes()).items()}


def check_head(premise: Premise, question: Noul, caution: Caution | None) -> str:
    """The same support means more on some kinds of input than on others."""
    if caution in (Caution.PASSAGE, Caution.LONG):
        return f"check_{caution.name.lower()}"
    if caution:
        return "check_doubtful"
    if Comparison.find(main_question(question.instructions), premise.text):
        return "check_comparison"
    if is_about_feelings(question):
        return "check_feelings"
    return "check_record" if premise.is_record else "check_text"


def among(options: Options, weights: Weights) -> Floats:
    """Each option's probability, supposing that one fits."""
    sharpness = np.exp(options.kind @ weights["sharpness"])
    return softmax(sharpness * options.each @ weights["option"])


def no_match(options: Options, weights: Weights, *, is_expected: bool) -> float:
    """A caller who writes a no-match option expects such texts, so it starts out likelier."""
    return sigmoid(options.overall @ weights["no_match"] + np.log(3) * is_expected)


def sigmoid(score: Floats) -> float:
    return float(1 / (1 + np.exp(-score)))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
