"""Which removed line an added line came from."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from commit_miner.history import FileChange, Hunk
from commit_miner.trace.words import likeness, tokens

_REACH = 3
_SHORTLIST = 30
_COMMON = 300
# How alike a line and its surroundings must be: in place, elsewhere in the file, in another file.
_NEEDED = (0.35, 0.55, 0.62)


class Place(NamedTuple):
    path: str
    hunk: int
    """The first old line of its hunk, which identifies the hunk within the file."""
    number: int
    text: str
    words: set[str]
    around: list[set[str]]

    def resembles(self, other: "Place") -> float:
        around = likeness(set().union(*self.around), set().union(*other.around))
        own = (
            1.0 if squeeze(self.text) == squeeze(other.text) else likeness(self.words, other.words)
        )
        if self.hunk == other.hunk and self.path == other.path:
            return 0.8 * own + 0.2 * around
        # A short line such as `return err` is known only by its neighbours.
        trust = min(0.7, 0.2 + 0.1 * len(self.words))
        return trust * own + (1 - trust) * around


def squeeze(text: str) -> str:
    """A line without what formatters change."""
    return "".join(text.split()).replace("'", '"').strip("{},;")


def places(path: str, hunk: Hunk, sign: str) -> list[Place]:
    lines = [line for line in hunk.lines() if line.sign == sign]
    words = [tokens(line.text) for line in lines]
    return [
        Place(
            path,
            hunk.old_start,
            line.old or line.new or 0,
            line.text,
            words[at],
            words[max(0, at - _REACH) : at] + words[at + 1 : at + 1 + _REACH],
        )
        for at, line in enumerate(lines)
    ]


class Removed:
    """The lines that a commit took out of some files, searchable by their words."""

    def __init__(self, files: Iterable[FileChange]) -> None:
        self._places = [
            place
            for file in files
            for hunk in file.hunks()
            for place in places(file.old_path or file.path, hunk, "-")
        ]
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        self._in_hunk: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        for at, place in enumerate(self._places):
            self._in_hunk[place.path, place.hunk].append(at)
            for word in place.words:
                self._holding[word].append(at)

    def source_of(self, added: Place) -> Place | None:
        shared: Counter[int] = Counter()
        for word in sorted(added.words):
            shared.update(self._holding.get(word, ())[:_COMMON])
        shortlist = [at for at, _ in shared.most_common(_SHORTLIST)]
        shortlist += self._in_hunk.get((added.path, added.hunk), [])[:_COMMON]
        best, margin = None, 0.0
        for place in map(self._places.__getitem__, dict.fromkeys(shortlist)):
            if place.words.isdisjoint(added.words):
                continue
            distance = 2 if place.path != added.path else int(place.hunk != added.hunk)
            if (lead := added.resembles(place) - _NEEDED[distance]) > margin:
                best, margin = place, lead
        return best

    def was_rewrapped(self, added: Place) -> bool:
        """Whether its hunk held the same text before, however it was spread over lines."""
        before = (self._places[at].text for at in self._in_hunk.get((added.path, added.hunk), ()))
        return squeeze(added.text) in squeeze("".join(before))
