"""Which commits undo another, and which land an undone one again."""

import re
from bisect import insort
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from commit_miner.history import git
from commit_miner.history.commits import read_headers
from commit_miner.history.objects import read_log
from commit_miner.history.repository import Repository

_NAMED = re.compile(r"^(?:this )?revert(?:s|ed)?:? (?:commits?\s+)?([0-9a-f]{7,64})\b", re.I | re.M)
_REVERT = re.compile(r"revert(?:s|ed)?(?:\([^)]*\))?:? +(.+)", re.I)
_RELAND = re.compile(r"\[?re-?(?:land|apply)\]?(?: of)?:? +(.+)", re.I)
_PULL_NUMBER = re.compile(r"\s\(#\d+\)")
_TELLING_WORDS = 3  # "Fix typo" recurs without being the same change.


class Link(NamedTuple):
    sha: str
    kind: Literal["reverts", "relands"]
    target: str


def find_links(
    repository: Repository, revisions: Sequence[str], known: Sequence[Link] = ()
) -> list[Link]:
    """Links made by the commits in `revisions` (object ids in `rev-list` syntax), oldest first.

    Targets may lie before them. `known` holds links found earlier, whose reverts may be relanded.
    """
    listing = repository.run(
        *("rev-list", "--topo-order", "--reverse", "--no-merges", "--stdin"),
        *("--regexp-ignore-case", "--grep=revert"),
        stdin=git.lines(revisions),
    )
    reverts = list(_reverts(repository, listing.decode().split()))
    return reverts + list(_relands(repository, revisions, [*known, *reverts]))


class Fate(NamedTuple):
    reverts: str | None = None
    reverted_by: str | None = None
    relanded_by: str | None = None
    """Set only while the change is in force again."""


def fates(links: Sequence[Link]) -> dict[str, Fate]:
    """What became of each linked commit, following reverts of reverts to their end."""
    undone_by = {link.target: link.sha for link in links if link.kind == "reverts"}
    redone_by = {link.target: link.sha for link in links if link.kind == "relands"}
    undoes = {link.sha: link.target for link in links if link.kind == "reverts"}
    return {
        sha: Fate(undoes.get(sha), *_outcome(sha, undone_by, redone_by))
        for sha in {*undoes, *undone_by}
    }


def _outcome(
    sha: str, undone_by: Mapping[str, str], redone_by: Mapping[str, str]
) -> tuple[str | None, str | None]:
    revert = reland = None
    landing: str | None = sha
    seen = set[str]()
    while landing and landing in undone_by and landing not in seen:
        seen.add(landing)
        revert = undone_by[landing]
        landing = reland = undone_by.get(revert) or redone_by.get(landing)
    return revert, reland


def _reverts(repository: Repository, shas: Sequence[str]) -> Iterator[Link]:
    commits = list(read_headers(repository, shas))
    names = list({name for commit in commits for name in _NAMED.findall(commit.message)})
    found = dict(zip(names, repository.find_commits(names) if names else (), strict=True))
    quoted: dict[str, str] = {}
    for commit in commits:
        targets = [sha for name in _NAMED.findall(commit.message) if (sha := found[name])]
        yield from (Link(commit.sha, "reverts", target) for target in targets)
        if not targets and (match := _REVERT.fullmatch(commit.subject)):
            quoted[commit.sha] = _gist(match[1])
    # A revert typed by hand, or of a commit since rebased, names only a subject.
    waiting: dict[str, str] = {}
    for sha, *_, subject in _log(repository, list(quoted)) if quoted else ():
        if revert := waiting.pop(_gist(subject), None):
            yield Link(revert, "reverts", sha)
        if sha in quoted:
            waiting[quoted.pop(sha)] = sha
        if not waiting and not quoted:
            return


def _relands(
    repository: Repository, revisions: Sequence[str], links: Sequence[Link]
) -> Iterator[Link]:
    revert_of = {link.target: link.sha for link in links if link.kind == "reverts"}
    involved = [*revert_of, *revert_of.values()]
    commits = {commit.sha: commit for commit in read_headers(repository, involved)}
    # For each subject, the reverted commits that had it, by when they were reverted.
    undone: dict[str, list[tuple[int, str]]] = {}
    for target, revert in revert_of.items():
        if (time := commits[revert].timestamp) is not None:
            insort(undone.setdefault(_gist(commits[target].subject), []), (time, target))
    passed = set[str]()
    for sha, time_text, author, subject in _log(repository, revisions) if undone else ():
        if sha in commits:
            passed.add(sha)
        marked = _RELAND.fullmatch(subject)
        gist = _gist(marked[1] if marked else subject)
        # Asking Git about ancestry would cost a walk for each pair, so order and time stand in.
        for time, target in reversed(undone.get(gist, ())):
            is_later = revert_of[target] not in passed and time <= int(time_text or 0)
            is_repeat = author == commits[target].author and len(gist.split()) >= _TELLING_WORDS
            if sha != target and is_later and (marked or is_repeat):
                yield Link(sha, "relands", target)
                break


def _log(repository: Repository, revisions: Sequence[str]) -> Iterator[list[str]]:
    """Sha, time, author and subject of each non-merge commit, newest first."""
    for entry in read_log(repository, revisions, "--no-merges", "--format=%H%n%ct%n%an%n%s"):
        yield entry.decode(errors="replace").split("\n", 3)


def _gist(subject: str) -> str:
    if "(#" in subject:
        subject = _PULL_NUMBER.sub("", subject)
    return subject.replace('"', "").strip(" '`.").casefold()
