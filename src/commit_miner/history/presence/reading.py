"""What the lines at an edit's place say: that it was made, that it was not, or neither."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Literal

from commit_miner.history.code import is_indented
from commit_miner.history.presence.edits import Edit, is_comment
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.text import WORD

Reading = Literal["made", "similar", "unclear", "unmade"]
"""`similar` is code that is much like the new lines, and might or might not do the same."""

# Braces, commas, semicolons and quotes are left out: formatters add and change them.
_TOKEN = re.compile(rb"\w+|[<>=!]=+|&&|\|\||->|[^\w\s{},;'\"\\]")
_TRAILING_COMMENT = re.compile(rb"/\*.*?\*/|\s(?://|#\s).*")
_SWITCHED_OFF = re.compile(rb"#if0|#if(?:def)?(?:false|NEVER)|if\(?(?:0|false|False)\)?[{:]?$")
_NAME = re.compile(rb"[A-Za-z_]\w*")


def read_place(place: Place) -> Reading:
    edit = place.edit
    kept = sum(at in place.matched for at in edit.removed)
    made = sum(at in place.matched for at in edit.added)
    if kept:
        is_old = kept == len(edit.removed) or (not made and 2 * kept >= len(edit.removed))
        if is_old and (not made or made < len(edit.added)):
            return "unmade"
        return "unclear" if is_old or made < len(edit.added) or not made else "similar"
    if edit.added and made == len(edit.added):
        return "made" if _is_in_force(place) else "unclear"
    return _read_tokens(place)


def _is_in_force(place: Place) -> bool:
    """Whether the new lines run, and in the right order among their neighbours."""
    lines, found = place.text.lines, set(place.matched.values())
    first = min(place.matched[at] for at in place.edit.added)
    own = {line.key for line in place.edit.lines}
    above = [line for line in lines[max(first - 3, 0) : first] if line not in own]
    if any(map(_SWITCHED_OFF.match, above)):
        return False
    if above and above[-1] == lines[first - 1] == b"/*":
        return False
    start = min(found) if place.bounds[0] is None else place.bounds[0]
    passed = {lines[to] for to in range(start, first) if to not in found}
    following = [line for line in place.edit.after if line.sign == " "][:2]
    return not any(WORD.search(line.key) and line.key in passed for line in following)


def _read_tokens(place: Place) -> Reading:
    """Compare by tokens, for code that was wrapped otherwise, renamed or adapted."""
    edit, text, path = place.edit, place.text, place.edit.file.path
    there = [text.written[to] for to in place.gap]
    rows = [_tokens([line]) for line in there if edit.is_minor or not is_comment(line, path)]
    found = list(chain.from_iterable(rows))
    old, new = (_tokens(edit.lines[at].written for at in s) for s in (edit.removed, edit.added))
    low, high = place.bounds
    is_enclosed = (low is not None or not edit.before) and (high is not None or not edit.after)
    near = set(found).union(_tokens(text.written[to] for to in place.matched.values()))
    taken = set(_tokens(line.written for line in edit.lines))
    has_old, has_new = (_holds(rows, a, b, near, taken) for a, b in ((old, new), (new, old)))
    if has_old and has_new:  # One is part of the other.
        has_old, has_new = len(old) >= len(new), len(new) >= len(old)
    if has_old:
        return "unclear" if has_new else "unmade"
    if has_new:
        is_misindented = is_indented(path) and any(
            edit.lines[at].key in text.lines[place.gap.start : place.gap.stop]
            for at in edit.added
            if at not in place.matched
        )
        return "similar" if is_misindented else "made"
    gained, lost = Counter(new) - Counter(old), Counter(old) - Counter(new)
    have = Counter(found) - Counter(_tokens(line.written for line in place.drifted))
    if not new:
        is_gone = is_enclosed and _share(lost, have) < 0.3
        # A line of the same shape may be a removed one, calling the same thing by another name.
        shapes = {_shape(_tokens([edit.lines[at].written])) for at in edit.removed}
        is_renamed = len(rows) > len(place.drifted) and not shapes.isdisjoint(map(_shape, rows))
        return "unclear" if not is_gone else "similar" if is_renamed else "made"
    if not old:
        if _share(gained, have) >= 0.6:
            return "similar"
        return "unmade" if is_enclosed or place.context >= 1.5 else "unclear"
    common = Counter(old) & Counter(new)
    if _share(common or Counter(old + new), have) < 0.4:
        return "unclear"
    have -= common
    progress = [_share(gained, have)] * bool(gained) + [1 - _share(lost, have)] * bool(lost)
    if progress and min(progress) >= 0.6:
        return "similar"
    return "unmade" if progress and max(progress) <= 0.4 else "unclear"


def resemblance(edit: Edit, others: Iterable[Edit]) -> float:
    """How much of what an edit brings in, or else takes out, the others do too: 0 to 1."""

    def change(one: Edit) -> Counter[bytes]:
        counts = Counter(_tokens(one.lines[at].written for at in one.added))
        counts.subtract(_tokens(one.lines[at].written for at in one.removed))
        return counts

    own, changes = change(edit), list(map(change, others))
    if gained := +own:
        return _share(Counter(set(gained)), sum((+one for one in changes), Counter()))
    return _share(Counter(set(-own)), sum((-one for one in changes), Counter()))


def _tokens(lines: Iterable[bytes]) -> list[bytes]:
    return _TOKEN.findall(_TRAILING_COMMENT.sub(b"", b"\n".join(lines)))


def _shape(tokens: Iterable[bytes]) -> tuple[bytes, ...]:
    return tuple(b"" if _NAME.fullmatch(token) else token for token in tokens)


def _share(wanted: Counter[bytes], have: Counter[bytes]) -> float:
    """How many of the tokens are there. Brackets and dots are everywhere, so they do not count."""
    counted = Counter({token: n for token, n in wanted.items() if token not in b"().[]"}) or wanted
    return (counted & have).total() / max(counted.total(), 1)


def _holds(
    rows: Sequence[list[bytes]],
    side: list[bytes],
    other: list[bytes],
    near: set[bytes],
    taken: set[bytes],
) -> bool:
    """Whether one side's tokens are there as whole lines, however they are wrapped.

    A name that is not among the tokens `near` may have become one that the edit has not `taken`,
    unless the edit is about that name.
    """
    found, breaks = list(chain.from_iterable(rows)), {0, *accumulate(map(len, rows))}
    if not side or len(side) > len(found):
        return False
    names = set(filter(_NAME.fullmatch, side))
    renamed = (names - near).intersection(other or names)
    if 2 * len(renamed) > len(names):
        return False
    for start in (start for start in breaks if start + len(side) in breaks):
        aliases: dict[bytes, bytes] = {}
        if all(
            token == found[at]
            or (
                token in renamed
                and _NAME.fullmatch(found[at])
                and found[at] not in taken
                and aliases.setdefault(token, found[at]) == found[at]
            )
            for at, token in enumerate(side, start)
        ):
            return True
    return False
