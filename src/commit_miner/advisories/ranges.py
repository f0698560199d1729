"""Ranges of affected versions, from the bounds that advisories give."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from commit_miner.history.releases import parse_version

Kind = Literal["introduced", "last_affected", "fixed"]
Event = tuple[Kind, str]
"""As in OSV: the version or commit at which a range starts or ends."""

_KINDS: tuple[Kind, ...] = ("fixed", "introduced", "last_affected")


class Range(NamedTuple):
    """An empty bound is one that the advisory does not state. `introduced` "0" is the start."""

    introduced: str = ""
    fixed: str = ""
    last_affected: str = ""

    @property
    def events(self) -> list[Event]:
        bounds = zip(_KINDS, (self.fixed, self.introduced, self.last_affected), strict=True)
        return [(kind, version) for kind, version in bounds if version]

    def __str__(self) -> str:
        parts = (
            f"from {self.introduced}" if self.introduced not in ("", "0") else "",
            f"through {self.last_affected}" if self.last_affected else "",
            f"before {self.fixed}" if self.fixed else "",
        )
        return " ".join(filter(None, parts)) or "all versions"


def paired(events: Iterable[Event]) -> list[Range]:
    """Ranges from events in their order. Each end closes the range that is open."""
    ranges: list[Range] = []
    for kind, version in events:
        last = ranges[-1] if ranges else None
        if kind == "introduced":
            if not last or last.fixed or last.last_affected:
                ranges.append(Range(version))
        elif last and not last.fixed and not (kind == "last_affected" and last.last_affected):
            ranges[-1] = last._replace(**{kind: version})
        else:
            ranges.append(Range(**{kind: version}))
    return ranges


def in_order(events: Iterable[Event]) -> list[Event]:
    """Lowest version first, without repeats or versions that cannot be read."""
    known = {
        (version, _KINDS.index(kind)): (kind, text)
        for kind, text in reversed(list(events))
        if (version := parse_version(text))
    }
    return [known[key] for key in sorted(known)]
