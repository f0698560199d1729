"""Text as it is pasted from a page or a mail."""

import re
from collections import Counter

from commit_miner.advisories.formats.fields import TEXT_READ, URLS, advisory
from commit_miner.advisories.ids import IDS, normal_id
from commit_miner.advisories.model import Advisory

_ANOTHER = re.compile(
    r"(?:fix(?:es)? (?:for|of|to)|(?:similar|related) to|(?:different|distinct)\b.*(?:from|than)"
    r"|(?:bypass|regression|variant) of)\W{1,4}$",
    re.IGNORECASE,
)
_ASSIGNED = re.compile(r"assigned\s+(?:\w+\s+){0,3}(CVE-\d{4}-\d+)")
_WITHDRAWN = re.compile(
    r"(?P<rejected>\*\* REJECT \*\*|^\W{0,8}rejected reason:)"
    r"|^\W{0,8}withdrawn advisory|this advisory (?:has been|was|is) withdrawn",
    re.IGNORECASE | re.MULTILINE,
)


def read(text: str) -> Advisory:
    text = text[:TEXT_READ]
    withdrawn = _WITHDRAWN.search(text)
    return advisory(
        "text",
        [text],
        ids=_own_ids(URLS.sub(" ", text)) or _own_ids(text),
        withdrawn=(withdrawn.lastgroup or "withdrawn") if withdrawn else "",
    )


def _own_ids(text: str) -> list[str]:
    """Of each kind the one that is named most, or first: the others are of other flaws."""
    named = Counter(
        normal_id(match[0])
        for match in IDS.finditer(text)
        if not _ANOTHER.search(text[max(match.start() - 50, 0) : match.start()])
    )
    named.update({normal_id(name): len(text) for name in _ASSIGNED.findall(text)})
    own: dict[str, str] = {}
    for name, _ in named.most_common():
        own.setdefault(name.partition("-")[0], name)
    return list(own.values())
