"""Commits whose messages point at one another. They only propose: the files decide."""

import re
from collections.abc import Iterable, Iterator, Sequence

from commit_miner.advisories.ids import find_ids
from commit_miner.history import Commit, Repository, citations, git, read_commits, read_headers
from commit_miner.history.presence import Objects
from commit_miner.trace.origin.content import ContentCheck
from commit_miner.trace.origin.graph import Graph

_PULL_NUMBER = re.compile(r"\(#\d{1,9}\)")
_MOST_MENTIONS = 100
_TELLING_WORDS = 3  # "Fix typo" recurs without being the same change.


def find_mentions(repository: Repository, commit: Commit, revisions: Iterable[str]) -> list[str]:
    """The commits in `revisions` that point at a commit, as its backports and reverts usually do.

    They give its id, subject, pull request or advisory. The newest come first.
    """
    subject = _PULL_NUMBER.sub("", commit.subject[:100]).strip()
    texts = [
        commit.sha[:7],
        *[subject] * (len(subject.split()) >= _TELLING_WORDS),
        *_PULL_NUMBER.findall(commit.subject)[:2],
        *find_ids(commit.message)[:4],
    ]
    listing = repository.run(
        *("rev-list", "--stdin", "--fixed-strings", "--regexp-ignore-case"),
        f"--max-count={_MOST_MENTIONS}",
        *(f"--grep={text}" for text in texts if text.isprintable()),
        stdin=git.lines(revisions),
    )
    return [sha for sha in listing.decode().split() if sha != commit.sha]


def named_causes(objects: Objects, graph: Graph, fix: Commit) -> Iterator[tuple[Commit, str]]:
    """The earlier commits that a fix's message blames, each with how it says so."""
    ways = {citations.FIXES: "a Fixes: trailer names it", citations.BLAMED: "the message blames it"}
    for pattern, basis in ways.items():
        names = citations.cited(pattern, fix.message)
        found = filter(None, objects.repository.find_commits(names) if names else ())
        copies = (_copy_before(objects, graph, fix, sha) for sha in found if sha != fix.sha)
        if shas := list(dict.fromkeys(sha for copy in copies for sha in copy)):
            yield from ((commit, basis) for commit in read_headers(objects.repository, shas))
            return


def _copy_before(objects: Objects, graph: Graph, fix: Commit, sha: str) -> Sequence[str]:
    """A backported fix still names the main branch's commit, and not this branch's copy of it."""
    if graph.holds(fix.sha, sha):
        return [sha]
    (named,) = read_commits(objects.repository, [sha], first_parent=True)
    check = ContentCheck(objects, named, ())
    mentions = find_mentions(objects.repository, named, [*fix.parents, f"^{sha}"])
    return [other for other in mentions if check.state(other) == "fixed"][-1:]
