"""Colour and width for terminal views."""

from dataclasses import dataclass

from commit_miner.review import labels

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
_TYPE_COLOURS = {
    labels.SECURITY_FIX: "red",
    labels.SECURITY_REVIEW: "yellow",
    labels.BUG_FIX: "cyan",
    labels.FAILED: "magenta",
    labels.NOT_ANALYZED: "magenta",
}


@dataclass(frozen=True)
class Style:
    colour: bool = False
    width: int | None = None
    """None when output is not a terminal, and lines are never cut."""

    def __call__(self, text: str, look: str | None) -> str:
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self.colour and look and text else text

    def type(self, type_: str, width: int = 0) -> str:
        return self(type_.ljust(width), _TYPE_COLOURS.get(type_))

    def fit(self, text: str, used: int) -> str:
        """`text` cut to what is left of a line after `used` columns."""
        room = max(self.width - used, 24) if self.width else len(text)
        return text if len(text) <= room else text[: room - 1] + "…"
