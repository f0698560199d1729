"""What a language model is asked about a commit, and how its reply is read."""

import re
from collections.abc import Mapping
from typing import Any, TypedDict

from commit_miner.engines.hosted.payload import Subject
from commit_miner.judge.chat.client import probability
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.redact import mask
from commit_miner.review.taxonomy import CWES

_LONGEST_EXPLANATION, _LONGEST_LINE, _MOST_LINES = 600, 200, 3
_MOST_CWES = 3
_CWE = re.compile(r"(?:CWE-)?0*([1-9]\d{0,3})\b", re.IGNORECASE)

_INSTRUCTIONS = f"""\
You are a security reviewer. Decide whether one Git commit fixes a vulnerability: a flaw in the \
old code through which an attacker could harm confidentiality, integrity or availability. Many \
such fixes are silent, so judge by the diff: the message is only a claim. New features, \
refactoring, tests, documentation, routine dependency updates and bugs that no attacker can \
trigger or gain from are not fixes. Hardening with no flaw in view is doubtful.

Reply with one JSON object:
- explanation: one or two plain sentences on what an attacker could do before this commit, or \
else on why it is no security fix.
- lines: up to {_MOST_LINES} changed lines that show the flaw or its repair, copied exactly; \
none if it is no fix.
- category: the kind of weakness, if this were a fix; `other` if none of these fits. \
{"; ".join(f"{cwe.cwe} {cwe.label}" for cwe in CWES)}.
- cwes: the numbers of the three CWEs that its advisory would most likely give, likeliest first. \
Any CWE will do, listed or not. Think of who would write that advisory, and of the ids that they \
favour for such a flaw.
- probability: the chance, from 0 to 1, that it fixes a vulnerability. Use the whole range."""

_FIELDS: dict[str, dict[str, Any]] = {
    "explanation": {"type": "string"},
    "lines": {"type": "array", "items": {"type": "string"}},
    "category": {"type": "string", "enum": [*(cwe.cwe for cwe in CWES), "other"]},
    "cwes": {"type": "array", "items": {"type": "integer"}},
    "probability": {"type": "number"},
}


class Opinion(TypedDict):
    """A model's reply, as the cache keeps it."""

    explanation: str
    lines: list[str]
    category: str | None
    cwes: list[str]
    probability: float


def prompt_for(subject: Subject) -> Prompt:
    return Prompt(_INSTRUCTIONS, subject, _FIELDS)


def parse_opinion(reply: Mapping[str, Any]) -> Opinion:
    """Only the probability is essential: `ValueError` if there is none."""
    quoted = [line for line in _listed(reply.get("lines")) if isinstance(line, str)]
    cwes = dict.fromkeys(filter(None, map(_cwe, _listed(reply.get("cwes")))))
    return Opinion(
        explanation=one_line(reply.get("explanation"), _LONGEST_EXPLANATION),
        lines=[one_line(line, _LONGEST_LINE) for line in quoted[:_MOST_LINES]],
        category=_cwe(reply.get("category")),
        cwes=list(cwes)[:_MOST_CWES],
        probability=probability(reply.get("probability")),
    )


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _cwe(value: object) -> str | None:
    return f"CWE-{match[1]}" if (match := _CWE.match(str(value))) else None


def one_line(text: object, longest: int) -> str:
    """A model's words, masked and with nothing that could steer a terminal."""
    masked = mask(text[: 20 * longest]) if isinstance(text, str) else ""
    line = " ".join("".join(c if c.isprintable() else " " for c in masked).split())
    return line if len(line) <= longest else f"{line[:longest]}…"
