"""A package's releases, and the questions that are asked of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from commit_miner.history import git
from commit_miner.history.releases.packages import releases_of
from commit_miner.history.releases.tags import Release, Tag, numbered, read_tags
from commit_miner.history.releases.versions import (
    Stage,
    Version,
    parse_version,
    pseudo_commit,
    upstream_version,
)

if TYPE_CHECKING:
    from commit_miner.history.repository import Repository

_BUILD = re.compile(r"\+.*|-(?:jre\d*|android)$")


class Releases:
    """The releases of one package, pre-releases included, lowest version first.

    `package` is a name as its registry spells it, and `folder` is a path in or to the package.
    With neither, or if no tag names the package, these are the project's own releases. A monorepo
    may have none of its own. Then an unknown `package` has no releases, and otherwise these are
    the releases of all its packages, oldest first. `tags` saves reading them again.
    """

    def __init__(
        self,
        repository: "Repository",
        package: str = "",
        folder: str = "",
        tags: Sequence[Tag] | None = None,
    ) -> None:
        self._repository = repository
        tags = read_tags(repository) if tags is None else tags
        project = repository.names if tags else []
        found = numbered(tags, [*project, package.lower()])
        self.all = tuple(releases_of(found, project, package, folder))
        self.final = tuple(release for release in self.all if not release.is_prerelease)
        self._by_numbers = defaultdict[tuple[int, ...], list[Release]](list)
        for release in self.all:
            self._by_numbers[release.version.numbers].append(release)

    def __iter__(self) -> Iterator[Release]:
        return iter(self.all)

    def __len__(self) -> int:
        return len(self.all)

    def find(self, version: str, *, repackaged: bool = False) -> Release | None:
        """The release for a version or tag, or None. A near version never stands in for it.

        A suffix that only the tags have may be left out, so 7.7 finds `V_7_7_P1`. If the version
        may be `repackaged` by a distribution, `1:1.2.0-3` finds `v1.2.0`.
        """
        if tagged := [release for release in self.all if release.tag == version]:
            return tagged[0]
        spellings = [version, _BUILD.sub("", version)]
        if repackaged and not pseudo_commit(version):
            upstream = upstream_version(version)
            # Debian writes ImageMagick's 7.1.0-30 as 7.1.0.30.
            spellings += [upstream, re.sub(r"^(\d+\.\d+\.\d+)\.", r"\1-", upstream)]
        versions = [parsed for parsed in map(parse_version, spellings) if parsed]
        for wanted in versions:
            alike = self._by_numbers.get(wanted.numbers, [])
            matches = [r for r in alike if wanted in (r.version, parse_version(r.number))]
            # 7.1.0-99, which has no tag, must not come to mean 7.1.0 and so 7.1.0-0.
            is_cut = wanted != versions[0]
            matches = matches or [r for r in alike if _adds_suffix(r.version, wanted, is_cut)][:1]
            if matches:
                return matches[0] if len({release.sha for release in matches}) == 1 else None
        return None

    def after(self, release: Release) -> tuple[Release, ...]:
        """The later releases, without pre-releases."""
        return tuple(r for r in self.all[self.all.index(release) + 1 :] if not r.is_prerelease)

    def first_holding(
        self, commits: Iterable[str], among: Sequence[Release] | None = None
    ) -> dict[str, Release]:
        """For each full commit id, the first of `among` that descends from it, in one walk.

        `among` defaults to the final releases. A commit that none holds is left out.
        """
        among = self.final if among is None else among
        wanted, found = set(commits), dict[str, Release]()
        if not wanted or not among:
            return found
        never = len(among)
        ranks = {release.sha.encode(): at for at, release in reversed(list(enumerate(among)))}
        listing = self._repository.stream(
            *("rev-list", "--topo-order", "--parents", "--ignore-missing", "--stdin"),
            stdin=git.lines([*(release.sha for release in among), *wanted]),
        )
        with closing(listing):
            for commit, *parents in map(bytes.split, git.split(listing, b"\n")):
                rank = ranks.pop(commit, never)
                for parent in parents:
                    if rank < ranks.get(parent, never):
                        ranks[parent] = rank
                if (sha := commit.decode()) in wanted:
                    wanted.remove(sha)
                    if rank < never:
                        found[sha] = among[rank]
                    if not wanted:
                        break
        return found


def _adds_suffix(tagged: Version, wanted: Version, is_cut: bool) -> bool:
    """Whether a tag only adds a date, patch level or word. A letter makes another version."""
    if wanted.stage != Stage.FINAL or tagged.stage != Stage.LATER:
        return False
    word, number = tagged.suffix[0]
    if not word:
        return number > 19_000_000 or (number <= 1 and not is_cut)
    if word == "p":
        return tagged.suffix[1:] == (("", 1),)
    return word not in ("post", "sp", "hotfix") and len(word) > 2
