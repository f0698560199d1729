"""An advisory's words, and how much each of them says."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Set
from itertools import pairwise

from commit_miner.trace.advisories.records import IDS, Advisory
from commit_miner.trace.find.weaknesses import weaknesses_of
from commit_miner.trace.words import Spotter, names, stem, stems, stems_of_name

_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]|[A-Z]{2}[a-z]{2}|[a-zA-Z]{2}\d")
_QUOTED = re.compile(r"`([^`\n]{2,80})`|(\w+)\(\)")
_FILES = re.compile(r"\b[\w-]+\.(?:py|go|c|cc|cpp|h|rs|rb|js|ts|tsx|java|php|cs|html)\b")
_BOILERPLATE = stems(
    """vulnerability vulnerable version versions attacker attackers allow allows issue affected
    fixed patched patch upgrade workaround workarounds known advised github com repository open
    source discovered users impact possible lead result contains recommended release"""
)


class Query:
    """Its terms are those of a `Spotter`."""

    def __init__(self, advisory: Advisory) -> None:
        text = IDS.sub(" ", advisory.text)
        for package in advisory.packages:
            text = text.replace(package, " ")
        project = stems(" ".join(advisory.packages))
        words = re.findall(r"\w+", text)
        counts = Counter(root for word in words for root in stems_of_name(word))
        counts.update(
            {stem(word.lower()) for word in words if _COMPOUND.search(word)} - set(counts)
        )
        self.prose = {
            root: 1 + math.log(count) / 2
            for root, count in counts.items()
            if root not in _BOILERPLATE and root not in project
        }
        """Each stem, with more weight if it is repeated."""
        quoted = names(" ".join(map("".join, _QUOTED.findall(text))))
        compounds = {name for name in names(text) if _COMPOUND.search(name)}
        self.code = {f"={name.lower()}" for name in quoted | compounds if len(name) > 2}
        self.symbols = {f"={re.split(r'[.:]', name)[-1].lower()}" for name in advisory.symbols}
        written = sorted(
            {*names(text), *names(" ".join(advisory.symbols))}, key=lambda w: (-len(w), w)
        )
        spelled = {
            t: word
            for word in written
            for t in (*stems_of_name(word), stem(word.lower()), f"={word.lower()}")
        }
        self.spelling = {t: spelled.get(t) for t in (*self.prose, *self.code, *self.symbols)}
        """The advisory's own word for each term."""
        self.files = set(_FILES.findall(" ".join((text, *advisory.symbols))))
        joined = (
            f"{one}{other}".lower() for one, other in pairwise(words) if one[2:] and other[1:]
        )
        self.joined = set(map(stem, joined)) - self.prose.keys()
        """Neighbouring words as code would write them: "file name" as `filename`."""
        self.cwes, self.repairs = weaknesses_of(advisory)
        self.terms_in = Spotter(
            {*self.prose, *self.code, *self.symbols, *self.repairs, *self.joined}
        )


class Rarity:
    """How much each term says, from how few of some texts hold it."""

    def __init__(self, texts: Iterable[Set[str]]) -> None:
        counts: Counter[str] = Counter()
        total = 0
        for terms in texts:
            counts.update(terms)
            total += 1
        # Scaled so that a term of one text alone is worth about 1, however many texts there are.
        self._worth = {
            term: math.log((total + 20) / count) / math.log(total + 20)
            for term, count in counts.items()
        }

    def __getitem__(self, term: str) -> float:
        return self._worth.get(term, 1.0)

    def of(self, terms: Iterable[str]) -> float:
        return math.fsum(self[term] ** 2 for term in terms)
