"""What messages and dates say of a commit, before its diff is read."""

import math
import re
from collections.abc import Iterable

import numpy as np

from commit_miner.advisories.model import Advisory
from commit_miner.trace.find.outline import Floats, Outline
from commit_miner.trace.find.query import Query, idf, phrases_of, tickets_in, total
from commit_miner.trace.find.weaknesses import named_in
from commit_miner.trace.find.windows import Versions
from commit_miner.trace.words import stems

DAY = 86_400
_YEAR = 365.25 * DAY
_SUBJECTS = {
    "says_fix": r"\bfix|\bprevent|\bavoid|\breject|\bdisallow|\bvalidat|\brestrict|\bharden",
    "says_security": r"secur|vulnerab|advisory|\bcve\b|\bghsa\b|\bsec\b",
    "private_fork": r"^merge (commit from fork|pull request from ghsa)",
    "says_release": r"^\W*v?\d+\.\d+\S*$|\b(release|version|prepare|changelog)\b.*\d\.\d|changelog"
    r"|release notes|^bump version",
    "says_chore": r"^(docs?|ci|tests?|chore|build|style|refactor)\b|\btypo|\blint|\btests?\b",
    "says_feature": r"^feat|^add\b",
    "says_dependency": r"\b(bump|upgrade|update)\b.*(\bto v?\d|\bdep)",
    "says_follow_up": r"follow.?up|\breview|\bfixup|regression|previous commit|^revert",
    "says_backport": r"backport|cherry|^\[v?\d+\.[\dx]",
    "has_pull_number": r"#\d+",
    "merges_branch": r"^merge (remote|branch|tag)",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _SUBJECTS.items()}
_CREDITS = re.compile(
    r"reported.by|thanks|credit|discovered|found by|huntr|hackerone|oss-fuzz", re.IGNORECASE
)
_ALARMS = stems("security vulnerability attacker malicious exploit crafted")


class Messages:
    """Each array has a value for every commit of the outline."""

    def __init__(
        self, advisory: Advisory, query: Query, outline: Outline, versions: Versions
    ) -> None:
        self._advisory, self._query, self._outline = advisory, query, outline
        self.idf = {term: idf(len(outline.holding(term)), len(outline)) for term in query.terms}
        self.worth = {term: self.idf[term] ** 2 * query.prose.get(term, 1) for term in query.terms}
        words = query.prose.keys() | query.joined
        self._prose = {term: self.worth[term] for term in words}
        self._scale = math.sqrt(total(self.worth, query.prose) + 0.3)
        self._shared = self._sum(words)
        self.match = self._shared / self._scale / (0.7 + outline.lengths / 300) ** 0.4
        self._code = self._sum(query.code | query.symbols)
        self._repair = self._sum(query.repairs)
        self._alarm = np.minimum(self._sum(_ALARMS), 2)
        self.names_it = self._marked(outline.naming(advisory.ids))
        self._is_named = bool(self.names_it.any())
        # A quiet fix is often followed at once by the note that announces it.
        parents = (outline.parents[at] for at in np.flatnonzero(self.names_it))
        self._announced = self._marked(own[0] for own in parents if len(own) == 1)
        found = outline.repository.find_commits(advisory.commits) if advisory.commits else []
        self.linked = self._marked(outline.index[sha] for sha in found if sha in outline.index)
        self._ticket = np.zeros(len(outline))
        for ticket in query.tickets:
            holders = outline.holding(f"={ticket.rpartition('-')[2]}")
            self._ticket[holders] = 1 / max(1, len(holders) / 10)
        ends = [window.time for window in versions.windows]
        self.from_release = self._days_from(ends)
        self._days = self._days_from([*ends, *filter(None, [advisory.published])])
        midyear = (advisory.year - 1969.5) * _YEAR if advisory.year else outline.times
        self._years_off = np.log1p(3 * np.maximum(abs(outline.times - midyear) / _YEAR - 0.5, 0))

    def _sum(self, terms: Iterable[str]) -> Floats:
        sums = np.zeros(len(self._outline))
        for term in sorted(terms):
            sums[self._outline.holding(term)] += self.worth.get(term, 1)
        return sums

    def _marked(self, commits: Iterable[int]) -> Floats:
        marks = np.zeros(len(self._outline))
        marks[list(commits)] = 1
        return marks

    def _days_from(self, moments: Iterable[float]) -> Floats:
        gaps = [abs(self._outline.times - moment) / DAY for moment in set(moments)]
        return np.min(gaps, 0) if gaps else np.zeros(len(self._outline))

    def promise(self) -> Floats:
        """A rough score, which only decides whose diffs are read."""
        merge = self._outline.merged_by
        is_pointed_at = self.names_it + self.names_it[merge] + 2 * self.linked
        promise: Floats = (
            4 * np.maximum(self.match, 0.7 * self.match[merge])
            + np.minimum(self._code, 2)
            + np.minimum(self._repair, 2)
            + 0.5 * np.maximum(self._alarm, self._alarm[merge])
            + 0.4 * (self._sum(["fix"]) > 0)
            + 2 * (self._sum(["=fork"]) * self._sum(["merg"]) > 0)
            - 0.6 * np.log1p(self._days / 7)
            - self._years_off
            + 20 * is_pointed_at
            + 2 * self._announced
            + 4 * self._ticket
        )
        return promise

    def evidence(self, at: int, message: str) -> dict[str, float]:
        outline, query = self._outline, self._query
        subject, merge = outline.subjects[at], int(outline.merged_by[at])
        titled, is_merged = query.terms_in(subject.encode()), merge != at
        own = stems(subject)
        shared, unshared = total(self.idf, own & query.prose.keys()), len(own - query.prose.keys())
        in_merge = outline.subjects[merge] if is_merged else ""
        kinds = named_in(f"{subject} {in_merge}")
        evidence: dict[str, float] = {
            "same_weakness": len(kinds & query.kinds) / math.sqrt(len(query.kinds) or 1),
            "other_weakness": bool(kinds and query.kinds) and kinds.isdisjoint(query.kinds),
            "advisory_length": math.log1p(total(query.prose, query.prose)) / 2,
            "advisory_has_code": bool(query.code),
            "advisory_has_files": bool(query.files),
            "anything_names_it": self._is_named,
            "subject_length": math.log1p(len(own)) / 2,
            "message": math.sqrt(self.match[at]),
            "message_cover": self._shared[at] / self._scale**2,
            "message_length": math.log1p(len(message) / 50) / 2,
            "message_code": math.sqrt(self._code[at]),
            "message_repair": math.sqrt(self._repair[at]),
            "message_alarm": self._alarm[at],
            "phrases": math.log1p(len(phrases_of(message[:2000]) & query.phrases)),
            "subject": math.sqrt(total(self._prose, titled) / self._scale),
            "subject_share": shared / (shared + 0.5 * unshared + 0.5),
            "title_cover": total(self.worth, titled & query.title)
            / (total(self.worth, query.title) + 0.3),
            "subject_repair": math.sqrt(total(self.worth, titled & query.repairs)),
            "credits": bool(_CREDITS.search(message)),
            "names_it": self.names_it[at],
            "names_another": bool(outline.ids.get(at) and self._advisory.ids) > self.names_it[at],
            "names_several": len(outline.ids.get(at, ())) > 2,
            "next_names_it": self._announced[at],
            "ticket": not query.tickets.isdisjoint(tickets_in(message)),
            "merge_ticket": not query.tickets.isdisjoint(tickets_in(in_merge)),
            "merge_names_it": is_merged * self.names_it[merge],
            "merge_message": is_merged * math.sqrt(self.match[merge]),
            "merge_alarm": is_merged * self._alarm[merge],
            "in_private_fork": bool(_PATTERNS["private_fork"].search(in_merge)),
            "is_merge": len(outline.parents[at]) > 1,
            "is_merged": is_merged,
            "mainline": outline.mainline[at],
            "years_off": self._years_off[at],
            "held_back": math.log1p(max(outline.times[at] - outline.authored[at], 0) / DAY) / 2,
            "author_share": math.sqrt(outline.commits_by[outline.authors[at]] / len(outline)),
            "linked": self.linked[at],
            **{name: bool(pattern.search(subject)) for name, pattern in _PATTERNS.items()},
        }
        if published := self._advisory.published:
            days = (published - outline.times[at]) / DAY
            side = "before_published" if days > -2 else "after_published"
            evidence |= {side: math.log1p(abs(days) / 7) / 2, "near_published": 0.9 ** abs(days)}
        return evidence
