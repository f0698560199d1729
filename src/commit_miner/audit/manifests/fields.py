"""What the readers of structured manifests share."""

from commit_miner.advisories.formats.fields import text
from commit_miner.audit.packages import Package, Upstream


def name_of(entry: object) -> str:
    if not (name := text(entry, "name")):
        raise ValueError("a package has no name")
    return name


def from_git(
    type_: str, name: str, version: str, url: str, revision: str = "", folder: str = ""
) -> Package:
    """A package that was taken from a repository, so that no registry knows it."""
    upstream = Upstream.untrusted(url)
    if upstream:
        upstream = Upstream(upstream.url, folder or upstream.folder, revision or upstream.revision)
    return Package(type_, name, version or None, is_private=True, upstream=upstream)
