"""The numbers that speak for or against each commit as the origin of a fix's flaw."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from itertools import chain

from commit_miner.trace.origin.lines import OldLine, changed_text, code_files
from commit_miner.trace.origin.pickaxe import Change, Count
from commit_miner.trace.origin.predecessors import squeeze
from commit_miner.trace.origin.search import Search
from commit_miner.trace.words import stems, tokens

_TIDYING = re.compile(
    r"(?i)renam|clean|refactor|style|indent|warning|\bmov(e|ing)|typo|whitespace|format|tidy"
    r"|simplif|replace|convert|\bremove|\bdrop|nits|lint|compil|\buse\b|split"
)
_FEATURE = re.compile(r"(?i)\badd|support|implement|introduc|initial|\bnew\b|\bfeat")
_REPAIR = re.compile(r"(?i)\bfix|\bbug|\bavoid|\bprevent|leak|crash|overflow|\bcheck")
_MOST_EDITS = 24
_SERIES = 60 * 86_400

Tally = defaultdict[str, float]
"""A number for each commit."""
Evidence = dict[str, dict[str, float]]


def gather_evidence(search: Search) -> Evidence:
    """For each commit that blame or a pattern points at, newest first."""
    # A line that changes with every commit, such as a version stamp, says nothing.
    steady = [line for line in search.lines if len(line.history.edits) <= _MOST_EDITS]
    search = replace(search, lines=steady or search.lines)
    tallies = {**_as_shares(_blame_tallies(search)), **dict(_pattern_tallies(search))}
    tallies |= {"restored": _restored(search), "off_by_one": _off_by_one(search)}
    blamed = {edit.sha for line in search.lines for edit in line.history.edits}
    pointed = blamed.union(*(t for name, t in tallies.items() if not name.startswith("uses_")))
    evidence = {
        sha: {name: tally[sha] for name, tally in tallies.items() if tally.get(sha)}
        | {"blamed": sha in blamed}
        for sha in search.commits
        if sha in pointed
    }
    _add_sizes(search, evidence)
    _add_messages(search, evidence)
    _add_order(search, evidence)
    return evidence


def _blame_tallies(search: Search) -> Iterator[tuple[str, Tally]]:
    """Each commit's part in the words and lines before the fix, seen in several ways."""
    added, said = tokens(changed_text(code_files(search.fix), "+")), stems(search.fix.message)
    sizes = {line: len(tokens(line.history.text)) for line in search.lines}
    frequency = Counter(word for line in search.lines for word in tokens(line.history.text))
    views: dict[str, Callable[[OldLine, str], float]] = {
        "removed": lambda line, _: line.distance == 0,
        "dropped": lambda line, word: line.distance == 0 and word not in added,
        "logic": lambda line, word: line.distance == 0 and not word[0].isalpha(),
        "adjacent": lambda line, _: 1 <= line.distance <= 2,
        "near": lambda line, _: line.nearness,
        "heading": lambda line, _: line.is_heading,
        "reused": lambda line, word: line.nearness * (word in added) / frequency[word],
        "mentioned": lambda line, word: line.nearness * (word in said) / frequency[word],
    }
    for name, view in views.items():
        tally: Tally = defaultdict(float)
        for line in search.lines:
            for edit in line.history.edits:
                weight = math.fsum(view(line, word) for word in edit.words)
                tally[edit.sha] += weight / math.sqrt(sizes[line])
        yield name, tally
    for name, end in (("last", 0), ("first", -1)):
        for kind, is_removed in (("removed", True), ("near", False)):
            tally = defaultdict(float)
            for line in search.lines:
                if line.history.edits and (line.distance == 0) == is_removed:
                    tally[line.history.edits[end].sha] += line.nearness
            yield f"{name}_{kind}", tally


def _as_shares(tallies: Iterator[tuple[str, Tally]]) -> dict[str, Mapping[str, float]]:
    totals = ((name, tally, sum(tally.values())) for name, tally in tallies)
    return {
        name: {sha: math.sqrt(part / total) for sha, part in tally.items() if part}
        for name, tally, total in totals
    }


def _pattern_tallies(search: Search) -> Iterator[tuple[str, Mapping[str, float]]]:
    """Who first wrote each pattern into the files, and who added most uses of it."""
    writers: defaultdict[str, list[tuple[Change, Count]]] = defaultdict(list)
    for change in reversed(search.changes):
        for pattern, count in change.patterns.items():
            if count.added > count.removed:
                writers[pattern].append((change, count))
    found = search.patterns
    groups = {
        "subject": [*found.subject, *found.given],
        "named": [*found.mentioned, *found.given],
        "function": found.functions,
        "old_name": [*found.removed, *found.given],
        "new_name": [name for name in found.added if name not in found.removed],
    }
    for name, patterns in groups.items():
        first: Tally = defaultdict(float)
        uses: Tally = defaultdict(float)
        known = [writers[pattern] for pattern in patterns if writers[pattern]]
        for history in known:
            change, _ = history[0]
            # A word that arrives with its file, or in a mere renaming, says less.
            weight = (0.4 if change.creates_file else 1) * (1 + max(_growth(change.lines), 0)) / 2
            first[change.sha] += weight / math.sqrt(len(known))
            total = sum(count.added - count.removed for _, count in history)
            for change, count in history:
                uses[change.sha] += (count.added - count.removed) / total / len(known)
        yield f"coins_{name}", {sha: math.sqrt(value) for sha, value in first.items()}
        yield f"uses_{name}", {sha: math.sqrt(value) for sha, value in uses.items()}


def _restored(search: Search) -> Tally:
    """The share of the fix's new lines that each commit was the last to take from that place."""
    removers: defaultdict[str, set[str]] = defaultdict(set)
    for sha, text in {removal for line in search.lines for removal in line.history.removals}:
        for line in text.decode(errors="replace").split("\n"):
            removers[squeeze(line[1:])].add(sha)
    tally: Tally = defaultdict(float)
    non_merges = {change.sha for change in search.changes}
    for line in search.patterns.new_lines:
        beside = removers[squeeze(line)]
        counts = [(c.sha, c.patterns[line]) for c in search.changes if line in c.patterns]
        losers = [sha for sha, count in counts if count.removed > count.added]
        # Blame sees only the merge that brought a removal in; the search sees the commit itself.
        if found := [sha for sha in losers if sha in beside or beside - non_merges]:
            tally[found[0]] += 1 / len(search.patterns.new_lines) / math.sqrt(len(losers))
    return tally


def _off_by_one(search: Search) -> Tally:
    """If the fix changes only numbers and operators, whoever last changed only those there."""
    added, removed = (tokens(changed_text(code_files(search.fix), sign)) for sign in "+-")
    latest = [line.history.edits[:1] for line in search.lines if line.distance == 0]
    tally: Tally = defaultdict(float)
    for edit in chain(*latest) if _is_logic(added ^ removed) else ():
        if _is_logic(edit.words):
            tally[edit.sha] += 1 / len(latest)
    return tally


def _is_logic(words: Set[str]) -> bool:
    return bool(words) and not any(word[0].isalpha() for word in words)


def _growth(lines: Count) -> float:
    return (lines.added - lines.removed) / (lines.added + lines.removed + 1)


def _add_sizes(search: Search, evidence: Evidence) -> None:
    for change in search.changes:
        if own := evidence.get(change.sha):
            own["growth"] = _growth(change.lines)
            own["size"] = math.log1p(change.lines.added) / 6
            own["creates_file"] = change.creates_file


def _add_messages(search: Search, evidence: Evidence) -> None:
    fix = search.fix
    said, titled = stems(fix.message), stems(fix.subject)
    messages = {sha: stems(search.commits[sha].message[:2000]) for sha in evidence}
    frequency = Counter(word for words in messages.values() for word in words)
    unsaid = set(titled)
    for sha in reversed(evidence):
        commit, words, own = search.commits[sha], messages[sha], evidence[sha]
        shared = math.fsum(1 / frequency[word] for word in words & said)
        own["message"] = 5 * shared / math.sqrt((len(words) + 5) * (len(said) + 5))
        own["says_first"] = math.sqrt(len(unsaid & stems(commit.subject)) / (len(titled) + 1))
        unsaid -= stems(commit.subject)
        own["tidying"] = bool(_TIDYING.search(commit.subject))
        own["feature"] = bool(_FEATURE.search(commit.subject))
        own["repair"] = bool(_REPAIR.search(commit.subject))
        own["same_author"] = commit.author == fix.author


def _add_order(search: Search, evidence: Evidence) -> None:
    """Add where each commit stands among the others."""
    times = {sha: search.commits[sha].timestamp or 0 for sha in evidence}
    later: list[str] = []
    for sha, own in evidence.items():
        later.append(sha)
        # A feature is often written over several commits, and is laid to the first of them.
        series = (evidence[x].get("near", 0) for x in later if times[x] - times[sha] < _SERIES)
        own["series"] = math.hypot(*series)
        own["newness"] = 1 / len(later)
        # It alone last edited the fixed lines, and in what the fix drops or in their logic.
        is_telling = max(own.get("dropped", 0) ** 4, "logic" in own)
        edited = own.get("last_removed", 0) ** 4 * (1 - own.get("first_removed", 0))
        own["sole_edit"] = is_telling * edited
        # It swapped the fixed lines for others, and left those around them as they were.
        swapped = (1 - own.get("adjacent", 0)) * (1 - abs(own.get("growth", 1)))
        own["spot_edit"] = own.get("last_removed", 0) ** 4 * swapped
    if touching := [sha for sha, own in evidence.items() if "last_removed" in own]:
        evidence[touching[0]]["newest_removed"] = 1
