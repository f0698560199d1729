"""Finding manifests, telling their format, and reading them as packages."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from commit_miner.audit.manifests import cargo, golang, npm, python, requirements, sbom
from commit_miner.audit.packages import Package
from commit_miner.errors import MinerError
from commit_miner.tables import parse_list

MOST_PACKAGES = 50_000
MOST_CHARACTERS = 64 << 20

Read = Callable[[Path], str]

_FORMATS = (
    "uv.lock, poetry.lock, pylock.toml, requirements.txt, package-lock.json, Cargo.lock, go.mod, "
    "CycloneDX or SPDX in JSON, or package URLs"
)
_KNOWN = re.compile(
    r"""(uv|poetry|cargo)\.lock | pylock(\.[^.]+)?\.toml | go\.mod | (.*[-_.])?requirements.*\.txt
    | package-lock\.json | npm-shrinkwrap\.json | (.*[-_.])?(s?bom|cdx|spdx|cyclonedx)\.json""",
    re.IGNORECASE | re.VERBOSE,
)
_UNKNOWN = re.compile(
    r"(yarn|gemfile|composer|pipfile|pdm|bun|mix|pubspec)\.lock|pnpm-lock\.yaml", re.IGNORECASE
)
_NOT_OURS = re.compile(
    r"\..*|node_modules|vendor|third.party|target|venv|site-packages|testdata|(__)?fixtures(__)?"
)


def manifests_in(folder: Path) -> list[Path]:
    """Those of the project and its subprojects, and not those of what it has installed."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _NOT_OURS.fullmatch(name))
        for name in sorted(names):
            is_requirements = Path(parent).name == "requirements" and name.endswith(".txt")
            if is_requirements or _KNOWN.fullmatch(name) or _UNKNOWN.fullmatch(name):
                found.append(Path(parent, name))
    if not found:
        raise MinerError(f"{folder} holds no lockfile or SBOM", f"Name one: {_FORMATS}.")
    return [path for path in found if path.is_file()]


def read_manifest(path: Path, read: Read) -> list[Package]:
    """Its packages, without the project's own. `read` also reads any file that it includes."""
    if _UNKNOWN.fullmatch(path.name):
        how = "make a CycloneDX SBOM of it, and audit that"
        return [Package("generic", path.name, problem=f"This format is not read: {how}.")]
    if len(text := read(path)) > MOST_CHARACTERS:
        raise MinerError(f"{path} is over the limit of {MOST_CHARACTERS >> 20} MB", "Split it.")
    if not text.strip():
        raise MinerError(f"{path} is empty", "Lock the project's dependencies first.")
    try:
        packages = list[Package]()
        for package in _packages(path, text, read):
            packages.append(package)
            if len(packages) > MOST_PACKAGES:
                raise MinerError(f"{path} has over {MOST_PACKAGES:,} packages", "Split it.")
    except (ValueError, RecursionError) as error:
        raise MinerError(
            f"{path} is malformed: {str(error)[:200]}",
            f"Check that it is whole, and is {_FORMATS}.",
        ) from None
    return packages


def _packages(path: Path, text: str, read: Read) -> Iterable[Package]:
    name = path.name.lower()
    if name.endswith(".json") or text.lstrip().startswith("{"):
        return _from_json(json.loads(text))
    if name.endswith((".lock", ".toml")) or re.search(r"(?m)^\[\[packages?\]\]", text):
        return _from_toml(name, tomllib.loads(text))
    if name.endswith(".mod") or re.search(r"(?m)^module\s+\S", text):
        return golang.read_go_mod(text)
    if re.search(r"(?m)^\W*pkg:", text):
        return (Package.from_purl(line) for line in parse_list(text) if "pkg:" in line)
    return requirements.read_requirements(path, text, read)


def _from_json(record: object) -> Iterator[Package]:
    match record:
        case {"lockfileVersion": _}:
            return npm.read_package_lock(record)
        case {"bomFormat": _} | {"components": _}:
            return sbom.read_cyclonedx(record)
        case {"spdxVersion": _} | {"@graph": _}:
            return sbom.read_spdx(record)
        case {"sbom": inner}:  # As GitHub's API wraps one.
            return _from_json(inner)
    raise ValueError("it is neither a package-lock.json nor an SBOM")


def _from_toml(name: str, record: dict[str, object]) -> Iterator[Package]:
    match record:
        case {"lock-version": _}:
            return python.read_pylock(record)
        case {"metadata": {"content-hash": _}}:
            return python.read_poetry(record)
        case {"package": list(entries)}:
            if name == "poetry.lock":
                return python.read_poetry(record)
            is_uv = any(isinstance(e, dict) and isinstance(e.get("source"), dict) for e in entries)
            return python.read_uv(record) if is_uv else cargo.read_cargo_lock(record)
    raise ValueError("it lists no locked packages")
