"""What sentences, labelled lines and constraints such as `>= 1.0, < 1.2` say of versions."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from commit_miner.advisories.ranges import Event, Kind, Range, in_order, paired

Status = Literal["affected", "unaffected", "fixed"]


def _pattern(text: str) -> re.Pattern[str]:
    """A space stands for any white space, and a line break for nothing."""
    return re.compile(re.sub(r"\n *", "", text).replace(" ", r"\s+"), re.IGNORECASE | re.ASCII)


_VERSION = _pattern(r"""(?<![\w.:/])(?:v\.?)?(\d+(?:\.\d+)+(?:\.[x*](?![a-z])|
    (?:[.~+-]?(?:alpha|beta|rc|cr|pre|dev|post|patch|final|release|milestone|canary|sp)
    (?:[.-]?\d+){0,2}(?![a-z])|\x20(?:rc|beta|alpha)\d+|[.-]?[abmpr]\d+|[a-z]{1,2}(?![a-z])|-\d+(?!\.?\d))?)|\d+\.[x*])
    (?![\w%]|\.\d)""")
_NO_RELEASE = _pattern(r"""(?:\b(?:TLS|SSL|DTLS|HTTP|CVSS|OAuth|SAML|XML|Unicode|section|score)
    (?: (?:versions?|before|prior to|below|of))*\W{0,4})$""")
_ADDRESS = re.compile(r"(?:127\.0\.0|192\.168|169\.254|0\.0\.0)(?:\.\d+){1,2}")
_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)
_MARKUP = re.compile(r"[`\"'\u201c\u201d\[\]]|\*\*")
# Text is often wrapped, so a line break alone ends nothing.
_BREAK = _pattern(r"""(?<=[.!?;])\s|\n(?=[\t\x20]*(?:\n|[-*+#|]\s|[a-z][\w\x20-]{2,30}:))|
    ,? (?:but|while|whereas|however) (?!not |excluding|before|prior|less|below|earlier)""")
_STATUS = _pattern(r"""\b(?:
    (?P<unaffected>(?:not|never|no longer) (?:be )?(?:affect|vulnerable|impact)|
        un-?(?:affect|impact)|non-?(?:affect|vulnerable)|(?:is|are|does)n.?t (?:affect|vulnerable))|
    (?P<fixed>(?:fix|patch|resolv|address|correct|remediat|mitigat|solv)(?:ed|es)(?!-by)|
        (?:fix|patch)(?=:|\s+(?:is|was|has|will|in|versions?|releases?)\b)|
        upgrad|updat(?:e|ing) (?:\S+ ){0,3}to|solution|remediation|use at least)|
    (?P<affected>affect|vulnerable|impacted|introduc))\w*""")
_STATUS_AFTER = _pattern(r"""[\s,)]*(?:(?:and|or) \w+\W+)?(?:of \S+ |releases? |versions? )?(?:
    (?P<unaffected>(?:is|are|was|were|remains?) (?:not |un|no longer )(?:affect|vulnerable|impact))|
    (?P<fixed>(?:(?:both|all|each|which) )?(?:(?:contains?|ha(?:s|ve)|include[sd]?) (?:an? |the )?
        (?:\w+ )?(?:patch|fix)|fix(?:es)?\b|patch(?:es)?\b|resolves?\b|address(?:es)?\b|
        (?:is|are|has been|have been) (?:patched|fixed|able to address|released to)))|
    (?P<affected>(?:is|are|was|were) (?:\w+ )?(?:affect|vulnerable|impact)))""")
_RELATION = _pattern(r"""
    (?P<below>(?:up to|to|until|through),? \(?(?:but |and )?(?:not including|excluding)\)?|
        \b(?:before|prior(?: to)?|(?:earlier|older|less|lower) than(?! or)|below|until|
        preceding)\b|<(?!=))|
    (?P<upto><=|=<|\u2264|\b(?:(?:up to|to|before|prior to|until),? \(?(?:and |or )?
        (?:including|equal to)|(?:less|lower|earlier) than or equal to|through|thru|up to)\b)|
    (?P<start>>=|=>|\u2265|~>|\^|\b(?:from|since|between|as of|
        (?:start|beginn)ing (?:in|with|from|at)|introduced (?:in|with)|at least)\b)|
    (?P<above>>|\b(?:after|(?:later|newer|greater|higher) than|above)\b)""")
_RELATION_AFTER = _pattern(r"""\)?,? \(?(?:and|or|&) (?:all )?(?:(?:versions|releases) )?(?:
    (?P<upto>earlier|before|prior|below|older|lower|previous|under)|
    (?P<start>later|after|above|newer|higher|up|greater|onwards?))\b
    (?! (?:to |than )?(?:versions? )?v?\d)|
    (?P<plus>\+| onwards?)""")
_LISTING = _pattern(r"(?:\([a-z\x20]{1,25}\)|[\s,/|&()*-]|\b(?:and|or|versions?|releases?|LTS)\b)*")
_SPAN = _pattern(r"\s*(?:to|-|\u2013|\.\.)\s*(?:[a-z][\w-]* )?")
_LABEL = _pattern(r"""\W*(?:versions? )?(?:not )?(?:un)?(?:affected|fixed|patched|vulnerable)
    (?:[\s-]in)?(?: (?:versions?|releases?))?(?:\(s\))?\s*:""")
_ABOUT_VERSIONS = _pattern(r"version|release|affect|vulnerab|allow|fix|patch")
_MOST_WORDS = 4

_MEANING: dict[tuple[Status, str | None], Kind] = {
    ("affected", "below"): "fixed",
    ("affected", "upto"): "last_affected",
    ("affected", "start"): "introduced",
    ("affected", "above"): "introduced",
    ("unaffected", "below"): "introduced",
    ("unaffected", "start"): "fixed",
    ("unaffected", "above"): "last_affected",
    ("fixed", None): "fixed",
    ("fixed", "start"): "fixed",
    ("fixed", "above"): "last_affected",
}


def ranges_in(text: str, status: Status | None = None) -> list[Range]:
    """`status` says what the versions are where the text does not, as in a record's own field."""
    text = _HEADING.sub("\\g<0>\n", _MARKUP.sub("", _CODE.sub("\n", text)))
    text = re.sub(r"\s{3,}", lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", text)
    events: list[Event] = []
    listed: list[Event] = []
    labelled: list[Event] = []
    heading = status
    for clause in _BREAK.split(text):
        if versions := [m for m in _VERSION.finditer(clause) if _is_release(m)]:
            for kind, version, is_listed in _read(clause, versions, heading):
                (listed if is_listed else events).append((kind, version))
                labelled += [(kind, version)] if _LABEL.match(clause) and not is_listed else []
        elif (
            len(words := clause.split()) in range(1, 6)
            and words[0] not in "-*+"
            and "?" not in clause
        ) or clause.rstrip().endswith(":"):
            heading = _status_before(clause) or status
        elif words and "?" not in clause[-3:]:  # GitHub's template asks under each heading.
            heading = status
    # Sentences also speak of other software and earlier flaws; a labelled line does not.
    if any(kind == "fixed" for kind, _ in labelled):
        events = labelled
    if not events and not listed and not status:
        # "Shop 1.2 has an overflow" says only that the fix came later.
        first = _BREAK.split(text, 1)[0][:400]
        named = (m for m in _VERSION.finditer(first) if _is_release(m) and m[1][-1] not in "x*")
        if not _STATUS.search(first) and not re.search("[<>=]", first):
            listed = [("last_affected", match[1]) for match in named]
    if listed and all(kind == "introduced" for kind, _ in events):
        events += in_order(listed)[-1:]
    fixed = {version for kind, version in events if kind == "fixed"}
    # "Up to 1.2" and "fixed in 1.2" are often said of one version.
    return paired(in_order(e for e in events if e[0] == "fixed" or e[1] not in fixed))


def _is_release(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 30, 0) : match.start()]
    is_address = match[1].count(".") == 3 and _ADDRESS.fullmatch(match[1])
    return not (is_address or (match[1].count(".") == 1 and _NO_RELEASE.search(before)))


def _read(
    clause: str, versions: Sequence[re.Match[str]], heading: Status | None
) -> Iterator[tuple[Kind, str, bool]]:
    """Each bound, and whether it is only one of the affected versions that are listed."""
    starts = [0, *(match.end() for match in versions)]
    gaps = [clause[start : m.start()][-200:] for start, m in zip(starts, versions, strict=False)]
    is_about_versions = heading or len(clause) < 40 or _ABOUT_VERSIONS.search(clause)
    status, relation = heading, None
    for at, (match, gap, said) in enumerate(
        zip(versions, gaps, _statuses_after(versions, gaps), strict=True)
    ):
        is_listed = at > 0 and _LISTING.fullmatch(gap)
        if near := _status_before(gap):
            status = near
        elif len(gap.split()) > 2 * _MOST_WORDS:
            status = heading if at == 0 and len(gap.split()) < 15 else None
        status = said or status
        if at and _SPAN.fullmatch(gap) and status != "fixed":
            relation = "upto"
        elif at and relation == "start" and "between" in gaps[at - 1].lower():
            relation = _relation_before(gap) or "upto"
        elif own := _relation_after(match) or _relation_before(gap):
            relation = own
        elif gaps[at + 1 :] and _opens_span(gaps[at + 1]) and status != "fixed":
            relation = "start"
        elif not is_listed:
            relation = None
        version = match[1].replace(" ", "-")
        if version.endswith(("x", "*")) and version[-2] == ".":
            continue
        if version.count(".") == 1 and gap.rstrip()[-1:] in "<>=" and not is_about_versions:
            continue  # A comparison in code.
        if status == "fixed" and relation in ("below", "upto"):
            if not gap.rstrip().endswith(("<", "=")) or not at:  # "Upgrade any version before 1.2".
                yield _MEANING["affected", relation], version, False
        elif status == "fixed" and relation == "start" and _opens_upgrade(gap, gaps[at + 1 :]):
            continue
        elif kind := _MEANING.get((status or "affected", relation)):
            yield kind, version, False
        elif status == "affected":
            yield "last_affected", version, True


def _statuses_after(versions: Sequence[re.Match[str]], gaps: Sequence[str]) -> list[Status | None]:
    """What follows a list holds for all of it: "1.2 and 2.1 contain a fix"."""
    found: list[Status | None] = []
    for match, following in zip(versions[::-1], ["", *gaps[:0:-1]], strict=True):
        said = _status(_STATUS_AFTER.match(match.string, match.end()))
        is_joined = found and _LISTING.fullmatch(_RELATION.sub("", following).replace("to", ""))
        found.append(said or (found[-1] if is_joined else None))
    return found[::-1]


def _status_before(gap: str) -> Status | None:
    cues = list(_STATUS.finditer(gap))
    is_near = cues and len(gap[cues[-1].end() :].split()) <= 2 * _MOST_WORDS
    return _status(cues[-1]) if is_near else None


def _status(match: re.Match[str] | None) -> Status | None:
    statuses: tuple[Status, ...] = ("unaffected", "fixed", "affected")
    return next((status for status in statuses if match and match[status]), None)


def _relation_before(gap: str) -> str | None:
    cues = list(_RELATION.finditer(gap))
    rest = gap[cues[-1].end() :] if cues else ""
    is_near = cues and len(rest.split()) < _MOST_WORDS and not re.search(r",|\bin\b|\bto\b", rest)
    return cues[-1].lastgroup if is_near else None


def _relation_after(match: re.Match[str]) -> str | None:
    cue = _RELATION_AFTER.match(match.string, match.end())
    return cue and ("start" if cue.lastgroup == "plus" else cue.lastgroup)


def _opens_span(gap: str) -> bool:
    """As in "1.0 to 1.2" and "1.0 before 1.2"."""
    cue = _RELATION.match(gap.lstrip())
    return bool(_SPAN.fullmatch(gap) or (cue and cue.lastgroup in ("below", "upto")))


def _opens_upgrade(gap: str, following: Sequence[str]) -> bool:
    """As in "upgrade from 1.1 to 1.2"."""
    return "from" in gap.lower() and bool(following and _SPAN.fullmatch(following[0]))
