"""The two lines of history to compare, and where they parted."""

import json
from dataclasses import dataclass, field
from posixpath import basename
from typing import NamedTuple

from commit_miner.errors import MinerError
from commit_miner.history import GitError, Repository
from commit_miner.history.fingerprints import title_of
from commit_miner.history.objects import read_tree
from commit_miner.history.presence import Tree
from commit_miner.trace.missing.layout import Layout

_FIRST_COMMITS = 30
_RECENT_COMMITS = 300


class Header(NamedTuple):
    authored: int
    parents: tuple[str, ...]
    title: str


@dataclass(frozen=True)
class Sides:
    """Commits are listed parents first."""

    upstream: Repository
    fork: Repository
    head: str
    tip: str
    base: str
    """The upstream commit that the branch started from."""
    is_related: bool
    offered: dict[str, Header]
    """Upstream's commits since `base`."""
    merged: dict[str, Header]
    """Those of them that are ancestors of the tip."""
    own: dict[str, Header]
    """The branch's commits that upstream lacks."""
    shared_backports: dict[str, Header]
    """Commits of both sides that may be backports: the branch was merged into upstream since."""
    layout: Layout
    copy: Tree | None = None
    """A folder or tarball whose files stand in for the tip's."""
    release: str | None = None
    """The release that the copy is nearest to."""
    renames: dict[str, str] = field(default_factory=dict)
    """The branch's own, old path to new. Filled in as its commits are read."""


def find_sides(upstream: Repository, start: str, fork: Repository, branch: str) -> Sides:
    """`start` names upstream's head, or is `BASE..HEAD` to say where the branch began."""
    given, dots, name = start.rpartition("..")
    head, tip = upstream.resolve(name or "HEAD"), fork.resolve(branch)
    base = upstream.resolve(given or "HEAD") if dots else None
    if upstream != fork and (upstream.cut_off or fork.cut_off):
        raise _shallow()
    # Git reads a quoted entry whole, whatever separators its path holds.
    objects = json.dumps(str(fork.common_dir / "objects"), ensure_ascii=False)
    joined = {} if upstream == fork else {"GIT_ALTERNATE_OBJECT_DIRECTORIES": objects}
    if upstream.object_format == fork.object_format:
        own = _list(upstream, tip, f"^{head}", env=joined)
    else:
        own = _list(fork, tip)
    chain = [tip]
    while chain[-1] in own and own[chain[-1]].parents:
        chain.append(own[chain[-1]].parents[0])
    shared = [parent for entry in own.values() for parent in entry.parents if parent not in own]
    is_related, layout = bool(shared) or not own, Layout()
    if not fork.cut_off.isdisjoint(own):
        raise _shallow()
    if is_related:
        base = base or (shared[0] if chain[-1] in own else chain[-1])
    else:
        imported = _import(fork, chain[::-1][:_FIRST_COMMITS])
        base = base or _closest(upstream, head, set(imported.values()))
        layout = _layout(read_tree(upstream, base), imported)
    offered = _list(upstream, head, f"^{base}")
    if not upstream.cut_off.isdisjoint(offered):
        raise _shallow()
    merged: dict[str, Header] = {}
    if is_related and (shared or [tip]) != [base]:
        unmerged = _list(upstream, head, f"^{base}", f"^{tip}", env=joined)
        merged = {sha: entry for sha, entry in offered.items() if sha not in unmerged}
    backports = _shared_backports(upstream, base, offered) if is_related else {}
    return Sides(
        upstream, fork, head, tip, base, is_related, offered, merged, own, backports, layout
    )


def _shared_backports(
    upstream: Repository, base: str, offered: dict[str, Header]
) -> dict[str, Header]:
    """Commits behind the fork point that have a subject or an author's time of one after it."""
    if all(p in offered or p == base for entry in offered.values() for p in entry.parents):
        return {}
    marks = {mark for entry in offered.values() for mark in (entry.title, entry.authored)}
    recent = _list(upstream, f"--max-count={_RECENT_COMMITS}", base)
    return {
        sha: entry
        for sha, entry in recent.items()
        if len(entry.parents) == 1 and not marks.isdisjoint((entry.title, entry.authored))
    }


def _list(
    repository: Repository, *revisions: str, env: dict[str, str] | None = None
) -> dict[str, Header]:
    options = ("--date-order", "--reverse", "-z", "--format=%H:%at:%P:%s")
    try:
        listing = repository.run("log", *options, *revisions, env=env).decode(errors="replace")
    except GitError as error:
        raise GitError(f"Git could not list the commits: {error}", "Try `git fsck`.") from None
    rows = (row.split(":", 3) for row in listing.split("\0")[:-1])
    return {
        sha: Header(int(time or 0), tuple(parents.split()), title_of(subject))
        for sha, time, parents, subject in rows
    }


def _import(fork: Repository, oldest_first: list[str]) -> dict[str, str]:
    """The tree of the early commit that brought in most files: a README often comes before it."""
    best, gain, size = dict[str, str](), 0, 0
    for sha in oldest_first:
        tree = read_tree(fork, sha)
        if len(tree) - size > gain:
            best, gain = tree, len(tree) - size
        size = len(tree)
    return best


def _closest(upstream: Repository, head: str, blobs: set[str]) -> str:
    """The oldest commit on upstream's main line that shares most files with the import."""
    listing = upstream.run(
        *("log", "--first-parent", "--reverse", "--root", "--raw", "--no-renames", "--no-abbrev"),
        *("--format=%H", head),
    )
    shared: dict[str, int] = {}
    sha, count = "", 0
    for line in filter(None, listing.decode(errors="replace").split("\n")):
        if line.startswith(":"):
            old, new = line.split()[2:4]
            count += (new in blobs) - (old in blobs)
        else:
            sha = line
        shared[sha] = count
    best = max(shared, key=shared.__getitem__)
    if shared[best] < 0.1 * min(len(blobs), len(read_tree(upstream, head))) or not shared[best]:
        raise MinerError(
            "The two sides share no history and almost no file, so the fork point is unknown",
            "Check that they are the same project. If so, say where the fork began: "
            "--from BASE..HEAD.",
        )
    return best


def _layout(original: dict[str, str], imported: dict[str, str]) -> Layout:
    places = {(blob, basename(path)): path for path, blob in original.items()}
    pairs = ((places.get((blob, basename(path))), path) for path, blob in imported.items())
    return Layout.of({place: path for place, path in pairs if place})


def _shallow() -> MinerError:
    return MinerError(
        "A shallow clone has cut off history that the comparison needs",
        "Run `git fetch --unshallow` in it.",
    )
