"""Recognising an upstream commit among a branch's own."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from commit_miner.history.fingerprints import Fingerprint
from commit_miner.history.presence import Presence
from commit_miner.trace.missing.findings import How
from commit_miner.trace.words import likeness

_ABBREVIATION = 7
_COMMON = 40
_SHORTLIST = 6


@dataclass(frozen=True)
class Match:
    sha: str
    how: How
    is_exact: bool
    strength: float
    lines: frozenset[int] = frozenset()
    """The changed lines that the two have in common."""
    is_contained: bool = False
    """The branch's commit holds the change, whatever else it holds."""


class Branch:
    """A branch's own commits, indexed by all that could give a backport away."""

    def __init__(self, prints: Iterable[Fingerprint]) -> None:
        self.prints = list(prints)
        self._keyed: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._holding: defaultdict[int, list[int]] = defaultdict(list)
        for at, print_ in enumerate(self.prints):
            for key in _keys(print_):
                self._keyed[key].append(at)
            for line in print_.lines:
                self._holding[line].append(at)

    def matches(
        self,
        upstream: Fingerprint,
        paths: frozenset[str],
        look: Callable[[], Presence],
    ) -> list[Match]:
        """Possible backports, best first. `paths` are the commit's, by the branch's names.

        `look` says what the branch's files show of it, and is called only if that matters.
        """
        shared: Counter[int] = Counter()
        for line in self._holding.keys() & upstream.lines:
            if len(holders := self._holding[line]) <= _COMMON:
                shared.update(holders)
        shortlist = set(sorted(shared, key=lambda at: (-shared[at], at))[:_SHORTLIST])
        for key in _keys(upstream):
            shortlist.update(self._keyed.get(key, ())[-_COMMON:])
        found = (_compare(upstream, self.prints[at], paths, look) for at in sorted(shortlist))
        return sorted(filter(None, found), key=lambda match: -match.strength)


def assign(options: Mapping[str, Sequence[Match]]) -> dict[str, list[Match]]:
    """Settle rival claims: a branch commit stands for a second commit only by holding it too."""
    claims = [(sha, match) for sha, matches in options.items() for match in matches]
    explained: dict[str, frozenset[int]] = {}
    settled: defaultdict[str, list[Match]] = defaultdict(list)
    for sha, match in sorted(claims, key=lambda claim: -claim[1].strength):
        is_certain = match.how in ("trailer", "patch")
        if sha in settled and not is_certain and match.how != "authorship":
            continue
        taken = explained.get(match.sha)
        is_more = match.is_contained and len(match.lines - (taken or set())) > len(match.lines) / 2
        if taken is None or is_certain or is_more:
            explained[match.sha] = match.lines.union(taken or ())
            settled[sha].append(match)
    return dict(settled)


def _keys(print_: Fingerprint) -> Iterator[Hashable]:
    yield from (("id", sha[:_ABBREVIATION]) for sha in (print_.sha, *print_.picked_from))
    yield from print_.references
    yield from filter(None, (print_.patch, print_.title, print_.authored))


def _cites(one: Fingerprint, other: Fingerprint) -> bool:
    """One names the other as its source, or both name the same third commit."""
    return any(
        mine.startswith(theirs) or theirs.startswith(mine)
        for mine in (one.sha, *one.picked_from)
        for theirs in (other.sha, *other.picked_from)
    )


def _compare(
    upstream: Fingerprint,
    own: Fingerprint,
    paths: frozenset[str],
    look: Callable[[], Presence],
) -> Match | None:
    lines = upstream.lines & own.lines
    alike = likeness(upstream.lines, own.lines)
    held = len(lines) / max(len(upstream.lines), 1)
    is_same_work, is_cited = upstream.authored == own.authored, _cites(upstream, own)
    is_referred = not upstream.references.isdisjoint(own.references)
    if held < 0.7 and not (is_same_work or is_cited or is_referred or upstream.title == own.title):
        return None
    names = likeness(upstream.names(), own.names())
    title = likeness(set(upstream.title.split()), set(own.title.split()))
    around = upstream.context()
    context = len(around & own.context()) / len(around) if around else 1
    is_exact = upstream.patch is not None and upstream.patch == own.patch
    is_same_place = not paths.isdisjoint(own.paths)

    def standing() -> Counter[str]:
        return Counter(hunk.state for hunk in look().hunks)

    def is_made() -> bool:
        counts = standing()
        if counts["flawed"] or counts["fixed"]:
            return counts["fixed"] > 4 * counts["flawed"]
        # The files have moved on. The fewer its lines, the more their surroundings must agree.
        return context >= 1 - len(lines) / 10

    def is_begun() -> bool:
        return is_same_place and standing()["fixed"] >= standing()["flawed"]

    how: How
    if is_cited:
        how = "trailer"
    elif is_exact and (
        (is_same_work and title == 1)
        or (is_same_place and (title == 1 or context >= 0.9 or is_made()))
    ):
        how = "patch"
    elif (
        is_same_work and (lines or names >= 0.2) and (title == 1 or (title >= 0.6 and is_begun()))
    ) or (is_same_work and is_same_place and alike >= 0.5 and not standing()["flawed"]):
        how = "authorship"
    elif title == 1 and (held >= 0.5 or names >= 0.6) and is_begun():
        how = "subject"
    elif (title >= 0.7 and held >= 0.7 and len(lines) >= 5 and is_begun()) or (
        is_same_place and alike >= 0.6 and held >= 0.7 and is_made()
    ):
        how = "similarity"
    elif is_same_place and held >= 0.85 and is_made():
        how = "squash"
    elif is_referred and (held >= 0.5 or names >= 0.6) and is_begun():
        how = "reference"
    else:
        return None
    strength = 10 * (how == "trailer") + is_exact + is_same_work + 2 * title + alike + context / 2
    return Match(own.sha, how, is_exact, strength, lines, held >= 0.85 and is_made())
