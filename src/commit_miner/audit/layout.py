"""Which folder of a repository a package is made from, by the manifests in it."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from commit_miner.audit.packages import Package
from commit_miner.audit.records import Pin
from commit_miner.history import Commit, Repository, Role, role_of
from commit_miner.history.objects import read_blobs, read_tree
from commit_miner.trace.paths import is_manifest

_FILES = {
    "npm": ("package.json",),
    "cargo": ("Cargo.toml",),
    "golang": ("go.mod",),
    "pypi": ("pyproject.toml", "setup.cfg", "setup.py"),
}
_SECTION = re.compile(r"(?ms)^\[(?:package|project|tool\.poetry|metadata)\](.*?)(?=^\[|\Z)")
_NOT_SHIPPED = re.compile(r"(?:^|/)(?:examples?|bench(?:es|marks?)?|playground|fuzz|docs?)/")
_MOST_MANIFESTS = 3000


class Manifest(NamedTuple):
    path: str
    name: str
    version: str
    """Empty where the build works it out."""

    @property
    def folder(self) -> str:
        return dirname(self.path)


def read_manifests(repository: Repository, commit: str, type_: str) -> list[Manifest]:
    """Those of one kind of package, nearest the root first."""
    names = _FILES.get(type_)
    tree = read_tree(repository, commit) if names else {}
    paths = [p for p in tree if p.rpartition("/")[2] in (names or ()) and role_of(p) is Role.SOURCE]
    paths = sorted(paths, key=lambda path: path.count("/"))[:_MOST_MANIFESTS]
    contents = read_blobs(repository, map(tree.__getitem__, paths))
    found = (parse_manifest(p, contents.get(tree[p], b"")) for p in paths)
    return [manifest for manifest in found if manifest.name]


def manifest_of(package: Package, manifests: list[Manifest]) -> Manifest | None:
    return next((one for one in manifests if package.is_called(one.name)), None)


def changes_package(commit: Commit, pin: Pin, type_: str) -> bool:
    """Whether a commit changes code that the package ships."""
    if commit.problem:
        return True
    for file in commit.files:
        is_code = file.role in (Role.SOURCE, Role.VENDORED, Role.GENERATED)
        for path in filter(None, (file.path, file.old_path) if is_code else ()):
            owner = next((f for f in _parents(path) if f in pin.folders or f in pin.others), None)
            # A Python package is often a binding, built from code outside its own folder.
            is_own = owner in pin.folders or (owner is None and type_ == "pypi")
            inside = path.removeprefix(f"{owner}/")
            if is_own and not is_manifest(inside) and not _NOT_SHIPPED.search(inside):
                return True
    return False


def _parents(path: str) -> Iterator[str]:
    while path:
        yield (path := dirname(path))


def parse_manifest(path: str, raw: bytes) -> Manifest:
    content = raw.decode(errors="replace")
    if path.endswith("go.mod"):
        module = re.search(r'(?m)^module\s+"?([^\s"]+)', content)
        return Manifest(path, module[1] if module else "", "")
    if path.endswith((".toml", ".cfg")):
        content = "".join(_SECTION.findall(content))
    quote = "[\"']?" if path.endswith(".cfg") else "[\"']"
    name, version = (
        re.search(rf"""(?<![\w.-])"?{key}"?\s*[:=]\s*{quote}({value})""", content)
        for key, value in (("name", r"[\w@][\w./-]*"), ("version", r"\d[\w.+-]*"))
    )
    return Manifest(path, name[1] if name else "", version[1] if version else "")
