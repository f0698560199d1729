"""What advisories alone say of a version: which apply, and where they are fixed."""

from collections.abc import Collection, Iterable, Sequence

from commit_miner.audit.lookup.announced import Announced
from commit_miner.audit.records import KnownAdvisory, Lacking
from commit_miner.history.releases import parse_version


def unmatched(
    announced: Sequence[Announced], version: str, fixes: Collection[Lacking] = ()
) -> tuple[KnownAdvisory, ...]:
    """The advisories that may apply and that none of `fixes` stands for, aliases as one."""
    seen, found = {id_ for fix in fixes for id_ in fix.advisories}, []
    for one in announced:
        advisory = one.advisory
        if one.affects is not False and seen.isdisjoint(advisory.ids):
            fixed_in = _lowest_above(version, one.fixed_versions)
            found.append(KnownAdvisory(advisory.ids, advisory.summary, fixed_in, advisory.cwes))
            seen.update(advisory.ids)
    return tuple(found)


def upgrade_by_advisories(announced: Sequence[Announced], version: str) -> str | None:
    """Without a repository: the lowest fixed version that is clear of the pin's advisories."""
    fixed = (version for one in announced if one.affects for version in one.fixed_versions)
    return _lowest_above(version, (other for other in fixed if is_clear(announced, other)))


def is_clear(announced: Sequence[Announced], version: str) -> bool:
    """Whether a version has none of the pin's advisories that have a fix."""
    mended = (one.advisory for one in announced if one.affects and one.fixed_versions)
    return not any(own.includes(version) for advisory in mended for own in advisory.affected)


def _lowest_above(version: str, others: Iterable[str]) -> str | None:
    floor = parse_version(version)
    parsed = ((parse_version(other), other) for other in others)
    above = [(own, other) for own, other in parsed if own and (not floor or own > floor)]
    return min(above)[1] if above else None
