"""From a state and its questions to answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from commit_miner.judge import (
    Answer,
    Bill,
    Choice,
    ChoiceAnswer,
    Noul,
    NoulAnswer,
    Question,
    Score,
    ScoreAnswer,
    Text,
)
from commit_miner.judge.offline import calibration, features
from commit_miner.judge.offline.calibration import Weights, sigmoid, softmax
from commit_miner.judge.offline.cautions import Caution, caution_for
from commit_miner.judge.offline.encoders import Embedder, Entailer
from commit_miner.judge.offline.premise import Encoders, Premise
from commit_miner.judge.offline.statements import NO_MATCH

_DIGITS = 4
_MOST_WHEN_CAUTIOUS = 0.89
"""Just short of the probability whose confidence is the default for `act`."""


class Answerer:
    def __init__(self, encoders: Encoders | None = None, weights: Weights | None = None) -> None:
        self._encoders = encoders or Encoders(Embedder(), Entailer())
        self._weights = weights or calibration.load_weights()

    def answer(
        self, state: Text, questions: Mapping[str, Question], checkpoint: Callable[[], None]
    ) -> tuple[dict[str, Answer], Bill, dict[str, str]]:
        """The answers, the state's size, and the cautions."""
        premise = Premise.of(self._encoders, state, checkpoint)
        answers, cautions = dict[str, Answer](), {}
        for id_, question in questions.items():
            caution = caution_for(premise, question)
            match question:
                case Choice() if sides := _yes_and_no(question):
                    answers[id_], caution = self._choose_side(premise, question, *sides)
                case Noul():
                    answers[id_], caution = self._check(premise, question, caution)
                case Choice():
                    answers[id_], caution = self._choose(premise, question, caution)
                case Score():
                    answers[id_] = self._score(premise, question, caution)
            if caution:
                cautions[id_] = caution.value
        return answers, Bill(premise.tokens), cautions

    def _check(
        self, premise: Premise, question: Noul, caution: Caution | None
    ) -> tuple[NoulAnswer, Caution | None]:
        head = calibration.check_head(premise, question, caution)
        evidence = features.of_check(premise, question)
        yes = sigmoid(evidence.row @ self._weights[head])
        caution = caution or calibration.doubt(evidence, head, yes)
        if caution:
            yes = min(max(yes, 1 - _MOST_WHEN_CAUTIOUS), _MOST_WHEN_CAUTIOUS)
        return NoulAnswer(round(yes, _DIGITS)), caution

    def _choose(
        self, premise: Premise, question: Choice, caution: Caution | None
    ) -> tuple[ChoiceAnswer, Caution | None]:
        options = features.of_choice(premise, question)
        spread, none = dict.fromkeys(question.options, 0.0), 0.0
        if options.no_match:
            is_expected = question.options[options.no_match] != NO_MATCH
            none = calibration.no_match(options, self._weights, is_expected=is_expected)
            spread[options.no_match] = none
        shares = (1 - none) * calibration.among(options, self._weights)
        spread.update(zip(options.names, shares.tolist(), strict=True))
        caution = caution or (Caution.NO_MATCH if none >= shares.max() else None)
        return _chosen(spread, caution), caution

    def _choose_side(
        self, premise: Premise, question: Choice, yes: str, no: str
    ) -> tuple[ChoiceAnswer, Caution | None]:
        """No text is about "yes", so such a choice is put as a check."""
        noul = Noul(question.instructions, question.options[yes], question.options[no])
        answer, caution = self._check(premise, noul, caution_for(premise, noul))
        p = answer.noul
        return _chosen(dict.fromkeys(question.options, 0.0) | {yes: p, no: 1 - p}, caution), caution

    def _score(self, premise: Premise, question: Score, caution: Caution | None) -> ScoreAnswer:
        spread = softmax(features.of_score(premise, question) @ self._weights["level"])
        answer = ScoreAnswer.of(spread.round(_DIGITS).tolist(), question.levels)
        confidence = _confidence(spread.max(), caution)
        return replace(answer, score=round(answer.score, _DIGITS), confidence=confidence)


def _yes_and_no(question: Choice) -> tuple[str, str] | None:
    names = {name.lower(): name for name, said in question.options.items() if said != NO_MATCH}
    for yes, no in (("yes", "no"), ("true", "false")):
        if names.keys() == {yes, no}:
            return names[yes], names[no]
    return None


def _chosen(spread: Mapping[str, float], caution: Caution | None) -> ChoiceAnswer:
    choice = max(spread, key=spread.__getitem__)
    rounded = {name: round(p, _DIGITS) for name, p in spread.items()}
    return ChoiceAnswer(choice, _confidence(spread[choice], caution), rounded)


def _confidence(likeliest: float, caution: Caution | None) -> float:
    """Stricter than Jev's formula: 0.8 takes a probability of 0.9, however many the options."""
    probability = min(float(likeliest), _MOST_WHEN_CAUTIOUS if caution else 1)
    return round(max(0.0, 2 * probability - 1), _DIGITS)
