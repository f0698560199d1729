"""A commit's diff as sections that are safe to store and show."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, cast

from commit_miner.history import Commit, FileChange, Hunk, Line, PathRules, Role
from commit_miner.history.records import Change, Content
from commit_miner.redact import mask, mask_repeated
from commit_miner.review.records import FileSummary, Review, Section

_CUT = re.compile(r"@@ -\d+ \+\d+ @@")
_NOT_TEXT = {
    "binary": "A binary file.",
    "symlink": "A symbolic link.",
    "submodule": "A submodule.",
    "unreadable": "The repository lacks its content.",
}


class Diff(NamedTuple):
    """What a commit changed, for a person to read."""

    sections: list[Section]
    remarks: list[tuple[str, str]]
    """A path, and what its sections do not show."""
    is_whole: bool = True
    """If not, it has only what the engine read."""


def sections_of(commit: Commit, support: Sequence[Sequence[float]] = ()) -> Iterator[Section]:
    """One section a hunk. `support` holds each file's security score for each of its hunks."""
    for index, file in enumerate(commit.files):
        scores = iter(support[index] if support else ())
        for hunk in file.hunks():
            text = mask(f"{hunk.header}\n{hunk.body.decode(errors='replace')}")
            score = next(scores, None)
            yield Section(file.path, text, {} if score is None else {"security_fix": float(score)})


def diff_of(commit: Commit, rules: PathRules, evidence: Sequence[Section]) -> Diff:
    """The commit's own diff, without excluded files, and with the scores of `evidence` on it."""
    allowed = tuple(filter(rules.allows, commit.files))
    sections = list(sections_of(commit.with_diff(allowed, commit.problem)))
    remarks = [(mask_repeated(f.path), why) for f in commit.files if (why := _remark(f, rules))]
    if [(s.path, s.text) for s in sections] == [(s.path, s.text) for s in evidence]:
        return Diff(list(evidence), remarks)
    return Diff(list(_scored(sections, evidence)), remarks)


def saved_diff(review: Review, rules: PathRules, evidence: Sequence[Section]) -> Diff:
    """As much of the diff as `evidence` holds, with no line twice."""
    shown = {section.path for section in evidence}
    remarks = [
        (file.path, _remark(_without_patch(file), rules) or "The engine did not read it.")
        for file in review.files
        if file.path not in shown
    ]
    return Diff(list(_without_overlap(evidence)), remarks, is_whole=covers(evidence, review))


def covers(evidence: Sequence[Section], review: Review) -> bool:
    """Whether scored sections hold each changed line once, and no file needs a remark."""
    sizes = [0 if file.left_out else file.added + file.removed for file in review.files]
    saved = sum(section.text.count("\n+") + section.text.count("\n-") for section in evidence)
    is_scored = any(section.scores for section in evidence)
    return is_scored and all(sizes) and saved == sum(sizes) and all(s.path for s in evidence)


def _remark(file: FileChange, rules: PathRules) -> str:
    if file.role is Role.SECRET:
        return "Files of this name hold secrets, so its content is never read or shown."
    if not rules.allows(file):
        return "Left out by --exclude."
    if file.before_and_after:
        before, after = (side[:10] or "none" for side in file.before_and_after)
        what = "The submodule's commit" if file.content == "submodule" else "Its mode"
        return f"{what} changed from {before} to {after}."
    if file.content != "text" or file.added or file.removed:
        return _NOT_TEXT.get(file.content, "")
    reasons = {"renamed": "Renamed, with the same content.", "modified": "Only its mode changed."}
    return reasons.get(file.change, "An empty file.")


def _without_patch(file: FileSummary) -> FileChange:
    content = cast(Content, file.left_out if file.left_out in _NOT_TEXT else "text")
    kind = (Role(file.role), cast(Change, file.change), content)
    return FileChange(file.path, *kind, file.old_path, file.added, file.removed)


def _scored(sections: Sequence[Section], evidence: Sequence[Section]) -> Iterator[Section]:
    """A hunk is cut where the engine cut it, since each of its pieces has scores of its own."""
    pieces = defaultdict[str, dict[tuple[int | None, int | None], Section]](dict)
    for piece in (piece for piece in evidence if piece.scores):
        for line in (line for hunk in piece.hunks() for line in hunk.lines() if line.sign != " "):
            pieces[piece.path].setdefault((line.old, line.new), piece)
    for section in sections:
        if not (by_line := pieces.get(section.path)):
            yield section
            continue
        for hunk in section.hunks():
            lines = list(hunk.lines())
            found = [by_line.get((line.old, line.new)) for line in lines]
            owner = next(filter(None, found), section)
            owners = [owner := piece_of_line or owner for piece_of_line in found]
            start = 0
            for _, run in groupby(owners, key=id):
                end = start + len(list(run))
                is_whole = end - start == len(lines)
                text = section.text if is_whole else _part(hunk, lines, start, end)
                yield replace(owners[start], text=text)
                start = end


def _without_overlap(evidence: Sequence[Section]) -> Iterator[Section]:
    """Where an engine cut a hunk, each piece starts with the last lines of the one before."""
    previous = Section("", "")
    for section in evidence:
        text = section.text
        if section.path == previous.path and _CUT.match(text) and (hunks := list(section.hunks())):
            seen = {line for hunk in previous.hunks() for line in hunk.lines()}
            lines = list(hunks[0].lines())
            start = next((at for at, line in enumerate(lines) if line not in seen), 0)
            if start:
                later = (f"{hunk.header}\n{hunk.body.decode()}" for hunk in hunks[1:])
                text = _part(hunks[0], lines, start, len(lines)) + "".join(later)
        previous = section
        yield replace(section, text=text)


def _part(hunk: Hunk, lines: Sequence[Line], start: int, end: int) -> str:
    """Some lines of a hunk, as a hunk of their own."""
    kept = lines[start:end]
    old = [line.old for line in kept if line.old is not None]
    new = [line.new for line in kept if line.new is not None]
    old_start, new_start = (old or [hunk.old_start])[0], (new or [hunk.new_start])[0]
    header = f"@@ -{old_start},{len(old)} +{new_start},{len(new)} @@ {hunk.function}".rstrip()
    return "".join([f"{header}\n", *(f"{line.sign}{line.text}\n" for line in kept)])
