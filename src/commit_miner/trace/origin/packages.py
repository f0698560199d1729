"""The releases that ship the code that a fix changes."""

from collections.abc import Iterator, Sequence

from commit_miner.history import Commit
from commit_miner.history.presence import Objects
from commit_miner.history.releases import Release, Releases, Tag
from commit_miner.trace.origin.lines import code_files


def releases_for(
    objects: Objects, tags: Sequence[Tag], fix: Commit, earlier_paths: Sequence[str]
) -> list[Tag]:
    """Those of each package that the fix changes; or all tags, if none of them has a version."""
    by_folder = {f.path.rpartition("/")[0]: f.path for f in code_files(fix) or fix.files[:1]}
    found = dict.fromkeys(
        Tag(release.tag, release.sha, release.time)
        for path in by_folder.values() or [""]
        for release in _shipping(objects, tags, path, earlier_paths)
    )
    return list(found) or sorted(tags, key=lambda tag: tag.time)


def _shipping(
    objects: Objects, tags: Sequence[Tag], path: str, earlier_paths: Sequence[str]
) -> Iterator[Release]:
    releases = Releases(objects.repository, folder=path, tags=tags).all
    yield from releases
    # A library that was merged into a folder brings its tags along, and ships with the project.
    unprefixed = [earlier for earlier in earlier_paths if path.endswith(f"/{earlier}")]
    if releases and any(earlier in objects.tree(releases[-1].sha).files for earlier in unprefixed):
        yield from Releases(objects.repository, tags=tags)
