"""Commits from before the fork point whose change the branch has taken out."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate, pairwise

from commit_miner.history import git, read_commits
from commit_miner.history.code import main_files
from commit_miner.history.patches import decode_path
from commit_miner.history.presence import Change, Evidence, Objects, Tree
from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.text import TELLING, WORD, Text
from commit_miner.history.roles import Role, role_of
from commit_miner.trace.missing.findings import Finding, State
from commit_miner.trace.missing.reverts import Reverts
from commit_miner.trace.missing.sides import Sides
from commit_miner.trace.missing.tip import Tip

LOOK_BACK = 2000
"""How many commits before the fork point are checked by content."""
_LARGEST = 300
_SHA = re.compile(rb"[0-9a-f]{40,64}")

_Pair = tuple[bytes, tuple[bytes, bytes]]


def undone_before_fork(
    sides: Sides, upstream: Objects, tip: Tip, reverts: Reverts, backports: Collection[str]
) -> list[Finding]:
    """Oldest first. `backports` are the branch's commits that upstream made too."""
    named = dict(_named(sides, reverts, backports))
    base, head = upstream.tree(sides.base), upstream.tree(sides.head)
    signs = _signs(base, head, tip)
    findings = []
    for commit in read_commits(sides.upstream, list(named | _touching(sides, signs))):
        change, sha = Change(commit, upstream), commit.sha
        states = {_relapse(change, edit, tip, (base, head)) for edit in _suspects(change, signs)}
        state: State = "reverted"
        if sha in named:
            note = f"the branch reverted it in {named[sha][:10]}"
        elif "flawed" in states:
            note = "it is older than the fork point, but the old code is back"
        elif "unsure" in states:
            state = "unsure"
            note = "it is older than the fork point, and the branch has reworked its code"
        else:
            continue
        presence = change.presence_in(tip.tree, path_of=tip.known_path)
        if presence.is_lacking:
            findings.append(Finding(sha, state, sha, "ancestry", "unknown", (), note, (), presence))
    return findings


def _relapse(change: Change, edit: Edit, tip: Tip, upstream: Iterable[Tree]) -> str | None:
    """`flawed` or `unsure`, if the branch is so of an edit that `upstream` has kept."""
    ours = change.evidence(edit, tip.tree, copies=True, path_of=tip.known_path)
    if ours.state not in ("flawed", "unsure") or ours.is_copy:
        return None

    def is_kept(theirs: Evidence) -> bool:
        has_its_lines = theirs.line is not None and not theirs.differing
        is_better = theirs.state == "unsure" and has_its_lines and bool(ours.differing)
        return theirs.state == "fixed" or is_better

    for tree in upstream:  # The quick look mostly settles it.
        if not any(is_kept(change.evidence(edit, tree, copies=c)) for c in (False, True)):
            return None
    return ours.state


def _suspects(change: Change, signs: Mapping[str, set[bytes]]) -> Iterator[Edit]:
    """Its edits whose added lines the branch has all lost, or whose removed ones it has gained."""
    if sum(file.added + file.removed for file in main_files(change.commit)) > _LARGEST:
        return
    for edit in change.edits:
        known = signs.get(edit.file.path, set())
        added, removed = (
            {edit.lines[at].key for at in side} for side in (edit.added, edit.removed)
        )
        # Code that was moved to another file has lost its context here, and gained nothing.
        lost = added or {line.key for line in (*edit.before[-1:], *edit.after[:1])}
        sides = [{b"+" + key for key in lost if WORD.search(key)}, {b"-" + key for key in removed}]
        if not edit.is_minor and any(side and side <= known for side in sides):
            yield edit


def _named(sides: Sides, reverts: Reverts, backports: Collection[str]) -> Iterator[tuple[str, str]]:
    """Those that a commit of the branch says it reverts, however old they are, with that commit."""
    for sha, by in reverts.undone() if sides.is_related else ():
        if sha in sides.own or sha in sides.offered or by in backports:
            continue
        is_upstream = sides.upstream.find_commits([sha]) != [None]
        if is_upstream and not sides.upstream.run("rev-list", "-1", sha, f"^{sides.base}"):
            yield sha, by


def _signs(base: Tree, head: Tree, tip: Tip) -> dict[str, set[bytes]]:
    """For each file, the lines that the branch lost (`+`), and those that only it gained (`-`)."""
    signs = {}
    for path, blob in base.files.items():
        ours = tip.known_path(path) or ""
        if tip.tree.files.get(ours) == blob or role_of(path) is not Role.SOURCE:
            continue
        if not tip.layout.path(path) or not (before := _pairs(base.text(path))):
            continue
        if ours or _is_elsewhere(before, path, tip):
            after = _pairs(tip.tree.text(ours))
            lost, gained = _beyond(before, after), _beyond(after, before)
            if gained:
                gained -= _beyond(_pairs(head.text(path)), before)
            lines = {b"+" + line for _, pair in lost for line in pair}
            lines |= {b"-" + line for _, pair in gained for line in pair}
            signs[path] = set(filter(WORD.search, lines))
    return {path: lines for path, lines in signs.items() if lines}


def _is_elsewhere(pairs: Collection[_Pair], path: str, tip: Tip) -> bool:
    """Whether a file that the branch lacks was moved, and not left out."""
    lines = sorted({line for _, (line, _) in pairs if len(line) >= TELLING})
    sample = lines[:: 1 + len(lines) // 40]
    return any(4 * held >= len(sample) for _, held in tip.tree.search(sample, path))


def _pairs(text: Text | None) -> Counter[_Pair]:
    """Lines count with their neighbour and their function, so that no move hides a loss."""
    lines, names = (text.lines, text.functions) if text else ([], {})
    starts = (names.get(at, b"") for at in range(len(lines)))
    functions: Iterator[bytes] = accumulate(starts, lambda last, name: name or last)
    return Counter(zip(functions, pairwise(lines), strict=False))


def _beyond(pairs: Counter[_Pair], others: Counter[_Pair]) -> Counter[_Pair]:
    """`pairs - others`, but quick when they are nearly the same."""
    return +Counter({pair: n - others[pair] for pair, n in pairs.items() - others.items()})


def _touching(sides: Sides, paths: Collection[str]) -> dict[str, str]:
    """The recent commits before the fork point that changed one of these files, oldest first."""
    if not paths:
        return {}
    recent = sides.upstream.run(
        "rev-list", "--no-merges", "--date-order", "--reverse", f"-{LOOK_BACK}", sides.base
    )
    listing = sides.upstream.stream("diff-tree", "--stdin", "-r", "-z", "--name-only", stdin=recent)
    found, sha = {}, ""
    for entry in git.split(listing, b"\0"):
        if _SHA.fullmatch(entry):
            sha = entry.decode()
        elif decode_path(entry) in paths:
            found[sha] = ""
    return found
