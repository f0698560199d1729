"""From a package's version to a commit of its repository."""

import re
from functools import cache

from commit_miner.audit.layout import Manifest, manifest_of, parse_manifest, read_manifests
from commit_miner.audit.packages import Package
from commit_miner.audit.records import Pin
from commit_miner.errors import MinerError
from commit_miner.history import Repository, git
from commit_miner.history.objects import read_blobs
from commit_miner.history.releases import Release, Releases, parse_version, pseudo_commit, read_tags

_NESTS_PACKAGES = ("cargo", "golang")  # Elsewhere, a root package bundles those below it.
_FLAVOUR = re.compile(r"-([a-z]{2,})$")
_REPACKAGED = ("deb", "rpm", "apk", "generic")


class Pins:
    """Finds the packages of one repository, and reads what they share only once."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.head = repository.resolve("HEAD")
        self.refs = str(repository.refs_digest(branches=False))
        self._tags = cache(lambda: read_tags(repository))
        self._manifests = cache(lambda sha, type_: read_manifests(repository, sha, type_))

    def releases(self, package: Package, folder: str) -> Releases:
        return Releases(self.repository, package.name, folder, self._tags())

    def find(self, package: Package) -> Pin:
        """Raises `MinerError` if no commit is known to be that version."""
        assert package.upstream
        now = manifest_of(package, self._manifests(self.head, package.type))
        folder = now.folder if now and not package.upstream.folder else package.upstream.folder
        releases = self.releases(package, folder)
        sha, tag = self._commit(package, releases, now)
        manifests = self._manifests(sha, package.type) + self._manifests(self.head, package.type)
        own = [one for one in (manifest_of(package, manifests), now) if one]
        folders = {one.folder for one in own} | ({folder} if folder or not own else set())
        others = {one.folder for one in manifests} - folders
        if "" in folders and (not own or package.type not in _NESTS_PACKAGES):
            others = set()
        later = [release.sha for release in later_releases(releases, package, sha, tag)]
        tips = dict.fromkeys([self.head, *reversed(later)])
        return Pin(sha, tag, tuple(sorted(folders)), tuple(sorted(others)), tuple(tips), self.refs)

    def commits_after(self, pin: Pin) -> list[str]:
        """Newest first."""
        revisions = git.lines([*pin.tips, f"^{pin.sha}"])
        return (
            self.repository.run("rev-list", "--topo-order", "--stdin", stdin=revisions)
            .decode()
            .split()
        )

    def _commit(
        self, package: Package, releases: Releases, manifest: Manifest | None
    ) -> tuple[str, str | None]:
        version = package.version or ""
        if stated := (package.upstream and package.upstream.revision) or pseudo_commit(version):
            sha = self.repository.resolve(stated)
            return sha, next((release.tag for release in releases if release.sha == sha), None)
        release = releases.find(version, repackaged=package.type in _REPACKAGED)
        if release and not self._is_anothers(release, package):
            return release.sha, release.tag
        if manifest and (bump := self._bump_to(version, package, manifest)):
            return bump, None
        raise MinerError(f"No tag of its repository is version {version}")

    def _is_anothers(self, release: Release, package: Package) -> bool:
        """In a monorepo, the project's own tag may have the package's number by chance."""
        manifests = self._manifests(release.sha, package.type)
        if release.package:
            return False
        if own := manifest_of(package, manifests):
            stated = parse_version(own.version)
            is_other = stated and stated.numbers and stated.numbers != release.version.numbers
            return bool(own.folder and is_other)
        # It did not exist yet.
        now = manifest_of(package, self._manifests(self.head, package.type))
        return bool(now and now.folder and manifests)

    def _bump_to(self, version: str, package: Package, manifest: Manifest) -> str | None:
        """For a version without a tag: the commit that first wrote it in the manifest."""
        search = ("log", "--format=%H", "--reverse", f'-S"{version}"', self.head)
        shas = self.repository.run(*search, "--", f":(literal){manifest.path}").decode().split()
        contents = read_blobs(self.repository, (f"{sha}:{manifest.path}" for sha in shas))
        for name, content in contents.items():
            then = parse_manifest(manifest.path, content)
            if package.is_called(then.name) and then.version == version:
                return name.partition(":")[0]
        return None


def later_releases(
    releases: Releases, package: Package, sha: str, tag: str | None
) -> list[Release]:
    """The final releases above a pin, lowest first."""
    own = next((release for release in releases if release.tag == tag), None)
    version = None if pseudo_commit(package.version or "") else parse_version(package.version or "")
    if own:
        later = list(releases.after(own))
    elif version:
        later = [release for release in releases.final if release.version > version]
    else:
        floor = releases.first_holding([sha]).get(sha)
        later = [floor, *releases.after(floor)] if floor else []
    # `4.18.0-amd` is another build of the project, and no upgrade from `4.17.21`.
    flavour = _FLAVOUR.findall(own.number if own else "")
    return [release for release in later if _FLAVOUR.findall(release.number) in ([], flavour)]
