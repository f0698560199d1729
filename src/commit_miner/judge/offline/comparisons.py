"""Arithmetic done for the model, which can match words but cannot compare numbers.

Asked whether a job took "under 7 minutes", it reads `"duration_s": "under 7 minutes"` in place
of `"duration_s": 96`. It still decides which number the question is about.
"""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

_UNITS: Mapping[str, Mapping[str, str]] = {
    "time": {
        "ms millis millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
    },
    "data": {
        "byte": "1",
        "kb kilobyte": "1e3",
        "mb megabyte": "1e6",
        "gb gigabyte": "1e9",
        "tb terabyte": "1e12",
        "kib": "1024",
        "mib": "1048576",
        "gib": "1073741824",
    },
    "mass": {"mg": "0.001", "g gram": "1", "kg kilo kilogram": "1000"},
    "length": {"mm": "0.001", "cm": "0.01", "meter metre": "1", "km kilometer kilometre": "1000"},
    "dollars": {"$ usd dollar": "1"},
    "euros": {"€ eur euro": "1"},
    "pounds": {"£ gbp": "1"},
    "share": {"% pct percent": "1"},
}
_SCALES = {
    name: (dimension, Fraction(scale))
    for dimension, units in _UNITS.items()
    for names, scale in units.items()
    for name in names.split()
}
_ABOVE = "more greater higher larger bigger longer older heavier"
_BELOW = "less fewer lower smaller shorter younger lighter cheaper"
_RELATIONS: Mapping[str, Callable[[Fraction, Fraction], bool]] = {
    **dict.fromkeys(["at least", "no less than", "no fewer than"], operator.ge),
    **dict.fromkeys(["at most", "no more than", "within", "up to"], operator.le),
    **dict.fromkeys(["over", "above", "exceed", "exceeds"], operator.gt),
    **dict.fromkeys(["under", "below"], operator.lt),
    **{f"{word} than": operator.gt for word in _ABOVE.split()},
    **{f"{word} than": operator.lt for word in _BELOW.split()},
}
_QUANTITY = r"""(?<![\w.,:/-])(?P<sign>[$€£])?(?P<number>-?\d{1,15}(?:,\d{3})*(?:\.\d{1,15})?)
    (?![.,:/-]?\d)(?:\ ?(?P<unit>%|[a-z]+))?"""
_ASKED = re.compile(
    rf"\b(?P<relation>{'|'.join(map(re.escape, _RELATIONS))})\ {_QUANTITY}", re.I | re.X
)
_STATED = re.compile(rf"(?:(?P<key>\b\w{{1,60}})(?P<colon>\"?\ ?[:=]\ ?))?{_QUANTITY}", re.I | re.X)
# Amounts such as "$2 million" and "2 hours and 30 minutes" would be misread.
_IN_PARTS = re.compile(
    r"(?i)\d ?(k|m|b|bn|hundred|thousand|[mb]illion)\b|\d ?(d|h|m|days?|hours?|min\w*) ?(and )?\d"
)


@dataclass(frozen=True)
class Comparison:
    """The one bound in a question, such as `under 7 minutes`."""

    relation: str
    bound: str
    dimension: str | None
    amount: Fraction
    rest: str
    """The question without the comparison."""

    @classmethod
    def find(cls, question: str, text: str) -> "Comparison | None":
        match list(_ASKED.finditer(question)):
            case [asked] if not _IN_PARTS.search(f"{question}\n{text}"):
                dimension, amount = _measure(asked)
                end = asked.end() if _unit(asked["unit"]) else asked.end("number")
                bound = question[asked.end("relation") + 1 : end]
                rest = question[: asked.start()] + question[end:]
                return cls(asked["relation"].lower(), bound, dimension, amount, rest)
        return None

    def restate(self, text: str) -> str:
        """`text` with each comparable number replaced by how it stands to the bound."""
        return _STATED.sub(self._restated, text)

    def settles(self, text: str) -> bool:
        """Whether `text` has a number of the bound's unit, or one that the question names."""
        asked = _stems(self.rest)
        return any(
            _measure(stated)[0] == self.dimension and (self.dimension or asked & _stems(stated[0]))
            for stated in _STATED.finditer(text)
        )

    def _restated(self, stated: re.Match[str]) -> str:
        dimension, amount = _measure(stated)
        if dimension != self.dimension:
            return stated[0]
        if _RELATIONS[self.relation](amount, self.amount):
            relation = self.relation
        else:
            relation = {1: "more than", 0: "exactly", -1: "less than"}[
                (amount > self.amount) - (amount < self.amount)
            ]
        key = f"{stated['key']}{stated['colon']}" if stated["key"] else ""
        noun = "" if _unit(stated["unit"]) else stated.string[stated.end("number") : stated.end()]
        return f"{key}{relation} {self.bound}{noun}"


def _measure(quantity: re.Match[str]) -> tuple[str | None, Fraction]:
    key_words = re.findall(r"[A-Z]?[a-z]+", quantity.groupdict().get("key") or "")
    units = map(_unit, (quantity["sign"], quantity["unit"], *key_words[-1:]))
    dimension, scale = next(filter(None, units), (None, Fraction(1)))
    return dimension, Fraction(quantity["number"].replace(",", "")) * scale


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall("[a-z]{3,}", text.lower())} - {"the", "and"}


def _unit(word: str | None) -> tuple[str, Fraction] | None:
    name = (word or "").lower()
    return _SCALES.get(name) or _SCALES.get(name.removesuffix("s"))
