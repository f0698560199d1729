"""Where an advisory's versions fall in the history."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.ranges import Range
from commit_miner.history.releases import Release, Releases, parse_version, upstream_version
from commit_miner.trace.find.outline import Indexes, Outline

_MOST_PACKAGES = 12
_MOST_RANGES = 40
_FIRST_PACKAGING = re.compile(r"-(?:r?0|1)(?:ubuntu1|\.[a-z].*)?$")
_STATE_EVERY_FIX = ("RustSec", "RubySec")


@dataclass(frozen=True)
class Window:
    """The commits that first shipped in the release that an advisory points to."""

    claim: str
    """The advisory's own words, such as `fixed in 1.2.3`."""
    name: str
    """As a range of tags; empty if no tag matches the version, so that its place is a guess."""
    is_exact: bool
    """It ends at the tag of a fixed version."""
    size: int
    time: int


class Timeline(NamedTuple):
    """One package's releases, and what the advisory says of them."""

    releases: Sequence[Release]
    positions: Indexes
    """Each commit's first release; one past the last if only HEAD has it, else -1."""
    windows: dict[int, Window]
    """By position."""
    first_affected: int
    """The fix is in none of this many lowest releases."""


def stated_ranges(advisory: Advisory, affected: Sequence[Affected]) -> dict[str, list[Range]]:
    """Ranges by package. Prose, and then listed versions, supply what the fields leave out."""
    stated: dict[str, list[Range]] = {}
    for one in affected:
        stated.setdefault(one.name, []).extend(one.ranges)
    spans = [span for ranges in stated.values() for span in ranges]
    if advisory.format in _STATE_EVERY_FIX or any(span.fixed for span in spans):
        return stated
    first = next(iter(stated), "")
    has_end = any(span.last_affected for span in spans)
    described = [s for s in advisory.described if s.fixed or (s.last_affected and not has_end)]
    if described:
        return {first: described}
    for one in () if has_end else affected:
        if known := [(version, text) for text in one.versions if (version := parse_version(text))]:
            stated[one.name].append(Range(last_affected=max(known)[1]))
    return stated


class Versions:
    """An advisory's ranges, matched to the tags."""

    def __init__(self, outline: Outline, stated: dict[str, list[Range]]) -> None:
        self._outline = outline
        self.unmatched: list[str] = []
        self.ranges = tuple(dict.fromkeys(span for spans in stated.values() for span in spans))
        by_releases: dict[tuple[Release, ...], tuple[Releases, list[Range]]] = {}
        for package, spans in list(stated.items())[:_MOST_PACKAGES] or [("", [])]:
            releases = Releases(outline.repository, package, tags=outline.tags)
            by_releases.setdefault(releases.all, (releases, []))[1].extend(spans)
        self.timelines = [self._timeline(*pair) for pair in by_releases.values()]
        self.timelines.sort(key=lambda timeline: not timeline.windows)
        self.windows = [w for timeline in self.timelines for w in timeline.windows.values()]
        self.inside = np.any([np.isin(t.positions, list(t.windows)) for t in self.timelines], 0)

    def place_of(self, commit: int) -> tuple[Timeline, int]:
        """The timeline in whose window a commit lies, or else the first, and its position there."""
        places = [(timeline, int(timeline.positions[commit])) for timeline in self.timelines]
        return next((place for place in places if place[1] in place[0].windows), places[0])

    def _timeline(self, releases: Releases, spans: list[Range]) -> Timeline:
        outline, spans = self._outline, list(dict.fromkeys(spans))[:_MOST_RANGES]
        ends = [(span.fixed, True) if span.fixed else (span.last_affected, False) for span in spans]
        claims = [
            (text, is_fix, releases.find(text, repackaged=True)) for text, is_fix in ends if text
        ]
        # A pre-release divides the history only where the advisory names one of its kind.
        early = {found.version.numbers for *_, found in claims if found and found.is_prerelease}
        kept = [
            release
            for release in releases
            if release.sha in outline.index
            and (not release.is_prerelease or release.version.numbers in early)
        ]
        tips = [*(outline.index[release.sha] for release in kept), outline.head]
        positions = outline.first_reaching(tips)
        sizes = np.bincount(positions[positions >= 0], minlength=len(tips))
        names = [*(release.tag for release in kept), "HEAD"]
        windows: dict[int, Window] = {}
        for text, is_fix, found in claims:
            if found and is_fix and not releases.find(text) and _is_patched_copy(text, found):
                text, is_fix = upstream_version(text), False
            if found not in kept:
                self.unmatched.append(text)
            for at in _position(kept, found, text, is_fix):
                while 0 < at < len(kept) and not sizes[at]:  # A release that added no commit.
                    at += -1 if is_fix else 1
                window = Window(
                    f"fixed in {text}" if is_fix else f"affected up to {text}",
                    "..".join(names[max(at - 1, 0) : at + 1]) if found in kept else "",
                    is_fix and found in kept,
                    int(sizes[at]),
                    int(outline.times[tips[at]]),
                )
                if at not in windows or window.is_exact > windows[at].is_exact:
                    windows[at] = window
        starts = [parse_version(span.introduced) for span in spans]
        lowest = min(filter(None, starts)) if starts and all(starts) else None
        too_early = sum(release.version <= lowest for release in kept) if lowest else 0
        return Timeline(kept, positions, windows, too_early)


def _is_patched_copy(version: str, release: Release) -> bool:
    """A distribution's `1.2-3` adds a patch to 1.2, which upstream's 1.2 therefore lacks."""
    return "-" in version and not _FIRST_PACKAGING.search(version) and not release.is_prerelease


def _position(
    releases: Sequence[Release], found: Release | None, text: str, is_fix: bool
) -> Iterator[int]:
    """Where a version lies. One without a tag has a place only among tags that are like it."""
    if found and found in releases:
        yield releases.index(found) + (not is_fix)
    elif (version := parse_version(text)) and version.numbers:
        at = sum(release.version < version for release in releases)
        near = (r.version.numbers for r in releases[max(at - 1, 0) : at + 1])
        if any(0 <= version.numbers[0] - (numbers or (0,))[0] <= 1 for numbers in near):
            yield at
