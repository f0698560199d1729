"""Searching one repository for any number of advisories' fixes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from commit_miner.advisories.model import Advisory
from commit_miner.advisories.ranges import Range
from commit_miner.engines.embedded.reviewer import review_commits
from commit_miner.errors import MinerError
from commit_miner.history import Repository, read_commits
from commit_miner.redact import mask
from commit_miner.review.records import Review
from commit_miner.trace.find import scoring
from commit_miner.trace.find.diffs import Diffs
from commit_miner.trace.find.identity import Project, Relation
from commit_miner.trace.find.outline import MOST_COMMITS, Floats, Outline
from commit_miner.trace.find.results import Candidate, Copy, Found
from commit_miner.trace.find.search import Lead, Search
from commit_miner.trace.find.windows import Versions, stated_ranges
from commit_miner.trace.progress import Progress, silent

_REVIEWED = 15
_MAINLINE = 1.6
"""How much likelier advisories are to link the copy in the default branch than its score says."""


class OtherProject(MinerError):
    """The advisory is about a package that the repository never names."""


class Finder:
    def __init__(self, repository: Repository, source: str) -> None:
        self.repository = repository
        self._project, self._diffs = Project(repository, source), Diffs(repository)

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.repository)

    def search(self, advisory: Advisory, fixed_in: Sequence[str] = ()) -> Search:
        stated = stated_ranges(advisory, self._project.affected(advisory))
        if fixed_in:
            stated = {next(iter(stated), ""): [Range(fixed=version) for version in fixed_in]}
        return Search(self._outline, self._diffs, advisory, Versions(self._outline, stated))

    def find(
        self,
        advisory: Advisory,
        limit: int,
        fixed_in: Sequence[str] = (),
        any_project: bool = False,
        progress: Progress = silent,
    ) -> Found:
        relation = "unstated" if any_project else self._relation(advisory)
        search = self.search(advisory, fixed_in)
        versions = search.versions
        self._check_depth(versions)
        if relation == "mentioned" and any(window.is_exact for window in versions.windows):
            relation = "own"
        leads = search.leads(progress)
        candidates = self._candidates(search, leads, limit)
        return Found(
            advisory,
            versions.ranges,
            candidates,
            relation == "mentioned",
            tuple(window for window in versions.windows if window.name),
            len(self._outline),
            len(leads),
            tuple(self._notes(advisory, versions, relation)),
            0.0,
        )

    def _relation(self, advisory: Advisory) -> Relation:
        relation = self._project.relation(advisory)
        if relation != "own" and self._outline.naming(advisory.ids):
            return "own"
        if relation == "unrelated":
            raise OtherProject(
                f"The advisory is about {advisory.packages[0]}, which this repository never names",
                "Check the source. If the code was copied or renamed, add --any-project.",
            )
        return relation

    def _check_depth(self, versions: Versions) -> None:
        """A shallow clone will do only if it has all that the fixed release added."""
        index, cut_off = self._outline.index, self.repository.cut_off
        is_cut = any(versions.inside[index[sha]] for sha in cut_off if sha in index)
        if cut_off and (is_cut or not any(window.is_exact for window in versions.windows)):
            raise MinerError(
                "This clone is shallow, so the fix may be among the commits that it lacks",
                "Run `git fetch --unshallow --tags` in it.",
            )

    def _candidates(
        self, search: Search, leads: Sequence[Lead], limit: int
    ) -> tuple[Candidate, ...]:
        shares = scoring.chances([lead.evidence for lead in leads], scoring.fitted())
        shortlist = group_changes(leads, shares)[: max(limit, _REVIEWED)]
        shas = [leads[change[0]].sha for change in shortlist]
        commits = read_commits(self.repository, shas, first_parent=True)
        pairs = zip(shortlist, review_commits(commits, explain=False), strict=True)
        reviews = {at: review for change, review in pairs for at in change}
        shares = scoring.with_reviews(shares, reviews, search.query.cwes)
        shortlist.sort(key=lambda change: -shares[change].sum())
        return tuple(
            _candidate(search, [leads[at] for at in change], reviews[change[0]], shares[change])
            for change in shortlist[:limit]
        )

    def _notes(self, advisory: Advisory, versions: Versions, relation: Relation) -> Iterator[str]:
        if relation == "mentioned":
            names = ", ".join(advisory.packages[:3])
            yield (
                f"The advisory is about {names}, which this repository only mentions: "
                "it may be a dependency."
            )
        if unmatched := list(dict.fromkeys(versions.unmatched)):
            yield f"No tag matches version {', '.join(unmatched[:5])}."
        if not any(span.fixed or span.last_affected for span in versions.ranges):
            yield "The advisory gives no fixed version. If you know it, add --fixed-in."
        if self.repository.cut_off:
            yield "This clone is shallow: older commits were not searched."
        if len(self._outline) >= MOST_COMMITS:
            yield f"Only the newest {MOST_COMMITS:,} commits were searched."


def group_changes(leads: Sequence[Lead], shares: Floats) -> list[list[int]]:
    """The leads grouped by change, with the likeliest first at both levels."""
    groups = defaultdict[int, list[int]](list)
    favour = [_MAINLINE if lead.evidence["mainline"] else 1 for lead in leads]
    for at in np.argsort(-shares * favour, kind="stable"):
        groups[leads[at].change].append(int(at))
    return sorted(groups.values(), key=lambda group: -shares[group].sum())


def _candidate(search: Search, leads: Sequence[Lead], review: Review, shares: Floats) -> Candidate:
    reasons = list(search.reasons(leads))
    if review.security is not None:
        cwe = next((cwe for cwe in review.cwe_ranking[:2] if cwe in search.query.cwes), None)
        reasons.append(
            f"security score {review.security:.2f}" + f", and {cwe} fits both" * bool(cwe)
        )
    copies = (
        Copy(one.sha, bool(one.evidence["is_merge"]), search.release(one)) for one in leads[1:]
    )
    return Candidate(
        review,
        min(float(shares.sum()), 1),
        (*map(mask, reasons), *review.warnings),
        search.release(leads[0]),
        tuple(copies),
    )
