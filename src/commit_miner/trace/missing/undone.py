"""Commits from before the fork point whose change the branch has taken out."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, pairwise

from commit_miner.history import git, read_commits
from commit_miner.history.code import main_files
from commit_miner.history.patches import decode_path
from commit_miner.history.presence import Change, Objects, Tree
from commit_miner.history.presence.edits import Edit
from commit_miner.history.presence.text import TELLING, WORD, Text
from commit_miner.history.roles import Role, role_of
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.reverts import Reverts
from commit_miner.trace.missing.sides import Sides
from commit_miner.trace.missing.tip import Tip

LOOK_BACK = 2000
"""How many commits before the fork point are checked by content."""
_LARGEST = 300
_SHA = re.compile(rb"[0-9a-f]{40,64}")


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
        states = {
            state
            for edit in _suspects(change, signs)
            if (state := _doubt(change, edit, tip))
            and change.evidence(edit, base).state == "fixed"
            and change.evidence(edit, head).state == "fixed"
        }
        if states == {"unsure"} and sha not in named:
            presence = change.presence_in(tip.tree, path_of=tip.known_path)
            note = "it is older than the fork point, and the branch has reworked its code"
            finding = Finding(sha, "unsure", sha, "ancestry", "unknown", (), note, (), presence)
            findings += [finding] * presence.is_lacking
        elif states or sha in named:
            presence = change.presence_in(tip.tree, copies=False, path_of=tip.known_path)
            note = "it is older than the fork point, but the old code is back"
            note = f"the branch reverted it in {named[sha][:10]}" if sha in named else note
            finding = Finding(sha, "reverted", sha, "ancestry", "unknown", (), note, (), presence)
            findings += [finding] * presence.is_lacking
    return findings


def _doubt(change: Change, edit: Edit, tip: Tip) -> str | None:
    """`flawed`, or `unsure` if only scraps of its code are left, in some new function."""
    state = change.evidence(edit, tip.tree, path_of=tip.known_path).state
    if state != "absent":
        return state if state == "flawed" else None
    state = change.evidence(edit, tip.tree, copies=True, path_of=tip.known_path).state
    return None if state == "absent" else "unsure"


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
        # A lookalike that took its function's place in the file hides the loss of its lines.
        head = edit.function + b"("
        has_left = edit.function and any(sign[:1] == b"+" and head in sign for sign in known)
        if not edit.is_minor and (has_left or any(side and side <= known for side in sides)):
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
            after, latest = _pairs(tip.tree.text(ours)), _pairs(head.text(path))
            lost, gained = before - after, after - before
            lines = {b"+" + line for line in chain(*lost)}
            lines |= {b"-" + line for line in chain(*(gained - (latest - before)))}
            signs[path] = set(filter(WORD.search, lines))
    return {path: lines for path, lines in signs.items() if lines}


def _is_elsewhere(pairs: Collection[tuple[bytes, bytes]], path: str, tip: Tip) -> bool:
    """Whether a file that the branch lacks was moved, and not left out."""
    lines = sorted({line for line, _ in pairs if len(line) >= TELLING})
    sample = lines[:: 1 + len(lines) // 40]
    return any(4 * held >= len(sample) for _, held in tip.tree.search(sample, path))


def _pairs(text: Text | None) -> Counter[tuple[bytes, bytes]]:
    """Lines count with their neighbours, so that a change of order shows too."""
    return Counter(pairwise(text.lines if text else ()))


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
