"""Tying advisories to the commits that they describe."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from commit_miner.advisories.changelog import added_entries, has_code, is_changelog, notes_in
from commit_miner.advisories.ids import IDS, find_ids
from commit_miner.advisories.model import Advisory
from commit_miner.history import Commit, Repository, git, read_commits, read_headers
from commit_miner.history.objects import read_blobs, read_tree
from commit_miner.history.records import headline_of
from commit_miner.history.releases import Releases

_HEX = re.compile(r"\b[0-9a-f]{7,64}\b")
_NUMBER = re.compile(r"(?:#|/(?:pull|issues|merge_requests)/|:(?:issue|pr):`|\bgh-)(\d+)\b", re.I)
_WORD = re.compile(r"[^\W\d_]{3,}")
_LINK = re.compile(r"https?://\S+")
_FILLER = re.compile(r"the|and|for|with|that|this|from|when|was|fix|fixe[sd]|bug|issue|secur|vulne")
_MOST_CHANGELOGS = 500
_MOST_IN_BRANCH = 20
_MOST_CITING = 5
_SHORTLIST = 5
_ENOUGH_SHARED = 0.6


class Announcement(NamedTuple):
    ids: Sequence[str]
    text: str
    commits: Sequence[str]
    """Shas that it gives, perhaps abbreviated."""
    numbers: Collection[str]
    """Pull requests and issues that it links."""
    tags: Sequence[str | None]
    """The releases in which it says that the fix shipped; None for unreleased."""

    @classmethod
    def of(cls, advisory: Advisory, fixed: Iterable[str], releases: Releases) -> "Announcement":
        """`fixed` are the versions that it gives for this repository's package."""
        tags = [release.tag for release in map(releases.find, fixed) if release]
        numbers = set(_NUMBER.findall(" ".join(advisory.links)))
        return cls(advisory.ids, advisory.text, advisory.commits, numbers, tags)


def in_changelogs(repository: Repository, tip: str, releases: Releases) -> Iterator[Announcement]:
    try:
        files = read_tree(repository, tip)
    except git.GitFailed:  # A partial clone may lack it. Its commits say so themselves.
        return
    blobs = [blob for path, blob in files.items() if is_changelog(path)]
    for content in read_blobs(repository, blobs[-_MOST_CHANGELOGS:]).values():
        for ids, text, version in notes_in(content.decode(errors="replace")):
            release = releases.find(version) if version else None
            tags = [release.tag if release else None]
            yield Announcement(ids, text, _HEX.findall(text), set(_NUMBER.findall(text)), tags)


def in_merges(repository: Repository, shas: Sequence[str]) -> Iterator[Announcement]:
    """An id in a merge's title, as in "Merge pull request from GHSA-…", is its branch's."""
    search = ("--merges", "--regexp-ignore-case", "--fixed-strings", "--grep=CVE-", "--grep=GHSA-")
    command = ("rev-list", "--no-walk=unsorted", *search, "--ignore-missing", "--stdin")
    merges = repository.run(*command, stdin=git.lines(shas)).decode().split()
    for merge in read_headers(repository, merges):
        if ids := find_ids(f"{merge.subject} {headline_of(merge.message)}"):
            yield Announcement(ids, "", [merge.sha], (), ())


def described(
    repository: Repository,
    announcements: Sequence[Announcement],
    released_in: Mapping[str, str | None],
) -> Iterator[tuple[Announcement, list[str]]]:
    """Each announcement with its commits, among those that `released_in` gives a tag for.

    A sha decides, then a pull request's number, and then words shared with a commit of the release.
    """
    if not announcements:
        return
    by_start, by_tag = defaultdict[str, list[str]](list), defaultdict[str | None, list[str]](list)
    for sha, tag in released_in.items():
        by_start[sha[:7]].append(sha)
        by_tag[tag].append(sha)
    release_of = cache(lambda tag: _Release(repository, by_tag[tag]))
    for one in announcements:
        given = [
            sha for cited in one.commits for sha in by_start[cited[:7]] if sha.startswith(cited)
        ]
        found = _with_branches(repository, given)
        for tag in one.tags:
            if by_tag[tag] and not any(released_in.get(sha) == tag for sha in found):
                found += release_of(tag).described_by(one)
        yield one, [sha for sha in dict.fromkeys(found) if sha in released_in]


class _Release:
    """The messages of the commits that first shipped in one release."""

    def __init__(self, repository: Repository, shas: Sequence[str]) -> None:
        self._repository = repository
        self._commits = list(read_headers(repository, shas))
        self._words = [_words(commit.message[:1000]) for commit in self._commits]
        self._counts = Counter(word for words in self._words for word in words)

    def described_by(self, one: Announcement) -> list[str]:
        citing = [
            commit.sha
            for commit in (self._commits if one.numbers else ())
            if any(number in one.numbers for number in _NUMBER.findall(commit.message[:300]))
        ]
        if 0 < len(citing) <= _MOST_CITING and (found := _with_branches(self._repository, citing)):
            return found
        words = _words(one.text[:1000])
        shared = (self._weight(words & own) for own in self._words)
        ranked = sorted(zip(shared, (c.sha for c in self._commits), strict=True), reverse=True)
        shortlist = [sha for weight, sha in ranked[:_SHORTLIST] if weight]
        commits = filter(has_code, read_commits(self._repository, shortlist))
        share, sha = max(((self._share(words, c), c.sha) for c in commits), default=(0, ""))
        return [sha] if share >= _ENOUGH_SHARED else []

    def _share(self, words: set[str], commit: Commit) -> float:
        """How much of the commit's subject or own entry is in the text, or of the text in both."""
        subject, entry = _words(commit.subject), _words(added_entries(commit))
        whole = _words(commit.message) | entry
        pairs = ((subject, words), (entry, words), (words, whole))
        return max(
            (self._weight(a & b) / self._weight(a) for a, b in pairs if len(a & b) > 1), default=0
        )

    def _weight(self, words: Iterable[str]) -> float:
        """The sum of their IDF."""
        total = len(self._commits) + 1
        return sum(math.log(1 + total / max(self._counts[word], 1)) for word in words)


def _with_branches(repository: Repository, shas: Sequence[str]) -> list[str]:
    """The commits that change code, a merge together with the short branch that it brought."""
    wanted = list(shas)
    for merge in (c for c in read_headers(repository, shas) if len(c.parents) == 2):
        span = f"{merge.parents[0]}..{merge.parents[1]}"
        branch = repository.run("rev-list", f"--max-count={_MOST_IN_BRANCH + 1}", span).split()
        wanted += map(bytes.decode, branch) if len(branch) <= _MOST_IN_BRANCH else ()
    return [commit.sha for commit in read_commits(repository, wanted) if has_code(commit)]


def _words(text: str) -> set[str]:
    """Cut short, which is stemming enough."""
    words = _WORD.findall(IDS.sub(" ", _LINK.sub(" ", text)).lower())
    return {word[:5] for word in words if not _FILLER.fullmatch(word[:5])}
