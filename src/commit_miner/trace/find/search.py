"""Gathering the evidence for each commit that might be an advisory's fix."""

from collections.abc import Iterator
from dataclasses import dataclass

from commit_miner.engines.embedded.reviewer import review_commits
from commit_miner.history import Repository
from commit_miner.review.records import Review
from commit_miner.trace.advisories.records import Advisory
from commit_miner.trace.find import diff_evidence as diffs
from commit_miner.trace.find.outline_evidence import OutlineEvidence
from commit_miner.trace.find.query import Query
from commit_miner.trace.find.timeline import Timeline
from commit_miner.trace.progress import Progress, silent
from commit_miner.trace.reading import read_ahead

_SHOWN_WORDS = 5
_FLAGS = {
    "linked": "the advisory links it",
    "pull": "its subject has the number of a pull request or issue that the advisory links",
    "names_it": "its message names the advisory",
    "merge_names_it": "its merge names the advisory",
    "diff_names_it": "its diff names the advisory",
    "private_fork": "it merges a private security fork",
    "in_private_fork": "it came from a private security fork",
    "says_security": "its subject speaks of security",
    "has_tests": "it changes tests with the code",
}


@dataclass(frozen=True)
class Lead:
    review: Review
    evidence: dict[str, float]
    reading: diffs.Reading


class Search:
    def __init__(self, repository: Repository, advisory: Advisory) -> None:
        self._repository, self._advisory = repository, advisory
        self._query = Query(advisory)
        self.timeline = Timeline(repository, advisory, self._query)
        self._outline = OutlineEvidence(advisory, self._query, self.timeline)

    def leads(self, progress: Progress = silent) -> list[Lead]:
        """A merge stands for its branch here: advisories often name one as the fix."""
        shas, query = self._outline.shortlist(), self._query
        readings: list[diffs.Reading] = []
        reviews: dict[str, Review] = {}
        with read_ahead(self._repository, shas, first_parent=True) as batches:
            for batch in batches:
                readings += (diffs.read_diff(commit, query) for commit in batch)
                reviews |= {one.sha: one for one in review_commits(batch, explain=False)}
                progress(len(readings), len(shas), "reading diffs")
        in_diffs = diffs.diff_evidence(readings, query, self._outline.rarity, self._advisory.ids)
        leads = [
            Lead(
                reviews[sha],
                self._outline.of(sha) | found | diffs.score_evidence(reviews[sha], query.cwes),
                reading,
            )
            for sha, found, reading in zip(shas, in_diffs, readings, strict=True)
        ]
        diffs.share_among_copies([lead.evidence for lead in leads], readings)
        diffs.add_leads([lead.evidence for lead in leads])
        return leads

    def reasons(self, lead: Lead) -> Iterator[str]:
        timeline, review, reading = self.timeline, lead.review, lead.reading
        yield from (reason for name, reason in _FLAGS.items() if lead.evidence.get(name))
        at = timeline.release.get(review.sha, len(timeline.tags))
        released = (
            f"first released in {timeline.tags[at].name}" if timeline.tags[at:] else "in no release"
        )
        if window := timeline.windows.get(at):
            yield f"{released} (the advisory says {window.claim})"
        else:
            yield released + ", outside the advisory's versions" * bool(timeline.windows)
        parts = {
            "message": timeline.commits[review.sha].terms,
            "diff": reading.changed | reading.functions | reading.paths,
        }
        for part, terms in parts.items():
            rarest = sorted(terms, key=lambda term: (-self._outline.rarity[term], term))
            words = dict.fromkeys(filter(None, map(self._query.spelling.get, rarest)))
            if words:
                yield f"its {part} shares: {', '.join(list(words)[:_SHOWN_WORDS])}"
        yield from (
            f"it changes {name}, which the advisory names" for name in sorted(reading.files)
        )
        if (chance := review.probabilities.get("security_fix")) is not None:
            cwe = next((cwe for cwe in review.cwe_ranking[:2] if cwe in self._query.cwes), None)
            yield f"security score {chance:.2f}" + (f", and {cwe} fits both" if cwe else "")
        yield from review.warnings
