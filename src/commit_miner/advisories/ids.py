"""Advisory ids in text."""

import re

_DASH = "-_\u2010-\u2015\u2212\uff0d"
# A letter of another script is a boundary too: Chinese puts no space around an id.
IDS = re.compile(
    rf"""(?<![a-z0-9]) (?: (?:CVE[{_DASH} ]|CAN-) \d{{4}} [{_DASH} ] \d{{4,}}
                         | (?:PYSEC|RUSTSEC|GO|OSV) [{_DASH}] \d{{4}} [{_DASH}] \d+
                         | GHSA (?:[{_DASH}][a-z0-9]{{4}}){{3}} (?![a-z0-9]) )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def find_ids(text: str) -> list[str]:
    """Each CVE, GHSA, PYSEC, RUSTSEC, GO and OSV id, once, in order, as its database spells it."""
    return list(dict.fromkeys(map(normal_id, IDS.findall(text))))


def normal_id(text: str) -> str:
    """`CVE-2024-1234` for `cve_2024_1234`. An id of an unknown kind is left as it is."""
    if not IDS.fullmatch(text):
        return text
    kind, *parts = re.split(f"[{_DASH} ]", text.lower())
    return "-".join(["CVE" if kind == "can" else kind.upper(), *parts])
