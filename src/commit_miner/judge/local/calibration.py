"""From features to probabilities. `training.judge.fit` writes the weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from commit_miner.judge.local.cautions import Caution
from commit_miner.judge.local.encoders import Floats
from commit_miner.judge.local.features import Options

Weights = Mapping[str, Floats]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def load_weights() -> Weights:
    return {head: np.array(row) for head, row in json.loads(WEIGHTS_FILE.read_text()).items()}


def check_head(caution: Caution | None, *, is_record: bool) -> str:
    """The same support means more on some kinds of input than on others."""
    if caution in (Caution.PASSAGE, Caution.LONG):
        return f"check_{caution.name.lower()}"
    return "check_doubtful" if caution else "check_record" if is_record else "check_text"


def among(options: Options, weights: Weights) -> Floats:
    """Supposing that one fits. The less any is borne out, the flatter the spread."""
    sharpness = np.exp(options.overall[1:] @ weights["sharpness"])
    return softmax(sharpness * options.each @ weights["option"])


def sigmoid(score: Floats) -> float:
    return float(1 / (1 + np.exp(-score)))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
