"""What diffs and the engine's scores say of the shortlisted commits."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence, Set
from posixpath import basename
from typing import NamedTuple

from commit_miner.history import Commit, Role
from commit_miner.review.records import Review
from commit_miner.trace.advisories.records import IDS, normal_id
from commit_miner.trace.find.query import Query, Rarity
from commit_miner.trace.paths import is_manifest

_READ = 30_000
_SHARED = ("window", "names_it", "private_fork", "says_security", "message", "message_repair")
_COMPARED = ("message", "subject", "changed", "around", "notes", "symbols", "security")
_CHANGED = re.compile(rb"\n[+-](.*)")
_HEADINGS = re.compile(rb"^@@ [^@]*@@ (.*)|^[ +-]\s*(?:def|func|function|fn) (.*)", re.M)


class Reading(NamedTuple):
    """The advisory's terms in each part of a diff, and its size."""

    paths: frozenset[str]
    changed: frozenset[str]
    around: frozenset[str]
    functions: frozenset[str]
    notes: frozenset[str]
    """In what it adds to tests and documents."""
    files: frozenset[str]
    """The files that both the advisory and the diff name."""
    ids: frozenset[str]
    lines: int
    change: int | None
    """Equal for a commit, its backports and the merge that brings it in alone."""
    shape: dict[str, float]


def read_diff(commit: Commit, query: Query) -> Reading:
    source = [file for file in commit.files if file.role is Role.SOURCE]
    code = [file for file in source if not is_manifest(file.path)]
    notes = [file for file in commit.files if file.role in (Role.TEST, Role.DOCS)]
    patch = b"".join(file.patch[: _READ // 3] for file in code[:40])[:_READ]
    noted = b"".join(file.patch[: _READ // 4] for file in notes[:20])[:_READ]
    noted = b"\n".join(_CHANGED.findall(noted))
    changed = b"\n".join(_CHANGED.findall(patch))
    added, removed = sum(file.added for file in code), sum(file.removed for file in code)
    return Reading(
        paths=query.terms_in(" ".join(file.path for file in code[:40]).encode()),
        changed=query.terms_in(changed),
        around=query.terms_in(patch),
        functions=query.terms_in(b" ".join(map(b"".join, _HEADINGS.findall(patch)))),
        notes=query.terms_in(noted),
        files=frozenset(query.files.intersection(basename(file.path) for file in code)),
        ids=frozenset(map(normal_id, IDS.findall((noted + changed).decode(errors="replace")))),
        lines=added + removed,
        change=hash(tuple(sorted(changed.split()))) if changed else None,
        shape={
            "has_code": bool(code),
            "only_manifests": bool(source) and not code,
            "has_tests": bool(code) and any(file.role is Role.TEST for file in notes),
            "tiny": 0 < added + removed <= 2,
            "lines": math.log1p(added + removed) / 3,
            "huge": max(0, math.log((added + removed + 1) / 300)),
            "files": math.log1p(len(commit.files)) / 2,
            "adds": (added - removed) / (added + removed + 2),
        },
    )


def diff_evidence(
    readings: Sequence[Reading], query: Query, in_messages: Rarity, ids: Sequence[str]
) -> list[dict[str, float]]:
    in_diffs = Rarity(reading.around | reading.notes | reading.paths for reading in readings)
    worth = {stem: n * in_diffs[stem] * in_messages[stem] for stem, n in query.prose.items()}
    scale = math.sqrt(sum(worth.values()) + 0.3)
    worth |= {term: in_diffs[term] * in_messages[term] for term in query.joined}

    def prose(terms: frozenset[str]) -> float:
        return math.fsum(worth.get(term, 0) for term in terms) / scale

    def evidence(reading: Reading) -> dict[str, float]:
        # A large diff meets any advisory's words by chance.
        damping = (1 + min(reading.lines, 1000) / 40) ** -0.35
        matches = {
            "paths": prose(reading.paths) * damping,
            "changed": prose(reading.changed) * damping,
            "around": prose(reading.around) * damping,
            "functions": prose(reading.functions) * damping,
            "notes": prose(reading.notes) * damping,
            "changed_code": in_diffs.of(reading.changed & query.code) * damping,
            "around_code": in_diffs.of((reading.around | reading.paths) & query.code) * damping,
            "notes_code": in_diffs.of(reading.notes & query.code) * damping,
            "symbols": in_diffs.of(reading.functions & query.symbols) * damping,
            "changed_repair": in_diffs.of(reading.changed & query.repairs) * damping,
            "notes_repair": in_diffs.of(reading.notes & query.repairs) * damping,
        }
        names_it = not reading.ids.isdisjoint(ids)
        return {
            **{name: math.sqrt(value) for name, value in matches.items()},
            **reading.shape,
            "cover": prose(reading.around | reading.paths | reading.notes) / scale * damping,
            "named_file": bool(reading.files),
            "diff_names_it": names_it and reading.lines > 0,
            "diff_names_another": bool(reading.ids) and not names_it,
        }

    return list(map(evidence, readings))


def score_evidence(review: Review, cwes: Set[str]) -> dict[str, float]:
    """The security score is taken against the engine's own cutoff, so its scale can change."""
    if review.scorer is None or "security_fix" not in review.probabilities:
        return {}
    lead = _logit(review.probabilities["security_fix"]) - _logit(
        review.scorer.cutoffs["security_fix"]
    )
    ranks = [rank for rank, cwe in enumerate(review.cwe_ranking) if cwe in cwes]
    return {"security": max(-6, min(lead, 3)) / 3 + 1, "cwe": 1 / (1 + ranks[0]) if ranks else 0}


def share_among_copies(candidates: Sequence[dict[str, float]], readings: Sequence[Reading]) -> None:
    """What is known of one copy of a change holds for the others."""
    copies: defaultdict[object, list[dict[str, float]]] = defaultdict(list)
    for at, (candidate, reading) in enumerate(zip(candidates, readings, strict=True)):
        copies[reading.change or (at,)].append(candidate)
    for group in copies.values():
        shared = {f"any_{name}": max(one.get(name, 0) for one in group) for name in _SHARED}
        for candidate in group:
            candidate.update(shared, copies=math.log(len(group)))
            # Release notes name the advisory and repeat its words without being its fix.
            if not candidate["has_code"]:
                candidate["only_announces"] = candidate["names_it"] + candidate["notes"]


def add_leads(candidates: Sequence[dict[str, float]]) -> None:
    """How each stands against the best of the likely ones, whatever the advisory's length."""
    likely = [c for c in candidates if c.get("window") or c.get("guessed_window")] or candidates
    for name in _COMPARED:
        best = max((candidate.get(name, 0) for candidate in likely), default=0)
        for candidate in candidates:
            candidate[f"{name}_lead"] = (
                min(max(candidate.get(name, 0), 0) / max(best, 0.3), 1.2) ** 3
            )


def _logit(probability: float) -> float:
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))
