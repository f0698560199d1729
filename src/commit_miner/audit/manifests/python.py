"""`uv.lock`, `poetry.lock` and `pylock.toml`."""

import re
from collections.abc import Iterator

from commit_miner.advisories.formats.fields import text, values
from commit_miner.audit.manifests.fields import from_git, name_of
from commit_miner.audit.packages import Package

# How the public index lays its files out, on whatever host serves them.
_PUBLIC_FILE = re.compile(r"/packages/\w\w/\w\w/\w{60}/")


def read_uv(lock: object) -> Iterator[Package]:
    for entry in values(lock, "package"):
        name, version = name_of(entry), text(entry, "version")
        if url := text(entry, "source.git"):
            yield from_git("pypi", name, version, url)
        elif not text(entry, "source.editable", "source.virtual", "source.directory"):
            yield _from_index(name, version, text(entry, "source.registry"))


def read_poetry(lock: object) -> Iterator[Package]:
    for entry in values(lock, "package"):
        name, version = name_of(entry), text(entry, "version")
        kind, url = text(entry, "source.type").lower(), text(entry, "source.url")
        if kind == "git":
            revision = text(entry, "source.resolved_reference", "source.reference")
            yield from_git("pypi", name, version, url, revision, text(entry, "source.subdirectory"))
        elif not kind:
            yield Package("pypi", name, version or None)
        elif kind != "directory":
            yield _from_index(name, version, url if kind == "legacy" else "")


def read_pylock(lock: object) -> Iterator[Package]:
    for entry in values(lock, "packages"):
        name, version = name_of(entry), text(entry, "version")
        if url := text(entry, "vcs.url"):
            where = (text(entry, "vcs.commit-id"), text(entry, "vcs.subdirectory"))
            yield from_git("pypi", name, version, url, *where)
        elif not text(entry, "index") and _PUBLIC_FILE.search(
            text(entry, "wheels.url", "sdist.url")
        ):
            yield Package("pypi", name, version or None)
        elif not text(entry, "directory.path"):
            yield _from_index(name, version, text(entry, "index"))


def _from_index(name: str, version: str, index: str) -> Package:
    """Without an index, it was taken from a file or a URL."""
    return Package("pypi", name, version or None, index or None, is_private=not index)
