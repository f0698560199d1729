"""How advisories name a kind of flaw, and the words that its repairs tend to use."""

import re
from typing import NamedTuple

from commit_miner.advisories.model import Advisory


class Weakness(NamedTuple):
    cwes: tuple[int, ...]
    named: str
    repaired: str


_KINDS = (
    Weakness(
        (79, 80, 116),
        r"xss|cross.?site.?script|html inject|arbitrary (java|web )?script",
        "xss escape escaping sanitize sanitizer html script javascript csp purify svg",
    ),
    Weakness((89,), r"sql.?i", "sql injection quote escape parameterized placeholder whitelist"),
    Weakness(
        (77, 78, 88),
        r"(command|shell|argument).{0,12}inject|arbitrary (\w+ )?command|command exec",
        "shell injection quote exec subprocess argument escape rce",
    ),
    Weakness(
        (22, 23, 73),
        r"travers|zip.?slip|arbitrary (\w+ )?files?|outside (of )?the \w* ?(director|root)",
        "traversal clean outside escape abs realpath relative dot slip sanitize root prefix",
    ),
    Weakness((59, 61), r"sym(bolic )?.?link", "symlink lstat nofollow readlink follow"),
    Weakness(
        (287, 306, 384, 613),
        r"authenticat\w+ bypass|(improper|missing|bypass\w*) authenticat|session|login",
        "auth authentication login token session password credential expire verify",
    ),
    Weakness(
        (862, 863, 284, 285, 269, 639),
        r"authori[sz]|access control|privilege|permission|\bidor\b",
        "permission authorize authorization access forbidden owner admin role denied restrict",
    ),
    Weakness(
        (200, 532, 209),
        r"disclos|expos|leak|sensitive",
        "leak redact mask hide secret sensitive expose strip omit",
    ),
    Weakness((416, 415), r"use.after|double.free", "free uaf freed dangling release double"),
    Weakness(
        (787, 125, 119, 120, 129, 190),
        r"overflow|underflow|out.of.(bound|range)|over.?read|bounds",
        "overflow bounds length len size range oob overread truncated short",
    ),
    Weakness((362, 367), r"\brace\b|toctou|deadlock", "race lock mutex atomic concurrent deadlock"),
    Weakness(
        (400, 770, 674, 835, 409),
        r"exhaust|unbounded|unlimited|out.of.memory|consum|infinite|recursi|rate.?limit|limits? ",
        "limit max maximum bound cap exceed large depth timeout dos oom loop throttle",
    ),
    Weakness(
        (476, 248, 369, 617),
        r"panic|crash|null pointer|nil pointer|segmentation",
        "panic crash nil null malformed invalid empty recover guard",
    ),
    Weakness(
        (1333,),
        r"redos|regular expression|backtrack",
        "regex regexp redos backtracking catastrophic pattern quadratic",
    ),
    Weakness(
        (918,),
        r"ssrf|server.side request",
        "ssrf private loopback localhost internal blocklist allowlist network",
    ),
    Weakness((352,), r"[cx]srf|cross.?site request", "csrf xsrf origin samesite referer post"),
    Weakness((601,), r"open.?redirect", "redirect next url slash netloc host safe"),
    Weakness(
        (502, 94, 95),
        r"deseriali|pickle|code (exec|inject)|arbitrary code|\brce\b",
        "pickle safe eval unsafe load rce sandbox exec untrusted",
    ),
    Weakness((611, 776), r"xxe|external entit", "xxe entity entities dtd defusedxml resolve"),
    Weakness(
        (444, 113, 93),
        r"smuggl|splitting|crlf|header inject",
        "smuggling header crlf chunked newline whitespace rfc reject",
    ),
    Weakness(
        (295, 347, 327, 330, 345),
        r"certificate|signature|crypto|random",
        "verify verification certificate signature tls random crypto",
    ),
    Weakness((208, 203), r"timing|enumerat", "constant timing compare subtle digest enumeration"),
    Weakness((1321,), r"prototype", "proto prototype pollution constructor"),
)


def named_in(text: str) -> set[Weakness]:
    lowered = text.lower()
    return {kind for kind in _KINDS if re.search(kind.named, lowered)}


def weaknesses_of(advisory: Advisory) -> set[Weakness]:
    """Those that it gives by number or names in its prose."""
    numbered = {kind for kind in _KINDS if any(f"CWE-{n}" in advisory.cwes for n in kind.cwes)}
    return numbered | named_in(advisory.text)
