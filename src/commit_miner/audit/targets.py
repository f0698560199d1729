"""From what was typed to the packages to audit."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from commit_miner.audit.manifests.reading import MOST_PACKAGES, Read, manifests_in, read_manifest
from commit_miner.audit.packages import Package, Upstream, plain_name
from commit_miner.errors import MinerError

_LONGEST_NAME = 200


def read_targets(targets: Sequence[str], sources: Mapping[str, str], read: Read) -> list[Package]:
    """Each package once. `sources` gives repositories by a package's name or URL."""
    found = dict[tuple[str, object], Package]()
    for target in targets:
        for package in _packages(target, read):
            package = _with_source(package, sources)
            # One that another manifest pins, or knows the source of, says all that is needed.
            key = (plain_name(package.purl), package.upstream if package.is_private else None)
            found[key] = package if key not in found or package.upstream else found[key]
    pinned = {plain_name(p.without_version) for p in found.values() if p.version}
    packages = [p for p in found.values() if p.version or p.upstream or _is_alone(p, pinned)]
    if len(packages) > MOST_PACKAGES:
        raise MinerError(f"That is over the limit of {MOST_PACKAGES:,} packages", "Split it.")
    if not packages:
        raise MinerError(f"No dependency is listed in {name_of(targets)}", "Lock them first.")
    for name in sources:
        if not any(_is_named(package, name) for package in packages):
            raise MinerError(f"--source names {name}, which is no package here", "Check the name.")
    return packages


def name_of(targets: Sequence[str]) -> str:
    """What the audit is listed and watched under."""
    names = sorted(t.partition("?")[0] if is_purl(t) else str(Path(t).absolute()) for t in targets)
    if len(whole := " ".join(names)) <= _LONGEST_NAME or len(names) == 1:
        return whole
    digest = hashlib.sha256(os.fsencode(whole)).hexdigest()[:12]
    return f"{names[0]} and {len(names) - 1:,} more ({digest})"


def is_purl(target: str) -> bool:
    return target.lower().startswith("pkg:")


def _packages(target: str, read: Read) -> list[Package]:
    if is_purl(target):
        return [Package.from_purl(target, is_trusted=True)]
    paths = manifests_in(Path(target)) if os.path.isdir(target) else [Path(target)]  # noqa: PTH112
    packages = []
    for path in paths:
        try:
            packages += read_manifest(path, read)
        except MinerError as error:
            if len(paths) == 1:
                raise
            # One stray file must not keep a whole project from its audit.
            name = path.relative_to(target).as_posix()
            packages.append(Package("generic", name, problem=f"{error}. {error.hint}"))
    return packages


def _with_source(package: Package, sources: Mapping[str, str]) -> Package:
    for name, source in sources.items():
        if _is_named(package, name):
            return replace(package, upstream=Upstream.parse(source))
    return package


def _is_named(package: Package, name: str) -> bool:
    return package.is_called(name) or name in (package.purl, package.without_version)


def _is_alone(package: Package, pinned: set[str]) -> bool:
    return plain_name(package.without_version) not in pinned
