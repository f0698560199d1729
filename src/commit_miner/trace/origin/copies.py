"""The releases that carry a change, by ancestry or as a backport."""

from collections.abc import Iterable, Sequence
from functools import cache

from commit_miner.history import Commit, GitError, Repository, git, read_commits, read_headers
from commit_miner.history.objects import read_log
from commit_miner.history.reverts import fates, find_links
from commit_miner.trace.missing.fingerprints import Fingerprint, fingerprint, title_of
from commit_miner.trace.missing.matching import Branch
from commit_miner.trace.missing.tip import Tip
from commit_miner.trace.origin.graph import SUBJECT_KEPT, Graph

_DAY = 86_400
_HEAD_START = 120 * _DAY  # A stable branch may get a fix well before the main one does.
_MOST_READ = 120
_MOST_PATHS = 20


def find_copies(repository: Repository, graph: Graph, sha: str, paths: Sequence[str]) -> list[str]:
    """Backports of a commit that put it in more releases. `paths` say where to look for them."""
    own, time = graph.releases(sha), graph.nodes[sha].time
    others = graph.all_releases & ~own
    elsewhere = {
        other
        for other, node in graph.nodes.items()
        if node.holders & others and node.time >= time - _HEAD_START and not node.is_merge
    }
    if not elsewhere:
        return []
    # What every release with the commit also holds is its past, unless a branch was merged back.
    beside = sorted(other for other in elsewhere if graph.releases(other) & own != own or not own)
    touching = _touching(repository, beside, paths)
    touching.sort(key=lambda other: abs(graph.nodes[other].time - time))
    titled = namesakes(repository, graph, sha, elsewhere)
    return confirm_copies(repository, sha, list(dict.fromkeys([*titled, *touching])))


def namesakes(
    repository: Repository, graph: Graph, sha: str, among: Iterable[str] | None = None
) -> list[str]:
    """Other commits with the same subject, give or take what backporting adds."""
    title = title_of(next(read_headers(repository, [sha])).subject[:SUBJECT_KEPT])
    word = max(title.encode().split(), key=len, default=b"")
    return sorted(
        other
        for other in (graph.nodes if among is None else among)
        if title
        and word in (subject := graph.nodes[other].subject).lower()
        and title_of(subject.decode(errors="replace")) == title
        and other != sha
    )


def confirm_copies(repository: Repository, sha: str, shas: Sequence[str]) -> list[str]:
    """Those of `shas` that make the same change as a commit."""
    if not (shas := shas[:_MOST_READ]):
        return []
    entries = read_log(repository, [sha, *shas], "--no-walk", "--format=%H:%at")
    times = {name.decode(): int(time or 0) for name, time in (e.split(b":") for e in entries)}
    (commit,) = read_commits(repository, [sha], first_parent=True)
    original = fingerprint(commit, times[sha])
    return [
        other.sha
        for other in read_commits(repository, shas)
        if _is_copy(repository, commit, original, fingerprint(other, times[other.sha]))
    ]


def in_force(repository: Repository, graph: Graph, shas: Sequence[str]) -> int:
    """The releases that hold one of these commits, and not only a revert of it."""
    releases = 0
    for sha in shas:
        held = graph.releases(sha)
        node = graph.nodes[sha]
        later = [
            other
            for other, after in graph.nodes.items()
            if b"evert" in after.subject and after.holders & held and after.time >= node.time
        ]
        if held and _mentioned(repository, later, sha, node.subject):
            tips = [tag.sha for at, tag in enumerate(graph.tags) if held >> at & 1]
            links = find_links(repository, [*tips, f"^{sha}"])
            for at in range(len(graph.tags)):
                fate = fates([x for x in links if graph.releases(x.sha) >> at & 1]).get(sha)
                if fate and fate.reverted_by and not fate.relanded_by:
                    held &= ~(1 << at)
        releases |= held
    return releases


def _mentioned(repository: Repository, shas: Sequence[str], sha: str, subject: bytes) -> bool:
    if not shas:
        return False
    text = repository.run("log", "--stdin", "--no-walk", "--format=%B", stdin=git.lines(shas))
    return sha[:7].encode() in text or subject[:40] in text


def _touching(repository: Repository, shas: Sequence[str], paths: Sequence[str]) -> list[str]:
    if not shas or not paths:
        return []
    specs = [f":(literal){path}" for path in paths[:_MOST_PATHS]]
    try:
        listing = repository.run(
            "rev-list", "--stdin", "--no-walk", "--", *specs, stdin=git.lines(shas)
        )
    except GitError:  # A partial clone may lack trees.
        return []
    return listing.decode().split()


def _is_copy(
    repository: Repository, commit: Commit, original: Fingerprint, other: Fingerprint
) -> bool:
    standing = cache(lambda: Tip(repository, other.sha, {}).standing(commit))
    return bool(Branch([other]).matches(original, original.paths, standing))
