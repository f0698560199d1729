"""`package-lock.json`, in its three versions."""

from collections.abc import Iterator, Mapping

from commit_miner.advisories.formats.fields import text, values
from commit_miner.audit.manifests.fields import from_git
from commit_miner.audit.packages import Package


def read_package_lock(lock: object) -> Iterator[Package]:
    if not (installed := list(_named(lock, "packages"))):
        yield from _nested(lock)
    for path, entry in installed:
        _, is_installed, name = path.rpartition("node_modules/")
        if is_installed and not any(values(entry, "link")):
            yield from _package(text(entry, "name") or name, entry)


def _nested(entry: object) -> Iterator[Package]:
    for name, dependency in _named(entry, "dependencies"):
        yield from _package(name, dependency)
        yield from _nested(dependency)


def _named(entry: object, key: str) -> Iterator[tuple[str, object]]:
    for table in values(entry, key):
        if not isinstance(table, Mapping):
            raise ValueError(f"its {key} are not an object")
        yield from table.items()


def _package(name: str, entry: object) -> Iterator[Package]:
    version, resolved = text(entry, "version"), text(entry, "resolved")
    if version.startswith("npm:"):  # An alias, as the first version writes it.
        name, _, version = version.removeprefix("npm:").rpartition("@")
    elif ":" in version:
        version, resolved = "", version
    index, is_from_index, _ = resolved.partition(f"/{name}/-/")
    if resolved.startswith(("git", "bitbucket:")):
        yield from_git("npm", name, version, resolved)
    elif is_from_index or not resolved:
        yield Package("npm", name, version or None, index or None)
    elif version or not resolved.startswith("file:"):
        yield Package("npm", name, version or None, is_private=True)
