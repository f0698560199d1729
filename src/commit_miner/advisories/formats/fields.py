"""Picking values out of a record of unknown shape, and making an `Advisory` of them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from commit_miner.advisories.ids import normal_id
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.errors import MinerError
from commit_miner.tables import parse_time

TEXT_READ = 20_000
COMMIT_ID = re.compile(r"(?=\d*[a-f]|\d{12})[0-9a-f]{7,64}", re.IGNORECASE)

_MOST = 500
URLS = re.compile(r"https?://[^\s<>\"')\]]+")
_CWES = re.compile(r"\bCWE[-_ ]?(\d{1,5})", re.IGNORECASE)
_COMMITS = re.compile(
    rf"(?:commits?[/ :`]+|/(?:\+|c|linus)/|[?;&](?:id|h)=|\d{{14}}-)({COMMIT_ID.pattern})\b",
    re.IGNORECASE,
)
_BLAMES = re.compile(
    r"\b(?:introduc\w+|regress\w+|caused by|since)\b(?:(?!fix|patch)[^\n,;]){0,100}$", re.IGNORECASE
)
_BLANK = frozenset(("", "n/a", "*", "-", "unspecified", "unknown"))


def values(node: object, *paths: str) -> Iterator[object]:
    """Everything at each dotted path, passing through lists."""
    for path in paths:
        key, _, rest = path.partition(".")
        if isinstance(node, list):
            for item in node:
                yield from values(item, path)
        elif not path:
            yield node
        elif isinstance(node, Mapping) and node.get(key) is not None:
            yield from values(node[key], rest)


def texts(node: object, *paths: str) -> list[str]:
    """The strings among `values`, without those that stand for no value."""
    found = (value.strip() for value in values(node, *paths) if isinstance(value, str))
    return [value for value in found if value.lower() not in _BLANK]


def text(node: object, *paths: str) -> str:
    return next(iter(texts(node, *paths)), "")


def in_english(node: object, path: str) -> list[str]:
    """The `value` of each entry at a path, in English where there is a choice."""
    entries = list(values(node, path))
    return texts([e for e in entries if text(e, "lang").startswith("en")] or entries, "value")


def advisory(
    format: str,
    prose: Iterable[str],
    *,
    ids: Iterable[str],
    summary: str = "",
    affected: Iterable[Affected] = (),
    withdrawn: str = "",
    dates: Iterable[str] = (),
    cwes: Iterable[str] = (),
    symbols: Iterable[str] = (),
    links: Iterable[str] = (),
    introducers: Iterable[str] = (),
) -> Advisory:
    """Links, commits and CWEs are also taken from the prose. `introducers` may be links."""
    whole = "\n\n".join(dict.fromkeys(filter(None, (summary, *prose))))[:TEXT_READ]
    affected = tuple(affected)
    links = _unique([*links, *URLS.findall(whole)])
    spans = [span for one in affected for span in one.commit_ranges]
    blamed = [
        *_commits(f"commit {one}" for one in (*introducers, *(s.introduced for s in spans))),
        *(m[1].lower() for m in _COMMITS.finditer(whole) if _is_blamed(m)),
    ]
    ends = [span.fixed for one in affected for span in one.ranges]  # Go's hold commit ids.
    linked = _commits([whole, *links, *ends])
    fixes = [*(span.fixed.lower() for span in spans), *(c for c in linked if c not in blamed)]
    times = {written: _time(written) for written in _unique(dates) if re.search(r"\d", written)}
    # Go's database writes year 1 for a date that it has yet to set.
    published = (time.timestamp() for time in times.values() if time and time.year > 1970)
    return Advisory(
        text=URLS.sub(" ", whole),
        format=format,
        ids=_unique(map(normal_id, ids)),
        summary=summary or whole.strip().partition("\n")[0][:120],
        affected=affected,
        withdrawn=withdrawn,
        published=min(published, default=None),
        cwes=_unique(f"CWE-{int(n)}" for n in _CWES.findall(" ".join((*cwes, whole)))),
        symbols=_unique(symbols),
        links=links,
        commits=_unique(filter(COMMIT_ID.fullmatch, fixes)),
        introducers=_unique(blamed),
        unclear_dates=tuple(written for written, time in times.items() if not time),
    )


def withdrawn_on(dates: Sequence[str]) -> str:
    if not dates:
        return ""
    return f"withdrawn on {time.date() if (time := _time(dates[0])) else dates[0][:40]}"


def _is_blamed(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 120, 0) : match.start()].rpartition(". ")[2]
    return bool(_BLAMES.search(URLS.sub("", before)))


def _commits(places: Iterable[str]) -> list[str]:
    return [sha.lower() for place in places for sha in _COMMITS.findall(place)]


def _unique(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))[:_MOST]


def _time(written: str) -> datetime | None:
    try:
        # Unix time, which Python may take for a date of the 1700s.
        return None if re.fullmatch(r"\d{9,13}", written) else parse_time(written)
    except MinerError:
        return None
