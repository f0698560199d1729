"""What was seen of an edit in one file, and which of several sightings counts."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from commit_miner.history.presence.edits import Line
from commit_miner.history.presence.reading import Reading

SAME_FUNCTION = 4
"""What lying in a function of the same name adds to a place's rank: more than drift takes."""
CLOSE = 0.3
"""Ranks that differ by less than this do not say which place is the right one."""
CLOSE_ELSEWHERE = 2
"""The same, when the best place is in a function of another name."""


class Sighting(NamedTuple):
    """An edit's place in one file, without the file's text."""

    path: str
    function: bytes
    is_namesake: bool = False
    """Its function has the name of the edit's, or neither has a name."""
    reading: Reading = "unclear"
    score: float = 0
    share: float = 0
    line: int | None = None
    """None if the code may be there, but none of the edit's lines shows where."""
    found: tuple[bytes, ...] = ()
    differing: tuple[Line, ...] = ()

    @property
    def rank(self) -> float:
        return self.score + SAME_FUNCTION * bool(self.is_namesake and self.function)

    @property
    def is_clear(self) -> bool:
        """Enough was found that this is the edit's code, whatever file it is in."""
        score = min(self.rank, self.score + 1.5)
        return self.share >= 0.9 or (score >= 2 and self.share >= 0.5) or score >= 3.5


def best_of(sightings: Iterable[Sighting]) -> Sighting | None:
    """Among those that are about as good, the one that says least for the tree."""
    sightings = list(sightings)
    if not (top := max(sightings, key=lambda seen: seen.rank, default=None)):
        return None
    floor = top.rank - (CLOSE if top.is_namesake else CLOSE_ELSEWHERE)
    close = (seen for seen in sightings if seen.rank >= floor)
    return max(close, key=lambda seen: (get_args(Reading).index(seen.reading), seen.rank))
