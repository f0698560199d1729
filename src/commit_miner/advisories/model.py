"""The one form that every advisory is read into."""

import re
from dataclasses import dataclass
from functools import cached_property

from commit_miner.advisories.prose import ranges_in
from commit_miner.advisories.ranges import Range
from commit_miner.history.releases import Version, parse_version
from commit_miner.history.releases.versions import Stage

_SEMVER = frozenset(("npm", "go", "crates.io", "hex", "pub", "nuget"))


@dataclass(frozen=True)
class Affected:
    """One package or product, and its affected versions."""

    name: str = ""
    ecosystem: str = ""
    """As the record spells it, such as `PyPI` or `Debian:12`."""
    purl: str = ""
    repository: str = ""
    ranges: tuple[Range, ...] = ()
    versions: tuple[str, ...] = ()
    """Those that are listed one by one."""
    commit_ranges: tuple[Range, ...] = ()

    def includes(self, version: str) -> bool | None:
        """Whether a version is affected, or None if the record's versions cannot tell."""
        own = self._parse(version)
        if version in self.versions or (own and own in map(self._parse, self.versions)):
            return True
        if not own or not (self.ranges or self.versions):
            return None
        answers = {self._is_within(own, span) for span in self.ranges}
        return True if True in answers else None if None in answers else False

    def _is_within(self, version: Version, span: Range) -> bool | None:
        texts = ("" if span.introduced == "0" else span.introduced, *span[1:])
        start, fixed, last = bounds = [self._parse(text) for text in texts]
        if (start and version < start) or (fixed and version >= fixed) or (last and version > last):
            return False
        return None if any(t and not b for t, b in zip(texts, bounds, strict=True)) else True

    def _parse(self, text: str) -> Version | None:
        if self.ecosystem.lower() not in _SEMVER:
            return parse_version(text)
        version = parse_version(text.partition("+")[0])
        is_later = version and version.stage == Stage.LATER
        return version._replace(stage=Stage.DEV) if version and is_later else version


@dataclass(frozen=True)
class Advisory:
    text: str
    """Its title and description, without links."""
    format: str = "text"
    ids: tuple[str, ...] = ()
    """Its own id, then its aliases."""
    summary: str = ""
    affected: tuple[Affected, ...] = ()
    withdrawn: str = ""
    """Empty while it stands; else a phrase such as `withdrawn on 2024-01-31` or `rejected`."""
    published: float | None = None
    """The earliest date on which it says the flaw was made public, in Unix seconds."""
    cwes: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    """Functions and files that the record lists."""
    links: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """The fixes that it gives or links, perhaps abbreviated. A link may be to a release instead."""
    introducers: tuple[str, ...] = ()
    """The commits that it says brought the flaw in."""
    unclear_dates: tuple[str, ...] = ()
    """Dates of publication, as written, that name no one day. `published` leaves them out."""

    @property
    def packages(self) -> tuple[str, ...]:
        """Names of the affected packages, products and repositories."""
        names = (name for one in self.affected for name in (one.name, one.repository))
        return tuple(dict.fromkeys(filter(None, names)))

    @cached_property
    def described(self) -> tuple[Range, ...]:
        """The ranges that its prose gives."""
        return tuple(ranges_in(self.text))

    @property
    def year(self) -> int | None:
        """When its first id was given out, which is about when the flaw was reported."""
        years = re.findall(r"-((?:19|20)\d\d)-\d", " ".join(self.ids))
        return min(map(int, years), default=None)
