"""Whether an advisory is about this repository at all."""

import re
from functools import cached_property
from posixpath import basename
from typing import Literal

from commit_miner.advisories.model import Advisory, Affected
from commit_miner.history import Repository
from commit_miner.history.objects import read_blobs, read_tree
from commit_miner.trace.paths import declares_package

Relation = Literal["own", "mentioned", "unrelated", "unstated"]

_DECLARED = re.compile(
    r"""(?:^module\s+ | \bname["']?\s*[:=]\s*["']? | ^\s{0,4}<artifactId>
    | (?:AC_INIT|project)\(\W*) ([\w@./-]+)""",
    re.M | re.X,
)
_MOST_MANIFESTS = 200
_STANDARD_LIBRARY = {"stdlib", "toolchain"}  # Go's database names no repository for these.


class Project:
    """The names that a repository goes by."""

    def __init__(self, repository: Repository, source: str) -> None:
        self._repository = repository
        self._names = {_short(source), _short(repository.origin or "")}

    def relation(self, advisory: Advisory) -> Relation:
        """`own` if a package that it names is the repository, or a folder or package in it."""
        wanted = {_short(name) for name in advisory.packages} - _STANDARD_LIBRARY - {""}
        if not wanted:
            return "unstated"
        if self._is_own(wanted):
            return "own"
        everything = _plain(" ".join((*self._texts, *self._tree)))
        return "mentioned" if any(name in everything for name in wanted) else "unrelated"

    def affected(self, advisory: Advisory) -> list[Affected]:
        """Without the products that only bundle this one, whose versions are not its own."""
        every = list(advisory.affected)
        if len({one.name for one in every}) < 2:
            return every
        return [one for one in every if self._is_own({_short(one.name)} - {""})] or every

    def _is_own(self, wanted: set[str]) -> bool:
        return (
            _meets(wanted, self._names)
            or _meets(wanted, self._declared)
            or not wanted.isdisjoint(self._folders)
        )

    @cached_property
    def _tree(self) -> dict[str, str]:
        return read_tree(self._repository, self._repository.resolve("HEAD"))

    @cached_property
    def _texts(self) -> list[str]:
        manifests = sorted(filter(declares_package, self._tree), key=len)[:_MOST_MANIFESTS]
        readmes = [path for path in self._tree if path.lower().startswith("readme")]
        blobs = read_blobs(self._repository, (self._tree[path] for path in (*manifests, *readmes)))
        return [blob.decode(errors="replace") for blob in blobs.values()]

    @cached_property
    def _declared(self) -> set[str]:
        return {_short(name) for text in self._texts for name in _DECLARED.findall(text)}

    @cached_property
    def _folders(self) -> set[str]:
        tops = {path.removeprefix("src/").partition("/")[0] for path in self._tree if "/" in path}
        return set(map(_short, tops))


def _meets(wanted: set[str], known: set[str]) -> bool:
    """`matrix-synapse` and `Apache Struts` are the projects `synapse` and `struts`."""
    return any(name.endswith(own) for name in wanted for own in known if own[3:]) or (
        not wanted.isdisjoint(known)
    )


def _short(name: str) -> str:
    name = re.sub(r"([/.]v\d+|\.git|/)+$", "", name.replace("\\", "/"))
    return _plain(basename(name).rpartition(":")[2])


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
