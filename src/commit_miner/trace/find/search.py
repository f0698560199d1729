"""Gathering the evidence for each commit that might be an advisory's fix."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from commit_miner.advisories.model import Advisory
from commit_miner.trace.find.copies import same_changes
from commit_miner.trace.find.diff_evidence import DiffEvidence, Match, naming
from commit_miner.trace.find.diffs import Diff, Diffs
from commit_miner.trace.find.messages import Messages
from commit_miner.trace.find.outline import Outline
from commit_miner.trace.find.query import Query, tickets_in
from commit_miner.trace.find.shortlist import shortlist
from commit_miner.trace.find.windows import Versions
from commit_miner.trace.progress import Progress, silent
from commit_miner.trace.words import stems

_SHOWN_WORDS = 5
_FLAGS = {
    "linked": "the advisory links it",
    "ticket": "its message has the number of a pull request or issue that the advisory gives",
    "names_it": "its message names the advisory",
    "merge_names_it": "its merge names the advisory",
    "diff_names_it": "its diff names the advisory",
    "private_fork": "it merges a private security fork",
    "in_private_fork": "it came from a private security fork",
    "says_security": "its subject speaks of security",
    "has_tests": "it changes tests with the code",
}
_SHARED = """window guessed_window names_it ticket private_fork says_security message subject_share
message_repair message_alarm mainline near_published cited_with_it same_weakness"""


@dataclass(frozen=True)
class Lead:
    sha: str
    change: int
    """Equal for a commit, its merge and its backports."""
    evidence: dict[str, float]
    diff: Diff
    match: Match


class Search:
    def __init__(
        self, outline: Outline, diffs: Diffs, advisory: Advisory, versions: Versions
    ) -> None:
        self._outline, self._diffs = outline, diffs
        self._advisory, self.versions = advisory, versions
        self.query = Query(advisory)
        self.messages = Messages(advisory, self.query, outline, versions)

    def leads(self, progress: Progress = silent) -> list[Lead]:
        outline, messages = self._outline, self.messages
        commits = shortlist(outline, self._diffs, self.query, messages, self.versions)
        shas, diffs = [outline.shas[commit] for commit in commits], list[Diff]()
        for diff in self._diffs.read(shas):
            diffs.append(diff)
            progress(len(diffs), len(shas), "reading diffs")
        in_diffs = DiffEvidence(diffs, self.query, messages.idf, self._advisory.ids)
        rows = [
            messages.evidence(commit, diffs[at].message) | in_diffs.of(at) | self._place(commit)
            for at, commit in enumerate(commits)
        ]
        self._add_announcements(shas, diffs, rows)
        changes = same_changes(outline, commits, diffs)
        self._add_copies(commits, rows, changes)
        return list(map(Lead, shas, changes, rows, diffs, in_diffs.matches))

    def _place(self, commit: int) -> dict[str, float]:
        versions = self.versions
        timeline, at = versions.place_of(commit)
        evidence: dict[str, float] = {
            "untagged": at < 0,
            "too_early": 0 <= at < timeline.first_affected,
            "has_versions": bool(versions.windows),
            "has_exact_version": any(window.is_exact for window in versions.windows),
            "has_date": bool(self._advisory.published),
        }
        if not versions.windows:
            return evidence
        evidence["from_release"] = math.log1p(self.messages.from_release[commit] / 3) / 2
        if window := timeline.windows.get(at):
            later = np.count_nonzero(timeline.positions[:commit] == at)
            return evidence | {
                "window" if window.is_exact else "guessed_window": 1,
                "after_last_affected": window.claim.startswith("affected"),
                "window_size": math.log1p(window.size) / 4,
                "commits_to_release": math.log1p(later) / 4,
                "highest_window": at == max(timeline.windows) and len(timeline.windows) > 1,
            }
        following = timeline.windows.get(at + 1) if at >= 0 else None
        return evidence | {
            "release_before": bool(following),
            # A release of a commit or two often only mends the one that had the fix.
            "before_small": 3 / (2 + following.size) if following else 0,
            "release_after": at - 1 in timeline.windows,
            "after_every_window": at > max(timeline.windows, default=at),
        }

    def _add_announcements(
        self, shas: Sequence[str], diffs: Sequence[Diff], rows: Sequence[dict[str, float]]
    ) -> None:
        """A release note that names the advisory often cites the fix, or repeats its subject."""
        notes = [diff.ids.get(name, "") for diff in diffs for name in self._advisory.ids]
        notes += [d.message[:1000] for d, row in zip(diffs, rows, strict=True) if row["names_it"]]
        if not (text := " ".join(notes).strip()):
            return
        tickets, words = tickets_in(text), stems(text)
        for sha, diff, row in zip(shas, diffs, rows, strict=True):
            subject = diff.message.partition("\n")[0]
            own = stems(subject)
            row["cited_with_it"] = sha[:7] in text or not tickets.isdisjoint(tickets_in(subject))
            row["announced_alike"] = len(own & words) / (len(own) + 2)

    def _add_copies(
        self, commits: Sequence[int], rows: Sequence[dict[str, float]], changes: Sequence[int]
    ) -> None:
        """What is known of one copy of a change holds for the others."""
        groups = defaultdict[int, list[int]](list)
        for at, change in enumerate(changes):
            groups[change].append(at)
        for group in groups.values():
            shared = {f"any_{n}": max(rows[at].get(n, 0) for at in group) for n in _SHARED.split()}
            inside = (commits[at] for at in group if self.versions.inside[commits[at]])
            windows = len({self.versions.place_of(commit)[1] for commit in inside})
            first = min(self._outline.times[commits[at]] for at in group)
            for at in group:
                rows[at] |= shared | {
                    "copies": math.log(len(group)),
                    "in_several_windows": windows > 1,
                    "window_share": windows / max(len(self.versions.windows), 1),
                    "later_copy": self._outline.times[commits[at]] > first,
                }

    def release(self, lead: Lead) -> str | None:
        """The tag of the first release that has it."""
        timeline, at = self.versions.place_of(self._outline.index[lead.sha])
        return timeline.releases[at].tag if 0 <= at < len(timeline.releases) else None

    def reasons(self, copies: Sequence[Lead]) -> Iterator[str]:
        """Why a change is listed. The first of its copies stands for it."""
        lead = copies[0]
        for name, reason in _FLAGS.items():
            if any(copy.evidence.get(name) for copy in copies):
                yield reason
        timeline, at = self.versions.place_of(self._outline.index[lead.sha])
        place = f"first released in {tag}" if (tag := self.release(lead)) else "in no release"
        window = timeline.windows.get(at)
        if window and window.name:
            yield f"{place} (the advisory says {window.claim})"
        else:
            is_inside = lead.evidence["any_window"] or lead.evidence["any_guessed_window"]
            is_outside = any(window.name for window in self.versions.windows) and not is_inside
            yield place + ", outside the advisory's versions" * is_outside
        match, spellings = lead.match, self.query.spellings()
        parts = {
            "message": self.query.terms_in(lead.diff.message.encode()),
            "diff": match.added | match.removed | match.functions | match.path,
        }
        for part, terms in parts.items():
            rarest = sorted(terms, key=lambda term: (-self.messages.worth[term], term))
            if words := list(dict.fromkeys(filter(None, map(spellings.get, rarest)))):
                yield f"its {part} shares: {', '.join(words[:_SHOWN_WORDS])}"
        named = [file.path for file in lead.diff.code if naming(file.path, self.query) > 0.5]
        yield from (f"it changes {path}, which the advisory names" for path in named[:3])
