"""Applying an upstream file's change to a copy that may have drifted, in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from commit_miner.history import FileChange
from commit_miner.history.presence import Tree
from commit_miner.history.presence.edits import Edit, edits_of
from commit_miner.history.presence.locator import Locator
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.reading import names_in, read_place
from commit_miner.history.presence.text import Text
from commit_miner.trace.missing.hunks import hunks_of, padded, patched

_text = lru_cache(maxsize=4)(Text)
_BRACKETS = ((b"{", b"}"), (b"(", b")"), (b"/*", b"*/"))


def single_hunks(file: FileChange) -> Iterator[FileChange]:
    """The file's change as one change a hunk."""
    for at, hunk in enumerate(file.patch.split(b"\n@@") if file.patch else ()):
        yield replace(file, patch=b"@@" * bool(at) + hunk.removesuffix(b"\n") + b"\n")


def apply_hunk(content: bytes, hunk: FileChange, result: Tree, *, loosely: bool) -> bytes | None:
    """The content with a hunk made, which it may be already, or None if it does not fit.

    `result` is the tree that the hunk's commit left. The lines next to the change must be as
    upstream had them, or `loosely` those on one side of it.
    """
    is_crlf = b"\r\n" in content and b"\r\n" not in hunk.patch
    text = content.replace(b"\r\n", b"\n") if is_crlf else content
    changed = _apply(text, hunk, result, loosely)
    if changed is None or changed == text:
        return changed and content
    if is_crlf and content.count(b"\r\n") != content.count(b"\n"):
        return _apply(content, hunk, result, loosely=True)  # Mixed endings stay as they are.
    return changed.replace(b"\n", b"\r\n") if is_crlf else changed


def is_balanced(before: bytes | None, after: bytes | None, file: FileChange) -> bool:
    """Whether the file gained as many open brackets as upstream's did, or else none."""

    def opened(code: bytes) -> list[int]:
        return [code.count(start) - code.count(end) for start, end in _BRACKETS]

    lines = file.patch.split(b"\n")
    old, new = (b"\n".join(line for line in lines if line[:1] == sign) for sign in (b"-", b"+"))
    counts = zip(*map(opened, (before or b"", after or b"", old, new)), strict=True)
    return all(ours - was in (0, theirs - had) for was, ours, had, theirs in counts)


def _apply(content: bytes, hunk: FileChange, result: Tree, loosely: bool) -> bytes | None:
    exact = patched(padded(content), hunk)
    made = exact and (exact[1:] if content.endswith(b"\n") or not content else exact[1:-1])
    if made is not None and _is_beyond_doubt(content, hunk, result):
        return made
    text = _text(content)
    locators = [Locator(edit, result) for edit in edits_of(hunk)]
    places = [locator.places(text, hunk.path) for locator in locators]
    if places and all(found and read_place(found[0]) == "made" for found in places):
        return content
    if made is not None:
        # The same lines may stand in a lookalike function, while the right one has drifted.
        after = _text(made)
        checks = (one.places(after, hunk.path) for one in locators)
        if not any(found and read_place(found[0]) == "unmade" for found in checks):
            return made
    if not loosely:
        return None
    for locator in locators:
        found = locator.places(text, hunk.path)
        if len(found) == 1 and read_place(found[0]) == "made":
            continue
        if len(found) == 1 and (lines := _make(found[0])) is not None:
            text = _text(b"\n".join(lines))
        elif not locator.edit.is_comment:
            return None
    return text.content


def _is_beyond_doubt(content: bytes, hunk: FileChange, result: Tree) -> bool:
    """Whether the old lines are there once, the new ones are not, and upstream has no lookalike."""
    (one,), text, theirs = hunks_of(hunk), padded(content), result.text(hunk.path)
    is_unique = text.count(one.old) == 1 and one.new not in text
    return is_unique and theirs is not None and one.old not in padded(theirs.content)


def _make(place: Place) -> list[bytes] | None:
    """The file's lines with the edit made, if there is no doubt where it goes."""
    edit, text = place.edit, place.text
    start, end = len(edit.before), len(edit.before) + len(edit.changed)
    removed = [at for at in range(start, end) if edit.lines[at].sign == "-"]
    if read_place(place) != "unmade" or not place.matched.keys() >= set(removed):
        return None
    if _uses_lost_names(place):
        return None
    lines, added = text.content.split(b"\n"), [x.written for x in edit.changed if x.sign == "+"]
    if removed:
        first, last = place.matched[removed[0]], place.matched[removed[-1]]
        if last - first + 1 != len(removed):
            return None
        lines[text.numbers[first] - 1 : text.numbers[last]] = added
        return lines
    above, below = _neighbour(place, edit, start - 1, -1), _neighbour(place, edit, end, 1)
    if above is not None and below in (None, above + 1):
        at = text.numbers[above]
    elif above is None and below is not None:
        at = text.numbers[below] - 1
    else:
        return None
    lines[at:at] = added
    return lines


def _neighbour(place: Place, edit: Edit, at: int, step: int) -> int | None:
    """The position of the line that is next to the edit, in either form if another changes it."""
    while 0 <= at < len(edit.lines) and at not in place.matched and edit.lines[at].sign != " ":
        at += step
    return place.matched.get(at)


def _uses_lost_names(place: Place) -> bool:
    """Whether the new lines use a name from upstream's context that the copy does not have here."""
    edit, found = place.edit, place.matched.values()
    around = place.text.written[max(min(found) - 30, 0) : max(found) + 30]
    context = names_in(line.written for line in edit.lines if line.sign == " ")
    return bool(names_in(edit.lines[at].written for at in edit.added) & context - names_in(around))
