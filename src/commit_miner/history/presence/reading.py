"""What the lines at an edit's place say: that it was made, that it was not, or neither."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, product
from typing import Literal

from commit_miner.history.code import is_indented
from commit_miner.history.presence.edits import Edit, is_comment
from commit_miner.history.presence.places import Place
from commit_miner.history.presence.text import WORD, defined_names, indent

Reading = Literal["made", "similar", "unclear", "unmade"]
"""`similar` is code that is much like the new lines, and might or might not do the same."""

# Braces, commas, semicolons and quotes are left out: formatters add and change them.
_TOKEN = re.compile(rb"\w+|[<>=!]=+|&&|\|\||->|[^\w\s{},;'\"\\]")
_TRAILING_COMMENT = re.compile(rb"/\*.*?\*/|\s(?://|#\s).*")
_SWITCHED_OFF = re.compile(rb"#if0|#if(?:def)?(?:false|NEVER)|if\(?(?:0|false|False)\)?[{:]?$")
_VERSION = re.compile(rb"(\d{1,9}(?:\.\d{1,9}){2,5})")
_DIGITS = re.compile(rb"\d+")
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
    return "made" if _is_upgraded(place) else _read_tokens(place)


def _is_upgraded(place: Place) -> bool:
    """Whether each new line pins a version, and the file has it or a later one of its series."""

    def pin(line: bytes) -> tuple[tuple[object, ...], list[int]]:
        start, version, end = (*_VERSION.split(line, 1), b"", b"")[:3]
        numbers = [int(part) for part in version.split(b".") if part]
        return (start, _DIGITS.sub(b"", end), *numbers[:1]), numbers

    wanted = [pin(place.edit.lines[at].key) for at in place.edit.added]
    if not wanted or not place.edit.removed or not all(numbers for _, numbers in wanted):
        return False
    found, old = dict(map(pin, place.found)), (place.edit.lines[at] for at in place.edit.removed)
    before = dict(pin(line.key) for line in old)
    return all(before.get(name, []) < numbers <= found.get(name, []) for name, numbers in wanted)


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
    ends = _ends(place)
    taken = set(_tokens(line.written for line in edit.lines))
    has_old, has_new = (
        bool(side) and any(_holds(rows, [*a, *side, *z], other, near, taken) for a, z in ends)
        for side, other in ((old, new), (new, old))
    )
    if has_old and has_new:  # One is part of the other.
        has_old, has_new = len(old) >= len(new), len(new) >= len(old)
    if has_old:
        return "unclear" if has_new else "unmade"
    if has_new:
        return "similar" if is_indented(path) and _is_misindented(place) else "made"
    gained, lost = Counter(new) - Counter(old), Counter(old) - Counter(new)
    have = Counter(found) - Counter(_tokens(line.written for line in place.drifted))
    if not new:
        is_gone = is_enclosed and _share(lost, have) < 0.3
        # A line of the same shape may be a removed one, calling the same thing by another name.
        shapes = {_shape(_tokens([edit.lines[at].written])) for at in edit.removed}
        is_renamed = len(rows) > len(place.drifted) and not shapes.isdisjoint(map(_shape, rows))
        return "unclear" if not is_gone else "similar" if is_renamed else "made"
    if not old:
        defined = defined_names(b"\n".join(edit.lines[at].written for at in edit.added))
        if _share(gained, have) >= 0.6 or (defined and all(map(text.spans_of, defined))):
            return "similar"
        return "unmade" if is_enclosed or place.context >= 1.5 else "unclear"
    common = Counter(old) & Counter(new)
    if _share(common or Counter(old + new), have) < 0.4:
        return "unclear"
    common &= have
    have -= common
    progress = [_share(gained, have)] * bool(gained) + [1 - _share(lost, have)] * bool(lost)
    if progress and min(progress) >= 0.6:
        return "similar"
    is_old = _share(Counter(old), have + common) >= 0.8 and len(found) <= 2 * len(old)
    return "unmade" if is_old and progress and max(progress) <= 0.4 else "unclear"


def _is_misindented(place: Place) -> bool:
    """Whether a new line is in another block than upstream's, whatever the width of a level."""
    edit, text = place.edit, place.text
    context = [(at, to) for at, to in place.matched.items() if edit.lines[at].sign == " "]

    def levels(line: bytes, others: Iterable[bytes]) -> list[int]:
        return [max(-1, min(1, indent(line) - indent(other))) for other in others]

    return any(
        levels(text.written[to], (text.written[other] for _, other in context))
        != levels(edit.lines[at].written, (edit.lines[other].written for other, _ in context))
        for at in edit.added
        for to in place.gap
        if text.lines[to] == edit.lines[at].key and at not in place.matched
    )


def _ends(place: Place) -> list[tuple[list[bytes], list[bytes]]]:
    """What may begin and end the changed lines' statement, if it is wrapped otherwise here."""
    before, after = (
        [[], *(_tokens([line.written]) for line in lines if line in place.drifted)]
        for lines in (place.edit.before[-1:], place.edit.after[:1])
    )
    return list(product(before, after))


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


def names_in(lines: Iterable[bytes]) -> set[bytes]:
    return set(filter(_NAME.fullmatch, _tokens(lines)))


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
