"""Typed questions, put to a language model."""

import json
from collections.abc import Mapping
from typing import Any

from commit_miner.judge.answers import Answer, ChoiceAnswer, NoulAnswer, Reply, ScoreAnswer
from commit_miner.judge.chat.client import ChatClient, probability
from commit_miner.judge.chat.logprobs import distribution
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.judge.encoding import sendable
from commit_miner.judge.questions import Choice, Noul, Question, Text
from commit_miner.redact import mask_keys

_INSTRUCTIONS = (
    "Answer each question below about the state. Reply with one JSON object. For question N, "
    "answer_N is the name of one of its answers, and confidence_N is the chance, from 0 to 1, "
    "that this answer is right."
)
_FROM_TOKENS = "a language model's token probabilities, never checked against outcomes"
_STATED = "the confidence that a language model states, never checked against outcomes"

_Options = Mapping[str, Text | None]


class ChatJudge(ChatClient):
    async def ask(
        self, state: Text, questions: Mapping[str, Question], *, model: str | None = None
    ) -> Reply:
        """It asks its own model, whatever `model` says."""
        options = [_options(question) for question in questions.values()]
        lines, fields = [_INSTRUCTIONS], dict[str, dict[str, Any]]()
        for n, (question, offered) in enumerate(zip(questions.values(), options, strict=True), 1):
            lines += [f"\nQuestion {n}: {_text(question.instructions)}", "Answers:"]
            lines += [f"- {k}: {_text(v)}" if v else f"- {k}" for k, v in offered.items()]
            fields[f"answer_{n}"] = {"type": "string", "enum": list(offered)}
            fields[f"confidence_{n}"] = {"type": "number"}
        prompt = Prompt("\n".join(lines), {"state": _text(state)}, fields)
        reply = await self.complete(prompt, dict, logprobs=True)
        measured = [
            distribution(reply.logprobs, f"answer_{n}", list(offered))
            for n, offered in enumerate(options, 1)
        ]
        answers = {}
        try:
            for at, (id_, question) in enumerate(questions.items()):
                spread = measured[at] or _stated(reply.value, at + 1, list(options[at]))
                answers[id_] = _answer(question, spread)
        except ValueError as fault:
            raise self.connect().error("malformed_response", str(fault), usage=reply.bill) from None
        source = _FROM_TOKENS if all(measured) else _STATED
        return Reply(reply.model, answers, reply.bill, uncalibrated=source)


def _options(question: Question) -> _Options:
    if isinstance(question, Noul):
        return {"yes": question.yes, "no": question.no}
    if isinstance(question, Choice):
        names = map(sendable, mask_keys(question.options))
        return dict(zip(names, question.options.values(), strict=True))
    return {str(number): level for number, level in enumerate(question.levels)}


def _text(text: Text) -> str:
    return text if isinstance(text, str) else json.dumps(sendable(text), ensure_ascii=False)


def _stated(reply: Mapping[str, Any], number: int, names: list[str]) -> list[float]:
    """The answer has the confidence stated for it, and its rivals share the rest."""
    if (chosen := reply.get(f"answer_{number}")) not in names:
        raise ValueError(f"answer {number} is none of those offered")
    # The answer given stays the likeliest, however little the model trusts it.
    sure = max(probability(reply.get(f"confidence_{number}")), 1 / len(names) + 1e-6)
    return [sure if name == chosen else (1 - sure) / (len(names) - 1) for name in names]


def _answer(question: Question, spread: list[float]) -> Answer:
    if isinstance(question, Noul):
        return NoulAnswer(spread[0])
    if isinstance(question, Choice):
        return ChoiceAnswer.of(dict(zip(question.options, spread, strict=True)))
    return ScoreAnswer.of(spread, question.levels)
