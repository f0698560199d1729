"""Made-up answers and token counts. Answers are hashes: they mean nothing."""

import hashlib
import json
import random
import re
import string
import zlib

_KEY = re.compile(r"`(\w+)`")
_SECURITY = re.compile(r"security|CWE-", re.IGNORECASE)
_CWE = re.compile(r"CWE-")

# Tokens for each byte, set to give the published 4.9 characters a token for English, 3 to 4 for
# code, 2.4 for compact JSON and 1 for Chinese. The product's own estimate works another way.
_WEIGHTS = (
    (string.ascii_letters.encode(), 0.2),
    (b" \t", 0.15),
    (string.digits.encode(), 0.55),
    (bytes(range(128, 256)), 0.31),
)
_OTHER_WEIGHT = 0.7


def as_text(value):
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def count_tokens(value):
    rest, tokens = as_text(value).replace("\\n", "\n").encode(), 0.0
    for members, weight in _WEIGHTS:
        before, rest = len(rest), rest.translate(None, members)
        tokens += weight * (before - len(rest))
    return round(tokens + _OTHER_WEIGHT * len(rest))


def question_tokens(question):
    criteria = question.get("criteria") or ()
    extras = 7 * len(criteria) + count_tokens(criteria) if criteria else 0
    return 7 + count_tokens(question.get("instructions") or "") + extras


def output_tokens(question):
    options = len(question.get("criteria") or ())
    return {"noul": 20, "score": 17, "choice": 24 + 6 * options}[question["type"]]


class Reader:
    """Answers about one state.

    A question that names a top-level key in backticks is about that key's value alone. One
    subject in `flag_every` is flagged, which makes questions on security likely to get a yes. A
    subject with a `message` is flagged by it, so that it stays so when seen with more context.
    """

    def __init__(self, state, flag_every):
        self._state = state
        self._flag_every = flag_every
        self._subjects = {}

    def answer(self, question, trailing_choice=False):
        instructions = as_text(question.get("instructions"))
        named = _KEY.search(instructions)
        key = named[1] if named and isinstance(self._state, dict) else None
        key = key if key and key in self._state else None
        digest, is_flagged = self._subject(key)
        criteria = question.get("criteria")
        seed = digest + (instructions.replace(f"`{key}`", "") + as_text(criteria)).encode()
        if question["type"] == "noul":
            return {"type": "noul", "noul": _noul(seed, instructions, is_flagged)}
        spread = _spread(seed, len(criteria))
        if question["type"] == "score":
            return score_answer(spread, criteria)
        return choice_answer(dict(zip(criteria, spread, strict=True)), trailing_choice)

    def _subject(self, key):
        if key not in self._subjects:
            subject = self._state if key is None else self._state[key]
            mark = subject.get("message", subject) if isinstance(subject, dict) else subject
            is_flagged = self._flag_every and _draw(as_text(mark).encode()) < 1 / self._flag_every
            digest = zlib.crc32(as_text(subject).encode()).to_bytes(4)
            self._subjects[key] = digest, is_flagged
        return self._subjects[key]


def _draw(seed):
    return int.from_bytes(hashlib.blake2b(seed, digest_size=4).digest()) / 2**32


def _noul(seed, instructions, is_flagged):
    draw = _draw(seed)
    if not _SECURITY.search(instructions):
        return round(draw**4, 2)
    if not is_flagged:
        return round(0.2 * draw, 2)
    return round(draw**4 if _CWE.search(instructions) else 0.8 + 0.19 * draw, 2)


def _spread(seed, count):
    """Probabilities in whole hundredths that add up to 1."""
    chance = random.Random(seed)
    picks = chance.choices(range(count), [chance.random() ** 6 for _ in range(count)], k=100)
    return [picks.count(index) / 100 for index in range(count)]


def choice_answer(spread, trailing=False):
    names = sorted(spread, key=spread.get, reverse=True)
    choice, even = names[0], 1 / len(names)
    if trailing:  # The service's choice can be a hundredth behind the likeliest option.
        spread = dict.fromkeys(spread, 0.0) | {names[0]: 0.49, names[1]: 0.5}
    confidence = (max(spread.values()) - even) / (1 - even) if len(names) > 1 else 1.0
    return {
        "type": "choice",
        "choice": choice,
        "confidence": round(confidence, 2),
        "probabilities": spread,
    }


def score_answer(spread, levels):
    mode, middle = spread.index(max(spread)), (len(spread) - 1) / 2
    widest = sum(abs(level - middle) for level in range(len(spread))) / len(spread)
    distance = sum(p * abs(level - mode) for level, p in enumerate(spread))
    return {
        "type": "score",
        "score": round(sum(level * p for level, p in enumerate(spread)), 2),
        "confidence": round(max(0, 1 - distance / widest), 2) if widest else 1.0,
        "probabilities": {str(level): p for level, p in enumerate(spread)},
        "legend": {str(level): text for level, text in enumerate(levels)},
    }
