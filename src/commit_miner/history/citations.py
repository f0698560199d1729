"""Commits that a message names, and what it says of them. Ids may be abbreviated."""

import re

_SHA = r"\b([0-9a-f]{7,64})\b"
_LINK = r"(?:https?://\S+/|[\w.-]+/[\w.-]+@)?"

PICKED = re.compile(
    rf"""(?: (?:cherry[ -]?pick(?:ed)?|back-?port(?:ed)?) (?:\s+(?:from|of))? :? (?:\s+commit)?:?
           | ^[^\w\n]*upstream(?:[ -]commit:?|:) | ^origin:[ ]*(?:upstream|backport),
         ) \s+ {_LINK}{_SHA}
    | ^commit\s+{_SHA}\s+upstream""",
    re.I | re.M | re.X,
)
FIXES = re.compile(rf"^[ \t]*fixes:\s*(?:commit\s+)?{_LINK}{_SHA}", re.I | re.M)
BLAMED = re.compile(
    rf"""\b(?: regress\w* | introduced | caused | broken? | born | reverts
             | bug\s+(?:added|since|from) )
    (?:\s+[\w.-]+){{0,6}}? [\s:(]+ {_LINK}{_SHA}""",
    re.I | re.X,
)


def cited(pattern: re.Pattern[str], message: str) -> list[str]:
    found = (match[match.lastindex or 0].lower() for match in pattern.finditer(message))
    return list(dict.fromkeys(found))
