"""Whether an advisory is about this repository at all."""

import re
from posixpath import basename
from typing import Literal

from commit_miner.history import Repository
from commit_miner.history.objects import read_blobs, read_tree
from commit_miner.trace.advisories.records import Advisory

Kinship = Literal["own", "mentioned", "stranger", "unstated"]

_MANIFEST = re.compile(
    r"(^|/)(go\.mod|package\.json|composer\.json|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)"
    r"|pom\.xml|[^/]+\.gemspec|configure\.ac|CMakeLists\.txt|meson\.build)$"
)
_DECLARED = re.compile(
    r"""(?:^module\s+ | \bname["']?\s*[:=]\s*["']? | ^\s{0,4}<artifactId>
    | (?:AC_INIT|project)\(\W*) ([\w@./-]+)""",
    re.M | re.X,
)
_MOST_MANIFESTS = 200
_STANDARD_LIBRARY = {"stdlib", "toolchain"}  # Go's database names no repository for these.


def kinship(advisory: Advisory, repository: Repository, source: str) -> Kinship:
    """`own` if a package that it names is the repository, one of its folders or a package in it."""
    wanted = {_short(name) for name in advisory.packages} - _STANDARD_LIBRARY - {""}
    if not wanted:
        return "unstated"
    if _meets(wanted, {_short(source), _short(repository.origin or "")}):
        return "own"
    tree = read_tree(repository, repository.resolve("HEAD"))
    manifests = sorted(filter(_MANIFEST.search, tree), key=len)[:_MOST_MANIFESTS]
    readmes = [path for path in tree if path.lower().startswith("readme")]
    blobs = read_blobs(repository, (tree[path] for path in (*manifests, *readmes)))
    texts = [blob.decode(errors="replace") for blob in blobs.values()]
    declared = {_short(name) for text in texts for name in _DECLARED.findall(text)}
    folders = {_short(path.removeprefix("src/").partition("/")[0]) for path in tree if "/" in path}
    if _meets(wanted, declared) or wanted & folders:
        return "own"
    everything = _plain(" ".join((*texts, *tree)))
    return "mentioned" if any(name in everything for name in wanted) else "stranger"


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
