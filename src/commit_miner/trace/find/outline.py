"""A repository's whole history without diffs, read once for any number of advisories."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count

import numpy as np
from numpy.typing import NDArray

from commit_miner.advisories.ids import find_ids
from commit_miner.history import Repository
from commit_miner.history.objects import read_log
from commit_miner.history.releases import read_tags
from commit_miner.trace.words import terms_of_word, words_in

MOST_COMMITS = 400_000
_LONGEST_BRANCH = 30
_MESSAGE_READ = 4000

Indexes = NDArray[np.intp]
Floats = NDArray[np.float64]


class Outline:
    """Every branch's commits, newest first. Everywhere in `find`, a commit is its index here."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        head, self.tags = repository.resolve("HEAD"), read_tags(repository)
        listing = ("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
        tips = [head, *repository.look_up(*listing).split(), *(tag.sha for tag in self.tags)]
        self.shas: list[str] = []
        self.subjects: list[str] = []
        self.authors: list[int] = []
        self.ids: dict[int, list[str]] = {}
        """The advisories that a commit's message names, if any."""
        self._vocabulary = defaultdict[bytes, int](count().__next__)
        self._holders: dict[str, Indexes] = {}
        parents, numbers, words, starts = [], array("d"), array("i"), [0]
        layout = "--format=%H:%ct:%at:%P:%ae%n%B"
        for at, entry in enumerate(read_log(repository, tips, f"-{MOST_COMMITS}", layout)):
            header, _, message = entry[:_MESSAGE_READ].partition(b"\n")
            sha, time, authored, listed, author = header.split(b":", 4)
            self.shas.append(sha.decode())
            self.subjects.append(message.partition(b"\n")[0][:200].decode(errors="replace"))
            self.authors.append(hash(author))
            parents.append(listed.decode().split())
            numbers.extend((float(time or 0), float(authored or 0), len(message)))
            words.extend(map(self._vocabulary.__getitem__, words_in(message)))
            starts.append(len(words))
            lowered = message.lower()
            if b"cve" in lowered or b"-20" in lowered or b"ghsa" in lowered:
                self.ids[at] = find_ids(message.decode(errors="replace"))
        self.index = {sha: at for at, sha in enumerate(self.shas)}
        self.head = self.index.get(head, 0)
        self.parents = [[self.index[p] for p in own if p in self.index] for own in parents]
        self.times, self.authored, self.lengths = np.array(numbers).reshape(-1, 3).T
        order = np.argsort(np.array(words), kind="stable")
        self._postings = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(starts))[order]
        self._starts = np.cumsum([0, *np.bincount(words, minlength=len(self._vocabulary))])
        self._words = list(self._vocabulary)
        self._spelled = b"\n".join(self._words).lower()
        self._offsets = [0, *accumulate(len(word) + 1 for word in self._words)]

    def __len__(self) -> int:
        return len(self.shas)

    def naming(self, ids: Sequence[str]) -> list[int]:
        """The commits whose message names one of these advisories."""
        return [at for at, own in self.ids.items() if any(name in ids for name in own)]

    def holding(self, term: str) -> Indexes:
        """The commits whose message holds a term."""
        if term not in self._holders:
            found = [
                self._postings[self._starts[w] : self._starts[w + 1]] for w in self._with(term)
            ]
            self._holders[term] = np.unique(np.concatenate([np.zeros(0, np.intp), *found]))
        return self._holders[term]

    def _with(self, term: str) -> Iterator[int]:
        """A term is part of each word that has it, so few words need taking apart."""
        wanted, start = term.removeprefix("=").encode(), 0
        while wanted and (start := self._spelled.find(wanted, start)) >= 0:
            word = bisect_right(self._offsets, start) - 1
            if term in terms_of_word(self._words[word]):
                yield word
            start = self._offsets[word + 1]

    def first_reaching(self, tips: Sequence[int]) -> Indexes:
        """For each commit, the position of the first tip that descends from it; else -1."""
        positions = [-1] * len(self)
        for position, tip in enumerate(tips):
            waiting = [tip]
            while waiting:
                if positions[commit := waiting.pop()] < 0:
                    positions[commit] = position
                    waiting += self.parents[commit]
        return np.array(positions)

    @cached_property
    def mainline(self) -> NDArray[np.bool_]:
        return self.first_reaching([self.head]) >= 0

    @cached_property
    def commits_by(self) -> Counter[int]:
        return Counter(self.authors)

    @cached_property
    def merged_by(self) -> Indexes:
        """The merge that brought in each commit of a short branch; any other commit itself."""
        children = Counter(parent for parents in self.parents for parent in parents)
        merges = np.arange(len(self))
        for merge, parents in enumerate(self.parents):
            for commit in parents[1:]:
                for _ in range(_LONGEST_BRANCH):
                    if children[commit] != 1 or not self.parents[commit]:
                        break
                    merges[commit], commit = merge, self.parents[commit][0]
        return merges
