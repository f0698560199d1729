"""A repository's whole history in outline, and where an advisory's versions fall in it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from commit_miner.history import Repository
from commit_miner.history.objects import read_log
from commit_miner.trace.advisories.records import IDS, Advisory, normal_id
from commit_miner.trace.find.query import Query
from commit_miner.trace.releases import Tag, parse_version, read_tags, tags_of

MOST_COMMITS = 400_000
_LONGEST_BRANCH = 30
_MESSAGE_READ = 4000


class Outline(NamedTuple):
    parents: tuple[str, ...]
    time: int
    subject: str
    terms: frozenset[str]
    length: int
    ids: frozenset[str]


@dataclass(frozen=True)
class Window:
    """The commits that first shipped in the release that an advisory points to."""

    claim: str
    """The advisory's own words, such as `fixed in 1.2.3`."""
    name: str
    """As a range of tags."""
    is_exact: bool
    position: int
    size: int
    time: int


class Timeline:
    def __init__(self, repository: Repository, advisory: Advisory, query: Query) -> None:
        head, tags = repository.resolve("HEAD"), read_tags(repository)
        listing = ("for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes")
        tips = [head, *repository.look_up(*listing).split(), *(tag.sha for tag in tags)]
        self.commits = dict(_outlines(repository, tips, query))
        """Newest first, on every branch."""
        self.mainline = self._ancestors(head)
        claimed = list(filter(None, map(parse_version, (*advisory.fixed, *advisory.last_affected))))
        numbered = [
            tag
            for tag in tags_of(tags, advisory.packages, claimed)
            if tag.sha in self.commits
            and tag.version
            and (not tag.version.is_early or tag.version in claimed)
        ]
        self.tags: list[Tag] = []
        self.release: dict[str, int] = {}
        """Each commit's first release, as a position in `tags`; one past the end if it has none."""
        self._add_releases(numbered, head)
        self.windows = {window.position: window for window in self._windows(advisory, head)}
        starts = [v for v in map(parse_version, advisory.introduced) if v and v.numbers]
        is_bounded = starts and len(starts) == len(advisory.introduced)
        self.first_affected = sum(
            bool(tag.version and is_bounded and tag.version <= min(starts)) for tag in self.tags
        )
        """The fix is in none of this many lowest releases."""
        self.merged_by = dict(self._branches())
        """The merge that brought in each commit of a short branch."""

    def _ancestors(self, start: str, known: Container[str] = ()) -> set[str]:
        found, waiting = set[str](), [start]
        while waiting:
            sha = waiting.pop()
            if sha not in found and sha not in known and sha in self.commits:
                found.add(sha)
                waiting += self.commits[sha].parents
        return found

    def _add_releases(self, lowest_first: Sequence[Tag], head: str) -> None:
        at_commit = {tag.sha: tag for tag in lowest_first}
        for tag in lowest_first:
            new = self._ancestors(tag.sha, self.release)
            held = (at_commit[sha] for sha in new & at_commit.keys() if sha != tag.sha)
            if not any(map(tag.names_series_of, held)):
                self.release.update(dict.fromkeys(new, len(self.tags)))
                self.tags.append(tag)
        self.release.update(dict.fromkeys(self._ancestors(head, self.release), len(self.tags)))

    def _windows(self, advisory: Advisory, head: str) -> Iterator[Window]:
        versions = [tag.version for tag in self.tags if tag.version]
        sizes = Counter(self.release.values())
        ends = [*self.tags, Tag("HEAD", head, None, frozenset())]
        for text in advisory.fixed or advisory.last_affected:
            if not (version := parse_version(text)) or not versions or not version.numbers:
                continue
            at = (bisect_left if advisory.fixed else bisect_right)(versions, version)
            while 0 < at < len(versions) and not sizes[at]:  # A release that added no commit.
                at += -1 if advisory.fixed else 1
            name = f"{ends[at - 1].name}..{ends[at].name}" if at else ends[at].name
            claim = f"fixed in {text}" if advisory.fixed else f"affected up to {text}"
            is_exact = bool(advisory.fixed) and version in versions
            yield Window(claim, name, is_exact, at, sizes[at], self.commits[ends[at].sha].time)

    def _branches(self) -> Iterator[tuple[str, str]]:
        children = Counter(parent for commit in self.commits.values() for parent in commit.parents)
        for merge, commit in self.commits.items():
            for sha in commit.parents[1:]:
                for _ in range(_LONGEST_BRANCH):
                    if children[sha] != 1 or sha not in self.commits:
                        break
                    yield sha, merge
                    sha = next(iter(self.commits[sha].parents), "")


def _outlines(
    repository: Repository, tips: Iterable[str], query: Query
) -> Iterator[tuple[str, Outline]]:
    none = frozenset[str]()  # Shared, as most commits have neither terms nor ids.
    for entry in read_log(repository, tips, f"-{MOST_COMMITS}", "--format=%H:%ct:%P:%B"):
        sha, time, parents, message = entry[:_MESSAGE_READ].split(b":", 3)
        lowered = message.lower()
        has_id = b"cve" in lowered or b"-20" in lowered or b"ghsa" in lowered
        ids = IDS.findall(message.decode(errors="replace")) if has_id else ()
        outline = Outline(
            tuple(parents.decode().split()),
            int(time or 0),
            message.partition(b"\n")[0][:200].decode(errors="replace"),
            query.terms_in(message) or none,
            len(message),
            frozenset(map(normal_id, ids)) or none,
        )
        yield sha.decode(), outline
