"""The commits that wrote the code a fix repairs, and the evidence against each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from commit_miner.history import Commit, FileChange, Repository, read_headers
from commit_miner.trace.origin.clues import Clue, changed_text, code_files, gather_clues
from commit_miner.trace.origin.lineage import Tracer, Trail
from commit_miner.trace.origin.predecessors import squeeze
from commit_miner.trace.words import names, stems, tokens

_TIDYING = re.compile(
    r"(?i)renam|clean|refactor|style|indent|warning|\bmov(e|ing)|typo|whitespace|format|tidy"
    r"|simplif|replace|convert|\bremove|nits|lint|compil"
)
_FEATURE = re.compile(r"(?i)\badd|support|implement|introduc|initial|\bnew\b|\bfeat")
_SERIES = 60 * 86_400

Tally = defaultdict[str, float]


class Lead(NamedTuple):
    commit: Commit
    evidence: dict[str, float]
    basis: str


class Inquiry(NamedTuple):
    leads: list[Lead]
    """Newest first."""
    is_lost: bool
    """The history of the lines closest to the fix ended before their first writing."""


def investigate(repository: Repository, fix: Commit) -> Inquiry:
    """`fix` must have been read without context lines."""
    if not (clues := gather_clues(repository, fix)):
        return Inquiry([], is_lost=False)
    files: defaultdict[str, dict[int, Trail]] = defaultdict(dict)
    for clue in clues:
        files[clue.path][clue.number] = clue.trail
    tracer = Tracer(repository)
    tracer.follow(fix.parents[0], files)
    blamed = {step.sha for clue in clues for step in clue.trail.steps}
    removers = _removers(fix, tracer.passed)
    shas = list(dict.fromkeys(sha for sha, _ in tracer.passed if sha in blamed or sha in removers))
    commits = list(read_headers(repository, shas))
    evidence = _shares(dict(_tallies(fix, clues)), shas)
    for sha, share in removers.items():
        evidence[sha]["restored"] = share
    _add_changes(fix, tracer.passed, evidence)
    _add_messages(fix, commits, evidence)
    closest = [clue for clue in clues if clue.distance <= clues[0].distance]
    return Inquiry(
        [
            Lead(commit, evidence[commit.sha], _basis(commit.sha, evidence[commit.sha], clues))
            for commit in commits
        ],
        is_lost=any(clue.trail.is_lost for clue in closest),
    )


def _tallies(fix: Commit, clues: Sequence[Clue]) -> Iterator[tuple[str, Tally]]:
    """Each commit's part in the words and lines before the fix, seen in several ways."""
    added, said = tokens(changed_text(code_files(fix), "+")), stems(fix.message)
    frequency = Counter(word for clue in clues for word in tokens(clue.trail.text))
    views: dict[str, Callable[[Clue, str], float]] = {
        "removed": lambda clue, _: clue.distance == 0,
        "dropped": lambda clue, word: clue.distance == 0 and word not in added,
        "logic": lambda clue, word: clue.distance == 0 and not word[0].isalpha(),
        "adjacent": lambda clue, _: 1 <= clue.distance <= 2,
        "near": lambda clue, _: clue.nearness,
        "heading": lambda clue, _: clue.is_heading,
        "reused": lambda clue, word: clue.nearness * (word in added) / frequency[word],
        "mentioned": lambda clue, word: clue.nearness * (word in said) / frequency[word],
    }
    for name, view in views.items():
        tally: Tally = defaultdict(float)
        for clue in clues:
            size = math.sqrt(len(tokens(clue.trail.text)))
            for step in clue.trail.steps:
                tally[step.sha] += math.fsum(view(clue, word) for word in step.words) / size
        yield name, tally
    for name, end in (("last", 0), ("first", -1)):
        for kind, is_removed in (("removed", True), ("near", False)):
            tally = defaultdict(float)
            for clue in clues:
                if clue.trail.steps and (clue.distance == 0) == is_removed:
                    tally[clue.trail.steps[end].sha] += clue.nearness
            yield f"{name}_{kind}", tally


def _removers(fix: Commit, passed: Iterable[tuple[str, FileChange]]) -> dict[str, float]:
    """The share of the fix's new lines that each commit was the last to take out."""
    wanted, _ = _net_lines(code_files(fix))
    shares, total = defaultdict[str, float](float), len(wanted)
    for sha, file in passed:
        text = file.patch.translate(None, b" \t").replace(b"'", b'"')
        if any(line.encode() in text for line in islice(sorted(wanted), 40)):
            gained, lost = _net_lines([file])
            # Lines that came back in between, or that also stand elsewhere, were not lost here.
            if taken := wanted & lost:
                shares[sha] += len(taken) / total
            wanted -= taken | gained
    return shares


def _net_lines(files: Sequence[FileChange]) -> tuple[set[str], set[str]]:
    """The lines gained and the lines lost, but for those too short to tell apart."""
    added, removed = (
        {line for line in map(squeeze, changed_text(files, sign).split("\n")) if len(line) > 10}
        for sign in "+-"
    )
    return added - removed, removed - added


def _shares(tallies: Mapping[str, Tally], shas: Iterable[str]) -> dict[str, dict[str, float]]:
    totals = {name: sum(tally.values()) for name, tally in tallies.items()}
    return {
        sha: {name: math.sqrt(t[sha] / totals[name]) for name, t in tallies.items() if t[sha]}
        for sha in shas
    }


def _add_changes(
    fix: Commit, passed: Iterable[tuple[str, FileChange]], evidence: dict[str, dict[str, float]]
) -> None:
    """Add whether each suspect grew the files, and brought in the names that the fix uses."""
    used = {name for name in names(changed_text(code_files(fix), "+-")) if len(name) > 3}
    files: defaultdict[str, list[FileChange]] = defaultdict(list)
    for sha, file in passed:
        if sha in evidence:
            files[sha].append(file)
    coined = {
        sha: names(changed_text(own, "+")) & used - names(changed_text(own, "-"))
        for sha, own in files.items()
    }
    frequency = Counter(name for own in coined.values() for name in own)
    for sha, own in files.items():
        added, removed = sum(file.added for file in own), sum(file.removed for file in own)
        rarity = math.fsum(1 / frequency[name] for name in coined[sha])
        evidence[sha]["coined"] = math.sqrt(rarity / math.sqrt(len(used) + 1))
        evidence[sha]["growth"] = (added - removed) / (added + removed + 1)


def _add_messages(
    fix: Commit, newest_first: Sequence[Commit], evidence: dict[str, dict[str, float]]
) -> None:
    said = stems(fix.message)
    messages = {commit.sha: stems(commit.message) for commit in newest_first}
    frequency = Counter(word for words in messages.values() for word in words)
    for rank, commit in enumerate(newest_first):
        words, own = messages[commit.sha], evidence[commit.sha]
        shared = math.fsum(1 / frequency[word] for word in words & said)
        # A feature is often written over several commits, and is laid to the first of them.
        series = [
            evidence[later.sha].get("near", 0)
            for later in newest_first[: rank + 1]
            if (later.timestamp or 0) - (commit.timestamp or 0) < _SERIES
        ]
        own["message"] = 5 * shared / math.sqrt((len(words) + 5) * (len(said) + 5))
        own["tidying"] = bool(_TIDYING.search(commit.subject))
        own["feature"] = bool(_FEATURE.search(commit.subject))
        own["same_author"] = commit.author == fix.author
        own["newness"] = 1 / (1 + rank)
        own["series"] = math.hypot(*series)
        # It alone last edited the fixed lines, and in what the fix drops or in their logic.
        is_telling = max(own.get("dropped", 0) ** 4, "logic" in own)
        edited = own.get("last_removed", 0) ** 4 * (1 - own.get("first_removed", 0))
        own["sole_edit"] = is_telling * edited
    if touching := [c.sha for c in newest_first if "last_removed" in evidence[c.sha]]:
        evidence[touching[0]]["newest_removed"] = 1


def _basis(sha: str, evidence: Mapping[str, float], clues: Sequence[Clue]) -> str:
    own = [clue for clue in clues if any(step.sha == sha for step in clue.trail.steps)]
    if not own or evidence.get("restored", 0) >= 0.5:
        return "removed lines that the fix puts back"
    removed = [clue for clue in own if clue.distance == 0]
    shown = removed or own
    wrote = any(clue.trail.steps[-1].sha == sha and not clue.trail.is_lost for clue in shown)
    count = f"{len(shown)} line{'s' * (len(shown) > 1)}"
    where = "that the fix changes" if removed else "around the fix"
    return f"{'wrote' if wrote else 'edited'} {count} {where} ({shown[0].path}:{shown[0].number})"
