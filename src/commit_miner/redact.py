"""Masking credentials in text before it is sent, stored or shown.

A pattern is tried only where its trigger, a few fixed letters, occurs. So ordinary text costs a
few substring searches, and nothing is compiled until it is needed. A pattern that can fail must
be bounded, or else hostile text would make the work quadratic.
"""

import os
import re
from collections.abc import Iterator
from functools import cache

MASK = "[masked]"

Span = tuple[int, int]

_compiled = cache(re.compile)

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_HAS_DIGIT = r"(?=[\w.~+/-]{0,80}\d)"
_NO_REFERENCE = r"(?![$%{<*]|\[masked|#\{)"

# Trigger, in lower case: the pattern that starts there, whose group is the credential.
_SHAPES = {
    **dict.fromkeys(("akia", "asia"), _START + r"(A[KS]IA[A-Z0-9]{16})(?![A-Za-z0-9])"),
    **{f"gh{kind}_": r"(gh[pousr]_[A-Za-z0-9]{20,})" for kind in "pousr"},
    "github_pat_": r"(github_pat_\w{22,})",
    "glpat-": r"(glpat-[\w.-]{20,})",
    "xox": r"(xox[abeprs]-\d[\w-]{9,})",
    "xapp-": r"(xapp-\d-[\w-]{20,})",
    "hooks.slack.com/": r"hooks\.slack\.com/\w{1,12}/([\w/]{20,})",
    "/api/webhooks/": r"/api/webhooks/\d{6,24}/([\w-]{30,})",
    **dict.fromkeys(("sk_", "rk_"), _START + r"([sr]k_(?:live|test)_[A-Za-z0-9]{10,})"),
    "whsec_": r"(whsec_[A-Za-z0-9+/=]{20,})",
    "sk-": _START + r"(sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,})",
    "aiza": _START + r"(AIza[\w-]{30,})",
    "ya29.": r"(ya29\.[\w.-]{20,})",
    "gocspx-": r"(GOCSPX-[\w-]{20,})",
    "npm_": _START + r"(npm_[A-Za-z0-9]{30,})",
    "pypi-ag": r"(pypi-Ag[\w-]{40,})",
    "hf_": _START + r"(hf_[A-Za-z0-9]{30,})",
    "sg.": _START + r"(SG\.[\w-]{16,32}\.[\w-]{30,})",
    "dop_v1_": r"(dop_v1_[a-f0-9]{40,})",
    "shpat_": r"(shpat_[a-fA-F0-9]{32,})",
    "dckr_pat_": r"(dckr_pat_[\w-]{20,})",
    "hvs.": _START + r"(hvs\.[\w-]{24,})",
    "age-secret-key-1": r"(AGE-SECRET-KEY-1[A-Z0-9]{40,})",
    "eyj": r"(?:(?<!\w)(?<!\w-)|(?<=\\n))(eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)?)",
    "bearer ": rf"(?i)bearer {_HAS_DIGIT}([\w.~+/-]{{12,}}=*)",
    "authorization": r"(?i)authorization\W{1,8}(?:basic|token) ([\w+/]{12,}=*)",
    "curl ": rf"curl [^\n]{{0,120}}?(?:-u|--user) \S{{1,40}}?:{_NO_REFERENCE}([^\s'\"]{{4,}})",
    "://": rf"://(?:[^/\s:@]{{0,100}}+:{_NO_REFERENCE}|{_HAS_DIGIT}(?=[\w-]{{20}}))"
    r"([^/\s'\"]{1,256})@",
    # Git takes any line for a function's name, even one from the middle of a private key.
    "@@ ": r"(?m)@@ ([A-Za-z0-9+/]{60,80}=?=?)\r?$",
}

_NAMES = ("passw", "passphrase", "pwd", "_pass", "secret", "token", "key", "credential", "auth")
_ASSIGNMENT = r"""(?ix)
    (?P<name>
      (?: passw(?:or)?d | passphrase | pwd | _pass | secret | token | key | credentials? | auth )
      (?: [_-]? (?: key | base | value | hex | b64 | prod | live | \d{1,2} ) ){0,2} )
    (?: \\? ["']? \]? (?: :[ ]?&?str(?:ing)? | \[\] )? [ \t]{0,40}
        (?: := | => | !?={1,3} | : ) [ \t]{0,40}
      | (?P<loose> [ ]is[ ] | [ \t]{1,40} | \( | > | ["'],[ ]? ) )
    (?: [bru]? \\? (?P<quote> ["'`] )
        (?P<quoted> (?: (?! \\? (?P=quote) ) [^\r\n] ){4,256}+ )
      | (?P<bare> [^\s"'`,;&<>()\[\]{}\\]{6,256}+ ) )
"""
_NAME_LETTERS = "_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SURE_NAME = r"""(?ix) passw | passphrase | secret | (?:db|user|admin|smtp|mysql)[_-]?(?:pwd|pass)
    | (?:api|access|auth|private|signing|encryption|master|account|refresh)[_-]?(?:key|token)"""
_VAGUE_NAME = r"(?i)token|pwd|_pass|credential|auth|(?:app|client|license|service)[_-]?key"
_NOT_A_SECRET = r"""(?x) [$%{<*+.,)/~:=|\\-] (?! (?=.*\d) [\w+/=!@#$%^&*()-]{12,} $ )
    | \[masked | \#\{ | \w+:// | .*(?: \$\{ | \{\{ ) | [A-Z]+ (?:_[A-Z]+)+ $
    | (?i: true | false | none | null | include | omit | same-origin | required ) $"""
_CODE = r"""(?x) [A-Za-z_]+ \d{0,3} (?: (?:\.|_|::|\?\.) [A-Za-z_]+ \d{0,3} )+ [:!?.]? $
    | [A-Za-z_.:]{0,20} (?i: int\d | base64 | sha\d | utf\d | 25519 | oauth2 | x509 )"""

_KEY_MARKER = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A long run of base64, or a short one that is a whole line or string. A diff's `+` is no part.
_KEY_LINE = r"""(?mx) (?!^\+) (?<!\\) ([A-Za-z0-9+/]{40,}+=*)
    | (?: ^[-+]?+[ \t]{0,40}+ | ["'] | \\n )
      ( (?=[a-z]{0,39}[A-Z0-9+/=]) [A-Za-z0-9+/]{%d,39}+=*+ ) (?= \r?$ | ["'] | \\[rn] )"""
_LONGEST_KEY = 16_000

_TRIGGERS = (*_SHAPES, *_NAMES)


def mask(text: str) -> str:
    """`text` with each credential replaced. Line breaks and diff signs stay where they are."""
    for name in ("TYPESAFE_API_KEY", "JEV_API_KEY"):
        # A short key is a stand-in for a host that needs none, and may be an ordinary word.
        if len(key := os.environ.get(name, "").strip()) >= 12:
            text = text.replace(key, MASK)
    lowered = text.replace("İ", "i").lower()  # The one letter whose lower case is longer.
    spans = [
        span
        for trigger in _TRIGGERS
        if trigger in lowered
        for span in _credentials(text, lowered, trigger)
    ]
    if "PRIVATE KEY" in text:
        spans += _private_keys(text)
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if spans else text


def _credentials(text: str, lowered: str, trigger: str) -> Iterator[Span]:
    shape = _SHAPES.get(trigger)
    match_at = _compiled(shape or _ASSIGNMENT).match
    start = lowered.find(trigger)
    while start >= 0:
        found = match_at(text, start)
        if span := found and (found.span(1) if shape else _assigned_secret(found)):
            yield span
        start = lowered.find(trigger, span[1] if span else start + 1)


def _assigned_secret(found: re.Match[str]) -> Span | None:
    """The value given to a name such as `password`, unless it is code, prose or a reference."""
    text, start = found.string, found.start()
    before = text[max(0, start - 40) : start]
    name = before[len(before.rstrip(_NAME_LETTERS)) :] + found["name"]
    if not _is_secret(name, found):
        return None
    # A longer value than the pattern reads is masked to its end.
    rest = _compiled(r"[\w+/=.-]*").match(text, found.end())
    return found.start("quoted" if found["quote"] else "bare"), (rest or found).end()


def _is_secret(name: str, found: re.Match[str]) -> bool:
    is_sure = _compiled(_SURE_NAME).search(name)
    if not is_sure and not _compiled(_VAGUE_NAME).search(name):
        return False
    value = found["quoted"] or found["bare"]
    if _compiled(_NOT_A_SECRET).match(value) or _plain(value) in _plain(name):
        return False
    if found["bare"]:
        after = found.string[found.end() : found.end() + 2]
        is_shell = name.isupper() and found.string[found.start("bare") - 1] == "="
        if is_sure and is_shell and not after[:1].strip():
            return True
        is_call = after.startswith(("(", "[", "{", "<", ">")) and after != "</"
        if is_call or _compiled(_CODE).match(value):
            return False
    is_mixed = " " not in value and any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if not is_sure:
        return is_mixed and len(value) >= 12
    if found["bare"] or found["loose"]:
        return is_mixed
    return " " not in value or "phrase" in name.lower()


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _private_keys(text: str) -> Iterator[Span]:
    """The lines after each BEGIN and before each END: a hunk may show only one of the two."""
    markers = list(_compiled(_KEY_MARKER).finditer(text))
    for left, right in zip([None, *markers], [*markers, None], strict=True):
        start, end = left.end() if left else 0, right.start() if right else len(text)
        opens, closes = left and left[1] == "BEGIN", right and right[1] == "END"
        if opens and closes and end - start < _LONGEST_KEY:
            windows, shortest = [(start, end)], 2
        else:
            windows, shortest = [(start, min(end, start + _LONGEST_KEY))] if opens else [], 32
            windows += [(max(start, end - _LONGEST_KEY), end)] if closes else []
        for window in windows:
            for line in _compiled(_KEY_LINE % shortest).finditer(text, *window):
                yield line.span(line.lastindex or 0)
