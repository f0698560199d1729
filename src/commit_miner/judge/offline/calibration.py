"""From features to probabilities. `training.judge.fit` writes the weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from commit_miner.judge.offline.cautions import Caution, is_about_feelings, is_machine_output
from commit_miner.judge.offline.comparisons import Comparison
from commit_miner.judge.offline.encoders import Floats
from commit_miner.judge.offline.features import Evidence, OptionFeatures
from commit_miner.judge.offline.premise import Premise
from commit_miner.judge.offline.statements import main_question
from commit_miner.judge.questions import Noul

Weights = Mapping[str, Floats]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_SURE = 0.75
# The entailer's log-odds that count as evidence for and against. It denies more readily than it
# affirms. A comparison was already worked out in code, and machine output is often misread.
_USUAL_BARS = (-1, 0)
_BARS = {"check_comparison": (-2, -2), "check_machine": (-1, 2)}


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
    if premise.is_record:
        return "check_record"
    return "check_machine" if is_machine_output(premise.text) else "check_text"


def doubt(evidence: Evidence, head: str, yes: float) -> Caution | None:
    """Why a check is not settled. A `no` takes evidence against, not a lack of evidence for."""
    support, denial = _BARS.get(head, _USUAL_BARS)
    if evidence.support < support if yes >= 0.5 else evidence.denial < denial:
        return Caution.UNSAID
    return Caution.WEAK if max(yes, 1 - yes) < _SURE else None


def among(options: OptionFeatures, weights: Weights) -> Floats:
    """Each option's probability, supposing that one fits."""
    sharpness = np.exp(options.kind @ weights["sharpness"])
    return softmax(sharpness * options.each @ weights["option"])


def no_match(options: OptionFeatures, weights: Weights, *, is_expected: bool) -> float:
    """A caller who writes a no-match option expects such texts, so it starts out likelier."""
    return sigmoid(options.overall @ weights["no_match"] + np.log(3) * is_expected)


def sigmoid(score: Floats) -> float:
    return float(1 / (1 + np.exp(-score)))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
