"""Ranking the commits that may have brought a flaw in."""

from collections.abc import Mapping
from dataclasses import dataclass

from commit_miner.history import Commit
from commit_miner.trace.origin.evidence import gather_evidence
from commit_miner.trace.origin.search import Search
from commit_miner.trace.ranking import shares, weights


@dataclass(frozen=True)
class Suspect:
    commit: Commit
    """Without its files."""
    score: float | None
    """The chance that it brought the flaw in; None where the fix's own message names it."""
    basis: str


def rank(search: Search, weighting: Mapping[str, float] | None = None) -> list[Suspect]:
    """Every candidate, best first. What their scores leave of 1 is the chance of another."""
    evidence = gather_evidence(search)
    scores = shares(list(evidence.values()), weighting or weights("origin"))
    ranked = sorted(zip(scores, evidence, strict=True), key=lambda pair: -pair[0])
    return [
        Suspect(search.commits[sha], score, _basis(search, sha, evidence[sha]))
        for score, sha in ranked
    ]


def _basis(search: Search, sha: str, evidence: Mapping[str, float]) -> str:
    own = [line for line in search.lines if any(edit.sha == sha for edit in line.history.edits)]
    if evidence.get("restored", 0) >= (0.5 if own else 0.01):
        return "removed lines that the fix puts back"
    if not own:
        return f"was the first to write {', '.join(search.coined_by(sha)[:3])} in these files"
    removed = [line for line in own if line.distance == 0]
    shown = removed or own
    wrote = any(x.history.is_complete and x.history.edits[-1].sha == sha for x in shown)
    count = f"{len(shown)} line{'s' * (len(shown) > 1)}"
    where = "that the fix changes" if removed else "around the fix"
    return f"{'wrote' if wrote else 'edited'} {count} {where} ({shown[0].path}:{shown[0].number})"
