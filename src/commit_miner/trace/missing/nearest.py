"""Which release a folder or tarball was copied from, judged from its files alone."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from commit_miner.errors import MinerError
from commit_miner.history import Repository, Role, role_of
from commit_miner.history.presence import Objects, Tree, read_copy
from commit_miner.history.presence.text import search_keys
from commit_miner.history.presence.trees import Blobs
from commit_miner.history.releases import Releases
from commit_miner.trace.missing.layout import Layout
from commit_miner.trace.missing.sides import Sides, find_sides
from commit_miner.trace.words import likeness

_SAMPLED_RELEASES = 6
_SAMPLED_FILES = 400
_FILES_COMPARED = 50
_UNTAGGED_COMMITS = 200
_ALIKE = 0.5


def sides_of_copy(upstream: Repository, start: str, path: str | os.PathLike[str]) -> Sides:
    """`start` names upstream's head, or is `BASE..HEAD` to say what was copied."""
    copy = read_copy(path, upstream.object_format)
    given, dots, name = start.rpartition("..")
    head = upstream.resolve(name or "HEAD")
    with Objects(upstream) as objects:
        matcher = _Matcher(copy, objects)
        if dots:
            origin, release = upstream.resolve(given or "HEAD"), None
        else:
            tags = {release.sha: release.tag for release in reversed(Releases(upstream).final)}
            origin = matcher.nearest(
                [*reversed(tags), head] if tags else _main_line(upstream, head)
            )
            release = tags.get(origin)
        pairs = dict(matcher.pairs(objects.tree(origin), list(copy.files)))
    if not pairs:
        raise MinerError(
            f"No file in {os.fspath(path)} is like one of upstream's",
            "Check that it is a copy of this project, under the same file names.",
        )
    sides = find_sides(upstream, start if dots else head, upstream, origin)
    return replace(sides, layout=Layout.of(pairs), copy=copy, release=release)


def _main_line(upstream: Repository, head: str) -> list[str]:
    """Without releases, commits evenly spread over upstream's history, oldest first."""
    shas = upstream.run("rev-list", "--first-parent", head).decode().split()
    return shas[:: 1 + len(shas) // _UNTAGGED_COMMITS][::-1]


class _Matcher:
    def __init__(self, copy: Tree, objects: Objects) -> None:
        self._copy = copy
        self._objects = objects
        self._lines = lru_cache(maxsize=300)(_lines_of)

    def nearest(self, shas: Sequence[str]) -> str:
        """The commit whose files are most like the copy's; the first of equals."""
        names = self._upstream_names(shas)
        versions = {sha: self._versions(self._objects.tree(sha), names) for sha in shas}
        same = {
            sha: sum(self._copy.files[path] == blob for path, blob in blobs.items())
            for sha, blobs in versions.items()
        }
        # Identical files are cheap to count, and lines tell apart what is left.
        least = max(same.values()) * 0.7 - 2
        close = [sha for sha in shas if same[sha] >= least]
        telling = [path for path in names if len({versions[sha].get(path) for sha in close}) > 1]
        distances = dict.fromkeys(close, 0)
        for path in _spread(telling, _FILES_COMPARED):
            ours = self._lines(self._copy.blobs, self._copy.files[path])
            blobs = {versions[sha].get(path) for sha in close}
            apart = {blob: len(ours ^ self._lines(self._objects, blob)) for blob in blobs}
            for sha in close:
                distances[sha] += apart[versions[sha].get(path)]
        return min(close, key=lambda sha: (distances[sha], -same[sha]))

    def pairs(self, tree: Tree, paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Each of these paths of the copy that has a like namesake in the tree, after that one.

        The best pair for an upstream file comes last.
        """
        found = [
            (self._likeness(tree.files[theirs], self._copy.files[ours]), theirs, ours)
            for ours in paths
            for theirs in tree.namesakes(ours)
        ]
        best = {ours: (alike, theirs, ours) for alike, theirs, ours in sorted(found)}
        return ((theirs, ours) for alike, theirs, ours in sorted(best.values()) if alike >= _ALIKE)

    def _upstream_names(self, shas: Sequence[str]) -> dict[str, set[str]]:
        """For a sample of the copy's files, the paths that upstream has had them under."""
        names = defaultdict[str, set[str]](set)
        trees = [self._objects.tree(sha) for sha in _spread(shas[::-1], _SAMPLED_RELEASES)]
        known = [path for path in self._copy.files if any(t.namesakes(path) for t in trees)]
        code = [path for path in known if role_of(path) not in (Role.DOCS, Role.TEST)] or known
        sample = _spread(code, _SAMPLED_FILES)
        for tree in trees:
            for path in sample:
                names[path].update(tree.namesakes(path)[:3])
        return names

    def _versions(self, tree: Tree, names: Mapping[str, set[str]]) -> dict[str, str]:
        """The tree's blob for each of those files."""
        found = {}
        for ours, theirs in names.items():
            if blobs := list(filter(None, map(tree.files.get, sorted(theirs)))):
                own = self._copy.files[ours]
                found[ours] = max(blobs, key=lambda b: len(blobs) > 1 and self._likeness(b, own))
        return found

    def _likeness(self, theirs: str, ours: str) -> float:
        lines = self._lines(self._copy.blobs, ours)
        if theirs == ours:  # Empty and tiny files are the same in any two projects.
            return 1.0 if lines else 0.0
        return likeness(self._lines(self._objects, theirs), lines)


def _lines_of(blobs: Blobs, blob: str | None) -> frozenset[int]:
    content = blobs.content(blob) if blob else None
    return frozenset(map(hash, search_keys(content or b"")))


def _spread(items: Sequence[str], most: int) -> Sequence[str]:
    return items[:: 1 + (len(items) - 1) // most] if items else items
