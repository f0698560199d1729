"""An advisory's words, and how much each of them says."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from commit_miner.advisories.ids import IDS
from commit_miner.advisories.model import Advisory
from commit_miner.trace.find.weaknesses import weaknesses_of
from commit_miner.trace.ranking import weights
from commit_miner.trace.words import Spotter, names, stem, stems, stems_of_name

_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]|[A-Z]{2}[a-z]{2}|[a-zA-Z]{2}\d")
_QUOTED = re.compile(r"`([^`\n]{2,80})`|\b(\w+)\(\)|\b(\w+) (?:function|method|parameter|class)\b")
_FILES = re.compile(
    r"(?<![\w./-])[\w./-]{1,200}\.(?:py|go|c|cc|cpp|h|rs|rb|erb|jsx?|tsx?|vue|java|php|cs|html)\b"
)
_TICKETS = re.compile(
    r"(?:/(?:pull|issues|merge_requests|ticket)/|\.(?:cgi|php)\?id=|#|\b(?:bug|issue) )(\d{2,8})\b"
    r"|\b(?!CVE|CWE|GO|PYSEC|RUSTSEC|UTF|ISO|SHA|RFC|AES)([A-Z][A-Z\d]{1,14}-\d{3,7})\b(?!-)"
)
_MOST_TERMS = 250
_LEAD_WORDS = 60


class Query:
    """Its terms are those of a `Spotter`."""

    def __init__(self, advisory: Advisory) -> None:
        text = IDS.sub(" ", advisory.text)
        for package in advisory.packages[:20]:
            text = re.sub(rf"(?<![\w/]){re.escape(package)}(?![\w/]|\.\w)", " ", text)
        words = re.findall(r"\w+", text)
        self.folders = {re.split("[/:]", package)[-1] for package in advisory.packages}
        """What the affected packages' folders would be called."""
        self.prose = _weighed(words, stems(" ".join(advisory.packages)))
        """The stems that say most, each with its weight."""
        self.title = stems(advisory.summary) & self.prose.keys()
        self.phrases = phrases_of(text)
        quoted = names(" ".join(map("".join, _QUOTED.findall(text))))
        compounds = {name for name in words if _COMPOUND.search(name)}
        code = (
            name.lower() for name in dict.fromkeys(words) if name in quoted or name in compounds
        )
        self.code = {f"={name}" for name in [name for name in code if name[2:]][:_MOST_TERMS]}
        self.symbols = {f"={re.split(r'[.:]', name)[-1].lower()}" for name in advisory.symbols}
        self.files = set(_FILES.findall(" ".join((text, *advisory.symbols)).replace("\\", "/")))
        """File names, with as much of their path as is given."""
        self.names = {_squashed(name) for name in (*words, *names(" ".join(advisory.symbols)))}
        self.identifiers = set(map(_squashed, (*self.code, *self.symbols)))
        pairs = (f"{a}{b}".lower() for a, b in pairwise(words[:300]) if a[2:] and b[1:])
        self.joined = set(map(stem, pairs)) - self.prose.keys()
        """Neighbouring words as code would write them: "file name" as `filename`."""
        self.tickets = tickets_in(" ".join((text, *advisory.links)))
        self.kinds = weaknesses_of(advisory)
        self.cwes = {*advisory.cwes, *(f"CWE-{n}" for kind in self.kinds for n in kind.cwes)}
        self.repairs = stems(" ".join(kind.repaired for kind in self.kinds))
        self.terms = {*self.prose, *self.code, *self.symbols, *self.repairs, *self.joined}
        self.terms_in = Spotter(self.terms)
        self._written = {*words, *names(" ".join(advisory.symbols))}

    def spellings(self) -> dict[str, str]:
        """The advisory's own word for each term that it has."""
        return {
            term: word
            for word in sorted(self._written, key=lambda word: (-len(word), word))
            for term in (*stems_of_name(word), stem(word.lower()), f"={word.lower()}")
            if term in self.prose or term in self.code or term in self.symbols
        }


def _weighed(words: list[str], project: set[str]) -> dict[str, float]:
    """A stem says more if it comes early or often, and less if many advisories have it."""
    counts = Counter(root for word in words for root in stems_of_name(word))
    counts.update({stem(word.lower()) for word in words if _COMPOUND.search(word)} - set(counts))
    early, shares = stems(" ".join(words[:_LEAD_WORDS])), weights("advisory-words")
    worth = {
        root: (1 + math.log(count) / 2)
        * (1 if root in early else 0.6)
        * (0.3 if root in project else 1)
        * min(1, -math.log(shares.get(root, 0.01)) / 4.6)
        for root, count in counts.items()
    }
    return dict(sorted(worth.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_TERMS])


def phrases_of(text: str) -> set[tuple[str, str]]:
    roots = (stem(word) for word in re.findall(r"\w+", text.lower()) if stems_of_name(word))
    return set(pairwise(roots))


def tickets_in(text: str) -> set[str]:
    """Numbers of issues and pull requests, and keys such as `SECURITY-123`."""
    return {number.lstrip("0") or key for number, key in _TICKETS.findall(text)}


def _squashed(name: str) -> str:
    return name.strip("=").replace("_", "").lower()


def file_name(path: str) -> str:
    """As `Query.names` would hold it."""
    return _squashed(path.rpartition("/")[2].partition(".")[0].replace("-", ""))


def idf(count: int, total: int) -> float:
    """Scaled so that a term of one text alone is worth about 1, however many texts there are."""
    return math.log((total + 20) / max(count, 1)) / math.log(total + 20)


def total(worth: dict[str, float], terms: Iterable[str]) -> float:
    return math.fsum(worth.get(term, 0) for term in terms)
