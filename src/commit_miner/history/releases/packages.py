"""Which of a repository's numbered tags are releases of one package."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from commit_miner.history.releases.tags import Release
from commit_miner.history.releases.versions import Stage, Version

_LEAP = 5
_MOST = 0.7
_SIZEABLE = 0.25

Families = Mapping[str, list[Release]]
"""Tags that are spelled alike, by what they say before the version, each in version order."""


def releases_of(
    numbered: Iterable[Release], project: Collection[str], package: str, folder: str
) -> list[Release]:
    """Lowest version first; or, where it is unclear which package is meant, all, oldest first."""
    grouped = defaultdict[str, list[Release]](list)
    for release in numbered:
        grouped[_key(release.package)].append(release)
    families = {key: _tidy(family) for key, family in grouped.items()}
    own = [_key(name) for name in project]
    key = _named(families, own, package, folder)
    if key is None and (key := _main(families, own)) is None:
        every = [release for family in families.values() for release in family]
        return [] if package else sorted(every, key=lambda release: (release.time, release.version))
    return _by_era(_with_other_spellings(key, families, own))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_marked(family: Sequence[Release]) -> bool:
    """Whether it is tagged as only a monorepo's package is: `name@1.0` or `folder/v1.0`."""
    return family[-1].package.endswith(("@", "/"))


def _named(families: Families, own: Collection[str], package: str, folder: str) -> str | None:
    keys = {key: key for key in families if key}
    short = defaultdict[str, list[str]](list)
    for key in keys:
        if (name := families[key][-1].package).endswith("@"):
            short[_key(name.rpartition("/")[2])].append(key)
    keys |= {name: found[0] for name, found in short.items() if len(found) == 1} | keys
    # The major version at the end of a Go module's path is no part of its tags.
    parts = re.split("[/:]", re.sub(r"/v\d+$", "", package))
    wanted = [_key("".join(parts[at:])) for at in range(len(parts))]
    wanted += [wanted[-1].removeprefix(name) for name in own]
    path = PurePosixPath(folder)
    for parent in (path, *path.parents):
        wanted.append(_key(str(parent)))
        # Go's tags give the whole path, so `api/v1.0` says nothing of `internal/api`.
        last = keys.get(_key(parent.name))
        if last and not families[last][-1].package.endswith("/"):
            wanted.append(last)
    return next((keys[name] for name in wanted if name in keys), None)


def _main(families: Families, own: Iterable[str]) -> str | None:
    """The project's own tags, or None if it has only those of several packages."""
    if named := [name for name in own if name and name in families]:
        return named[0] if "" not in families or not _is_marked(families[named[0]]) else ""
    sizes = {key: sum(r.width > 1 for r in f) + len(f) / 100 for key, f in families.items()}
    plain = [key for key in families if not _is_marked(families[key])] or list(families)
    if not plain:
        return None
    largest = max(plain, key=sizes.__getitem__)
    if sizes.get("", 0) >= _SIZEABLE * sizes[largest]:
        return ""
    rivals = (key for key in plain if key != largest and sizes[key] > _SIZEABLE * sizes[largest])
    is_alone = all(_continues(families[key], families[largest]) for key in rivals)
    return largest if is_alone else None


def _with_other_spellings(key: str, families: Families, own: Collection[str]) -> list[Release]:
    """Add the tags from before and after a project changed its name or its way of tagging."""
    found = families[key]
    others = sorted(families.keys() - {key}, key=lambda other: (-len(families[other]), other))
    if _is_marked(found):
        others = [other for other in others if not other]
    for other in others:
        family = families[other]
        is_own = other in ("", *own)
        if _is_marked(family) and not is_own:
            continue
        if _continues(family, found, may_leap=is_own) or (is_own and key in ("", *own)):
            taken = {release.version for release in found}
            found = _tidy([*found, *(r for r in family if r.version not in taken)])
    return found


def _continues(family: Sequence[Release], known: Sequence[Release], may_leap: bool = False) -> bool:
    """Whether most of a family's tags fit into a known numbering, by version and by date."""
    versions = [release.version for release in known]
    is_marked = _is_marked(family) or _is_marked(known)
    if is_marked and family[0].package and known[0].package:
        return False

    def fits(release: Release) -> bool:
        at = bisect_left(versions, release.version)
        if at == len(known):
            is_near = _major(release.version) <= _major(versions[-1]) + 1
            return release.time > known[-1].time and (may_leap or is_near)
        if versions[at] == release.version:
            return known[at].sha == release.sha and not is_marked
        is_alike = (release.width > 1) == (known[at].width > 1)
        return is_alike and (known[at - 1].time if at else 0) <= release.time <= known[at].time

    return sum(map(fits, family)) >= _MOST * len(family)


def _by_era(ordered: list[Release]) -> list[Release]:
    """Far higher numbers that the project left behind are an earlier numbering, or strays."""
    majors = [_major(release.version) for release in ordered]
    leap = max(
        (at for at in range(1, len(majors)) if majors[at] > majors[at - 1] + _LEAP), default=0
    )
    low, high = ordered[:leap], ordered[leap:]
    if not low or max(r.time for r in high) >= max(r.time for r in low):
        return ordered
    low, start, end = _by_era(low), min(r.time for r in high), max(r.time for r in high)
    earlier = [release for release in low if release.time < start]
    is_stray = earlier and len(high) <= max(2, sum(start <= r.time <= end for r in low))
    return low if is_stray else [*earlier, *high, *(r for r in low if r.time >= start)]


def _major(version: Version) -> int:
    return version.numbers[0] if version.numbers else 0


def _tidy(family: Sequence[Release]) -> list[Release]:
    """One release for each version, lowest first."""
    # Of two spellings of a version the fuller wins: `v3` may have moved on from `v3.0.0`.
    unique = {r.version: r for r in sorted(family, key=lambda r: (r.width, -len(r.tag), r.tag))}
    return list(_without_moving(sorted(_dated(unique), key=lambda release: release.version)))


def _dated(releases: Mapping[Version, Release]) -> Iterator[Release]:
    """`1.2.0-3` follows 1.2.0 for some projects, and precedes it for others: its date says."""
    for version, release in releases.items():
        plain = releases.get(Version(version.numbers))
        if version.stage == Stage.LATER and plain and release.time < plain.time:
            release = release._replace(version=version._replace(stage=Stage.PREVIEW))
        yield release


def _without_moving(ordered: Sequence[Release]) -> Iterator[Release]:
    """Leave out tags that move along with a series, as `v3` does."""
    for release, above in zip(ordered, [*ordered[1:], None], strict=True):
        numbers, width = release.version.numbers, release.width
        if (
            above is None
            or release.is_prerelease
            or above.version.numbers == numbers
            or above.version.numbers[:width] != (*numbers, *[0] * width)[:width]
            or (above.time >= release.time and above.sha != release.sha)
        ):
            yield release
