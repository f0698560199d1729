"""`Cargo.lock`."""

from collections.abc import Iterator

from commit_miner.advisories.formats.fields import text, values
from commit_miner.audit.manifests.fields import from_git, name_of
from commit_miner.audit.packages import ECOSYSTEMS, Package


def read_cargo_lock(lock: object) -> Iterator[Package]:
    public = ECOSYSTEMS["cargo"]
    for entry in values(lock, "package"):
        name, version, source = name_of(entry), text(entry, "version"), text(entry, "source")
        if source.startswith("git+"):
            yield from_git("cargo", name, version, source)
        elif source:  # The workspace's own crates have none.
            is_public = source.rstrip("/").endswith((f"/rust-lang/{public}-index", f".{public}"))
            yield Package("cargo", name, version or None, is_private=not is_public)
