"""What an audit saves of each package. Changing a field here takes a migration."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from commit_miner.audit.packages import Package, Upstream

NOT_FINISHED = "The audit stopped before it: `resume` does the rest."


class Pin(NamedTuple):
    """Where a package's version stands in its repository."""

    sha: str
    tag: str | None
    folders: tuple[str, ...]
    """The package's own, then and now. The root is empty."""
    others: tuple[str, ...]
    """Those of the repository's other packages."""
    tips: tuple[str, ...]
    """HEAD and the later releases: what they have and `sha` lacks is judged."""
    refs: str
    """A digest of the repository's refs, without which all of this could differ."""


class Lacking(NamedTuple):
    """A fix that the pinned version lacks."""

    sha: str
    state: str
    """What the version's files show: `flawed`, `partly_fixed` or `unsure`."""
    released_in: str | None
    advisories: tuple[str, ...]
    twins: tuple[str, ...]


class KnownAdvisory(NamedTuple):
    """One that applies to the pinned version, and that no listed commit stands for."""

    ids: tuple[str, ...]
    summary: str
    fixed_in: str | None
    cwes: tuple[str, ...]


@dataclass(frozen=True)
class Record:
    package: Package
    """As the manifest gives it."""
    resolved: Package | None = None
    """With what a registry added."""
    source: str | None = None
    pin: Pin | None = None
    reason: str | None = NOT_FINISHED
    """Why its history was not checked."""
    has_advisories: bool = False
    """Whether advisories were consulted."""
    advisory_error: str | None = None
    fixes: tuple[Lacking, ...] = ()
    advisories: tuple[KnownAdvisory, ...] = ()
    upgrade_to: str | None = None
    basis: str = ""
    """A digest of all that the three fields above were worked out from."""
    reported: tuple[str, ...] = ()
    """With `new`, the shas and ids that earlier runs delivered."""

    @classmethod
    def decode(cls, fields: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "package": _package(fields["package"]),
            "resolved": fields["resolved"] and _package(fields["resolved"]),
            "pin": fields["pin"] and Pin(*_tuples(fields["pin"])),
            "fixes": tuple(Lacking(*_tuples(fix)) for fix in fields["fixes"]),
            "advisories": tuple(KnownAdvisory(*_tuples(one)) for one in fields["advisories"]),
            "reported": tuple(fields["reported"]),
        }
        return cls(**fields | parts)


def _package(fields: dict[str, Any]) -> Package:
    upstream, extra = fields.pop("upstream"), tuple(fields.pop("extra_indexes"))
    return Package(**fields, extra_indexes=extra, upstream=upstream and Upstream(*upstream))


def _tuples(values: list[Any]) -> list[Any]:
    return [tuple(value) if isinstance(value, list) else value for value in values]
