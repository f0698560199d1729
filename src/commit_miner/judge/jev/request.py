"""The body of one request to Jev, its size in tokens, and how to cut it to a host's limits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from commit_miner.judge.encoding import size_of, without_surrogates
from commit_miner.judge.errors import invalid
from commit_miner.judge.jev.settings import JevSettings
from commit_miner.judge.questions import Choice, Question, Text
from commit_miner.redact import mask_json, mask_keys, mask_repeated

# The tokenizer is not public. These are the middles of the ranges that users have measured.
_STATE_BYTES_PER_TOKEN = 3.5
_QUESTION_BYTES_PER_TOKEN = 3.8
_REQUEST_TOKENS = 260
_QUESTION_TOKENS = 7
DENSE_BYTES_PER_TOKEN = 2.3
"""Compact JSON, the densest of ordinary text: use this to stay under a limit."""


@dataclass(frozen=True, slots=True)
class Request:
    body: Mapping[str, Any]
    questions: Mapping[str, Question]
    state_bytes: int
    question_bytes: int

    @classmethod
    def of(cls, model: str, state: Text, questions: Mapping[str, Question]) -> "Request":
        """Everything that is sent to Jev is built here, so here it is masked."""
        if not questions or "" in questions:
            raise invalid("A request needs questions, each with an id", "Add them.")
        try:
            wire = dict(zip(mask_keys(questions), map(_masked, questions.values()), strict=True))
            body = {"state": mask_json(state), "model": model, "questions": wire}
            try:
                return cls(body, questions, *_sizes(body))
            except UnicodeEncodeError:
                body = without_surrogates(body)
                return cls(body, questions, *_sizes(body))
        except (TypeError, ValueError, RecursionError) as error:
            raise invalid(
                f"The state or a question cannot be written as JSON: {error}",
                "Use strings, finite numbers, lists and dictionaries, at most 64 deep.",
            ) from None

    def as_asked(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """The host's answers, under the ids and option names from before they were masked."""
        restored = {}
        for (id_, question), (sent_id, sent) in zip(
            self.questions.items(), self.body["questions"].items(), strict=False
        ):
            restored[id_] = answer = answers.get(sent_id)
            match question, answer:
                case Choice(), {"choice": str(choice), "probabilities": dict(spread)}:
                    names = dict(zip(sent["criteria"], question.options, strict=False))
                    spread = {names.get(name, name): p for name, p in spread.items()}
                    own = {"choice": names.get(choice, choice), "probabilities": spread}
                    restored[id_] = {**answers[sent_id], **own}
        return restored

    @property
    def tokens(self) -> int:
        """The likely bill."""
        return round(
            _REQUEST_TOKENS
            + self.state_bytes / _STATE_BYTES_PER_TOKEN
            + self.question_bytes / _QUESTION_BYTES_PER_TOKEN
            + len(self.questions) * _QUESTION_TOKENS
        )

    @property
    def most_tokens(self) -> int:
        """The highest possible bill: no token is shorter than a byte."""
        framing = _REQUEST_TOKENS + 64 + len(self.questions) * 2 * _QUESTION_TOKENS
        return framing + self.state_bytes + self.question_bytes

    @property
    def is_mostly_questions(self) -> bool:
        """If it is too large, asking fewer questions at a time may help."""
        return len(self.questions) > 1 and self.question_bytes > self.state_bytes

    def batches(self, size: int) -> Iterator["Request"]:
        """The same state with `size` questions at a time."""
        items = list(self.questions.items())
        for start in range(0, len(items), size):
            questions = dict(items[start : start + size])
            yield Request.of(self.body["model"], self.body["state"], questions)

    def halves(self) -> Iterator["Request"]:
        return self.batches((len(self.questions) + 1) // 2)

    def partition(self, limits: JevSettings) -> list["Request"]:
        """Requests within `limits` that together ask every question. The state is never cut."""
        if len(self.questions) > limits.request_questions:
            parts = self.batches(limits.request_questions)
        elif self.tokens > limits.request_tokens and self._has_room(limits):
            parts = self.halves()
        else:
            return [self]
        return [request for part in parts for request in part.partition(limits)]

    def _has_room(self, limits: JevSettings) -> bool:
        state_tokens = _REQUEST_TOKENS + self.state_bytes / _STATE_BYTES_PER_TOKEN
        return len(self.questions) > 1 and state_tokens < limits.request_tokens


def _masked(question: Question) -> dict[str, Any]:
    """An option called `password` names a topic, so its description is not taken for one."""

    def wording(text: Any) -> Any:
        return mask_repeated(text) if isinstance(text, str) else mask_json(text)

    wire = question.wire()
    wire["instructions"] = wording(wire["instructions"])
    if isinstance(criteria := wire.get("criteria"), Mapping):
        meanings = map(wording, criteria.values())
        wire["criteria"] = dict(zip(mask_keys(criteria), meanings, strict=True))
    elif criteria:
        wire["criteria"] = list(map(wording, criteria))
    return wire


def _sizes(body: Mapping[str, Any]) -> tuple[int, int]:
    questions = body["questions"].values()
    wording = [part for question in questions for key, part in question.items() if key != "type"]
    return size_of(body["state"]), max(0, size_of(wording) - len('"",') * len(wording))
