"""What the models find for each kind of question, as numbers for `calibration` to weigh."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from commit_miner.judge.offline import statements as say
from commit_miner.judge.offline.cautions import is_about_feelings
from commit_miner.judge.offline.comparisons import Comparison
from commit_miner.judge.offline.encoders import Floats
from commit_miner.judge.offline.premise import Premise
from commit_miner.judge.questions import Choice, Noul, Score

_SHORTLIST = 6
_SHORTLIST_GAP = 0.2
_FINALISTS = 2
_NO_MATCH = re.compile(
    r"(none|others?|unknown|no match|out of scope|(some|any)thing else|none of these \d+)"
    r"|(none of|nothing|no other|(some|any|every)thing else).*"
)
_DEGREE = re.compile(r"\d+|none|not at all|(very )?(low|high)|medium|moderate|somewhat|very")


@dataclass(frozen=True)
class OptionFeatures:
    names: list[str]
    """All but those that mean "none of these"."""
    each: Floats
    """A row for each name."""
    kind: Floats
    """What sort of question it is."""
    overall: Floats
    """How well anything fits at all."""
    no_match: str | None


class Evidence(NamedTuple):
    """Log-odds that the text bears out a check's claim and its denial. Neither need hold."""

    support: float
    denial: float
    closeness: float = 0.0

    @property
    def row(self) -> Floats:
        return np.array([1, self.support, self.denial, 10 * self.closeness])


def of_choice(premise: Premise, question: Choice) -> OptionFeatures:
    """The embedder shortlists, and the entailer tests the shortlist."""
    labels = {name: say.name_in_words(name) for name in question.options}
    meanings = {name: say.words_of(d) or labels[name] for name, d in question.options.items()}
    nones = [name for name in labels if _NO_MATCH.fullmatch(meanings[name].lower())]
    names = [name for name in labels if name not in nones] or nones
    texts = [": ".join(dict.fromkeys([labels[name], meanings[name]])) for name in names]
    closeness, vectors = premise.closeness(texts), premise.embedded(texts)
    # An option that is like many others is close to any text on their shared subject.
    crowding = vectors @ vectors.mean(0)

    order = np.argsort(-closeness)[:_SHORTLIST]
    is_near = closeness[order] >= closeness.max() - _SHORTLIST_GAP
    shortlist = order[: max(_FINALISTS, int(is_near.sum()))]
    found = premise.support([say.about(meanings[names[i]]) for i in shortlist])
    support = np.full(len(names), found.min())
    support[shortlist] = found

    # So far the question played no part. It may tell apart options that the text both mentions.
    finalists = shortlist[np.argsort(-(found + 40 * closeness[shortlist]))[:_FINALISTS]]
    asked = say.main_question(question.instructions)
    answers = [say.answered(asked, meanings[names[i]]) for i in finalists]
    as_answer, is_tested = support.copy(), all(answers)
    if is_tested:
        as_answer[finalists] = premise.support(list(filter(None, answers)))
        others = np.setdiff1d(np.arange(len(names)), finalists)
        as_answer[others] = np.minimum(support[others], as_answer[finalists].min())

    each = np.stack([support, as_answer, 10 * closeness, 10 * crowding], 1)
    size, feelings = np.log(len(names)), 5 * is_about_feelings(question)
    best, described = 10 * closeness.max(), 5 * any(question.options[name] for name in names)
    overall = [1, support.max(), as_answer.max(), best, best * size / 3, described, feelings]
    no_match = nones[0] if nones and nones != names else None
    return OptionFeatures(names, each, np.array([size, feelings]), np.array(overall), no_match)


def of_check(premise: Premise, question: Noul) -> Evidence:
    asked = say.main_question(question.instructions)
    opposite = None if question.yes or question.no else say.without_not(asked)
    if opposite:
        found = of_check(premise, Noul(opposite))
        return Evidence(found.denial, found.support, found.closeness)
    if comparison := Comparison.find(asked, premise.text):
        premise = replace(premise, text=comparison.restate(premise.text))
    claims = [say.topic(asked) or say.claim(asked), *filter(None, [say.words_of(question.yes)])]
    support = premise.support([*claims, say.words_of(question.no) or say.denial(asked)])
    closeness = premise.closeness(claims).mean() if len(premise.windows) > 1 else 0
    return Evidence(support[:-1].mean(), support[-1], closeness)


def of_score(premise: Premise, question: Score) -> Floats:
    """A row for each level."""
    asked = say.main_question(question.instructions)
    levels = list(map(say.words_of, question.levels))
    quality = say.quality(asked)
    position = np.linspace(-1, 1, len(levels))
    if all(_DEGREE.fullmatch(level.lower()) for level in levels):
        # "Low" and "3" say nothing of a text, so only the question is tested.
        [lean] = premise.support([quality or say.answered(asked, "high") or say.claim(asked)])
        return np.outer(position, [0, 0, 0, 0, lean, 1])
    claims = [say.level(asked, level) for level in levels]
    found = premise.support([*claims, *filter(None, [quality])])
    support = found[: len(claims)]
    by_level = [support, 10 * premise.closeness(levels), position**2]
    # These say which way along the scale the text leans.
    contrast = (support[-1] - support[0]) * bool(quality)
    leanings = [contrast, found[-1] if quality else 0, bool(quality)]
    return np.stack([*by_level, *(position * leaning for leaning in leanings)], 1)
