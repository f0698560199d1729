"""What messages, versions and dates say of a commit, before its diff is read."""

import math
import re
from collections import Counter
from heapq import nlargest

from commit_miner.history.fingerprints import title_of
from commit_miner.trace.advisories.records import Advisory
from commit_miner.trace.find.query import Query, Rarity
from commit_miner.trace.find.timeline import Timeline

_DAY = 86_400
_YEAR = 365.25 * _DAY
_INSIDE, _OUTSIDE = 160, 40
_PULL = re.compile(r"/(?:pull|issues|merge_requests)/(\d+)")
_SUBJECTS = {
    "says_fix": r"\bfix|\bprevent|\bavoid|\breject|\bdisallow|\bvalidat|\brestrict|\bharden",
    "says_security": r"secur|vulnerab|advisory|\bcve\b|\bghsa\b|\bsec\b",
    "private_fork": r"^merge (commit from fork|pull request from ghsa)",
    "says_release": r"^\W*v?\d+\.\d+\S*$|\b(release|version|prepare|changelog)\b.*\d\.\d|changelog"
    r"|release notes|^bump version",
    "says_chore": r"^(docs?|ci|tests?|chore|build|style|refactor)\b|\btypo|\blint|\btests?\b",
    "says_feature": r"^feat|^add\b",
    "merges_branch": r"^merge (remote|branch|tag)",
}
_PATTERNS = {name: re.compile(pattern, re.I) for name, pattern in _SUBJECTS.items()}


class OutlineEvidence:
    def __init__(self, advisory: Advisory, query: Query, timeline: Timeline) -> None:
        self._advisory, self._query, self._timeline = advisory, query, timeline
        commits = timeline.commits
        self.rarity = Rarity(commit.terms for commit in commits.values())
        self._worth = {stem: self.rarity[stem] ** 2 * n for stem, n in query.prose.items()}
        self._worth |= {term: self.rarity[term] ** 2 for term in query.joined}
        self._scale = math.sqrt(sum(map(self._worth.__getitem__, query.prose)) + 0.3)
        inside = [sha for sha in commits if timeline.release.get(sha) in timeline.windows]
        shipped = {(title_of(commits[sha].subject), timeline.release[sha]) for sha in inside}
        self._shipped = Counter(title for title, _ in shipped if len(title) > 15)
        self._inside = set(inside)
        naming = (commit for commit in commits.values() if not commit.ids.isdisjoint(advisory.ids))
        self._announced = {commit.parents[0] for commit in naming if len(commit.parents) == 1}
        """A quiet fix is often followed at once by the note that announces it."""
        numbers = _PULL.findall(" ".join(advisory.links))
        self._pulls = re.compile(rf"[#!]({'|'.join(numbers)})\b") if numbers else None
        self._linked = tuple(sha.lower() for sha in advisory.commits if len(sha) >= 7)
        ends = [window.time for window in timeline.windows.values()]
        self._moments = [*ends, *filter(None, [advisory.published])]
        self._midyear = advisory.year and (advisory.year - 1969.5) * _YEAR

    def shortlist(self) -> list[str]:
        """The commits whose diffs are worth reading, from inside the versions and from outside."""
        promise = {sha: self._promise(sha) for sha in self._timeline.commits}
        inside = nlargest(
            _INSIDE, (sha for sha in promise if sha in self._inside), promise.__getitem__
        )
        # The less the versions narrow it down, the more is read elsewhere.
        is_sure = any(window.is_exact for window in self._timeline.windows.values())
        room = _OUTSIDE if is_sure else _INSIDE + _OUTSIDE - len(inside)
        outside = (sha for sha in promise if sha not in self._inside)
        return inside + nlargest(room, outside, promise.__getitem__)

    def _promise(self, sha: str) -> float:
        commit = self._timeline.commits[sha]
        days = min((abs(moment - commit.time) for moment in self._moments), default=0) / _DAY
        merge = self._timeline.merged_by.get(sha, sha)
        return (
            4 * max(self._message(sha), 0.7 * self._message(merge))
            + self.rarity.of(commit.terms & self._query.code)
            + self.rarity.of(commit.terms & self._query.repairs)
            - 0.4 * math.log1p(days / 7)
            - self._years_off(commit.time)
            + 20 * (self._names_it(sha) or self._names_it(merge) or self._is_linked(sha))
            + 2 * (sha in self._announced)
            + 20 * bool(self._pulls and self._pulls.search(commit.subject))
            + (days < 200 and self._sounds_right(commit.subject))
        )

    def _years_off(self, time: int) -> float:
        """How far a time lies outside the year of the advisory's id, on a flattening scale."""
        years = abs(time - self._midyear) / _YEAR - 0.5 if self._midyear else 0
        return math.log1p(3 * max(years, 0))

    def _sounds_right(self, subject: str) -> float:
        said: set[str] = {name for name, pattern in _PATTERNS.items() if pattern.search(subject)}
        is_security = bool(said & {"says_security", "private_fork"})
        return is_security + 0.4 * ("says_fix" in said) - 0.5 * ("says_chore" in said)

    def _message(self, sha: str) -> float:
        commit = self._timeline.commits[sha]
        worth = math.fsum(self._worth.get(term, 0) for term in commit.terms)
        return worth / self._scale / math.pow(0.7 + commit.length / 300, 0.4)

    def _names_it(self, sha: str) -> bool:
        return not self._timeline.commits[sha].ids.isdisjoint(self._advisory.ids)

    def _is_linked(self, sha: str) -> bool:
        return sha.startswith(self._linked)

    def of(self, sha: str) -> dict[str, float]:
        timeline, query = self._timeline, self._query
        commit = timeline.commits[sha]
        merge = timeline.merged_by.get(sha)
        titled = query.terms_in(commit.subject.encode())
        evidence: dict[str, float] = {
            "message": math.sqrt(self._message(sha)),
            "message_cover": math.fsum(self._worth.get(t, 0) for t in commit.terms)
            / self._scale**2,
            "subject": math.sqrt(math.fsum(self._worth.get(t, 0) for t in titled) / self._scale),
            "subject_share": len(titled & query.prose.keys()) / (len(commit.subject.split()) + 2),
            "message_code": math.sqrt(self.rarity.of(commit.terms & (query.code | query.symbols))),
            "message_repair": math.sqrt(self.rarity.of(commit.terms & query.repairs)),
            "names_it": self._names_it(sha),
            "names_another": bool(commit.ids and self._advisory.ids) and not self._names_it(sha),
            "merge_names_it": bool(merge and self._names_it(merge)),
            "next_names_it": sha in self._announced,
            "merge_message": math.sqrt(self._message(merge)) if merge else 0,
            "is_merge": len(commit.parents) > 1,
            "is_merged": bool(merge),
            "in_private_fork": bool(
                merge and _PATTERNS["private_fork"].search(timeline.commits[merge].subject)
            ),
            "mainline": sha in timeline.mainline,
            "years_off" if timeline.windows else "years_off_alone": self._years_off(commit.time),
            "too_early": timeline.release.get(sha, math.inf) < timeline.first_affected,
            "has_versions": bool(timeline.windows),
            "untagged": sha not in timeline.release,
            "linked": self._is_linked(sha),
            "pull": bool(self._pulls and self._pulls.search(commit.subject)),
            **{name: bool(pattern.search(commit.subject)) for name, pattern in _PATTERNS.items()},
            **self._place(sha),
        }
        if published := self._advisory.published:
            days = (published - commit.time) / _DAY
            evidence["before_published" if days > -2 else "after_published"] = (
                math.log1p(abs(days) / 7) / 2
            )
        return evidence

    def _place(self, sha: str) -> dict[str, float]:
        timeline = self._timeline
        if not timeline.windows:
            return {}
        commit, at = timeline.commits[sha], timeline.release.get(sha, -9)
        copies = self._shipped[title_of(commit.subject)]
        days = min(abs(window.time - commit.time) for window in timeline.windows.values()) / _DAY
        evidence = {"from_release": math.log1p(days / 3) / 2, "in_several": float(copies > 1)}
        if window := timeline.windows.get(at):
            kind = "window" if window.is_exact else "guessed_window"
            return evidence | {kind: 1, "window_size": math.log1p(window.size) / 4}
        following = timeline.windows.get(at + 1)
        return evidence | {
            "copy_in_window": copies > 0,
            "release_before": bool(following),
            # A release of a commit or two often only mends the one that had the fix.
            "before_small": 3 / (2 + following.size) if following else 0,
            "release_after": at - 1 in timeline.windows,
        }
