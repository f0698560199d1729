"""Credentials known by the name they are given to, such as `password`, in any syntax.

Code that computes a value is left alone, since a flaw may lie in it.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from commit_miner.redact import nearby, syntax
from commit_miner.redact.randomness import is_random, is_wordy
from commit_miner.redact.search import Span, compiled


class Hint(IntEnum):
    """How strongly a name says that its value is a credential."""

    NONE = 0
    VAGUE = 1
    SURE = 2


_TRIGGERS = (
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "salt",
    "sig",
    "session",
)
_CALLS = ("login(", "connect(", "connection(", ".sign(")
"""These take a password with no name."""
_NAME_LETTERS = "_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# These three are matched against a name's words, joined by spaces.
_SURE = r"""(?x) pass\ ?(?: w(?:or)?d | phrase | code ) | secret(?!ar) | key\ data | \bpsk$
    | \b (?: db | user | admin | root | smtp | mail | s?ftp | ssh | mysql | pg | redis | ldap
        | proxy | bind | login | auth | store | key | require ) \ ? (?: pwd? | pass ) \b
    | (?: api | access | auth | private | signing | encryption | master | account | refresh | bot )
        \ ? (?: key | token )"""
_VAGUE = r"""(?x) token(?!i[sz]) | keys?\b | cred(?:ential)?s?\b | auth\b | authori[sz]ation
    | \b (?: pwd? | pass | salt | sig | session (?: \ ?id )? ) \b"""
_ABOUT_A_SECRET = r"""(?x) \b (?: file | path | dir | ur[il] | endpoint | name | field | label
    | type | id | header | env | var | param | arg | prefix | regex | pattern | format | error
    | message | msg | prompt | hint | text | title | placeholder | description | policy | length
    | len | size | count | mode | method | algorithm | class | ref | version | reset | required
    | input | manager | provider | store | encoder | hasher | validator | char | attribute )s? $"""
_LIKELY = (
    r"(?i)(?:token|pwd?|pass|cred(?:ential)?s?|auth|session)(?:[_-]?(?:\d|prod|live|admin|value))?$"
)

# References, templates, paths and keywords.
_NOT_A_SECRET = r"""(?x) [$%{<*+.,)/~:=|\\@#&!-] (?! (?=.*\d) (?=.*[a-z]) [\w!#-&(-/=@^]{11,} $ )
    | \$[A-Za-z_]\w*$ | \$\( | .* (?: [$#{]\{ | \{[\w.]*\} | %s\b )
    | \[masked | \\?["'`] | \s | \w+:// | [A-Z]+ (?:_[A-Z]+)+ $ | [\d.]{1,5} $
    | (?i: true | false | none | null | include | omit | same-origin | required | optional | string
        | bytes | boolean | number | object | undefined | inherit | hidden | enabled | disabled
        | default | bearer | basic | oauth2 | utf-?8 | (?:new|current)-password ) $"""
_CODE = r"""(?x) [*&$@]? [A-Za-z_]+ \d{0,3} (?: (?:\.|_|::|\?\.) [A-Za-z_]+ \d{0,3} )+ [:!?.]? $
    | [A-Z]+ (?: _[A-Z\d]{1,12} ){2,} $ | [a-z]+ (?: _[a-z\d]{1,10} ){2,} $
    | [A-Za-z_.:]{0,20} (?i: int\d | base64 | sha\d | md5 | utf\d | 25519 | oauth2 | x509 | pkcs\d )
    | [a-z]{3,} (?: [A-Z][a-z]+ ){2,} \d $ | [a-z]* (?i: password | secret | key | token ) \d $"""
_VARIABLE = r"(?i)pass|pw|secret|key|token|hash|str|value|ed$"
_SETTING = r"[-+ ]?(?:[\w.-]+ ?= ?|[ -]*[\w.-]+: +)"
_PROSE = r"""(?x) [^ -~] | ^[A-Z]+[a-z]*[ ]\D*$ | [.:?]$ | (?i: pass | secret | key | token
    | \b (?: the | an? | is | to | of | your | not? | be | in ) \b )"""


def find(text: str, lowered: str) -> Iterator[Span]:
    for trigger in filter(lowered.__contains__, _TRIGGERS):
        start = lowered.find(trigger)
        while start >= 0:
            spans = list(_values(text, start))
            yield from spans
            start = lowered.find(trigger, max([start + 1, *(end for _, end in spans)]))
    for call in filter(lowered.__contains__, _CALLS):
        for found in compiled(re.escape(call)).finditer(lowered):
            yield from nearby.find(text, found.start())


def is_secret_field(name: str, value: str) -> bool:
    """Whether a record's field holds a credential and nothing else."""
    is_name = name and compiled(r"[\w. -]{1,60}").fullmatch(name)
    return bool(is_name) and "\n" not in value and _is_secret(name, value, _hint(name))


@lru_cache(maxsize=4096)
def _hint(name: str) -> Hint:
    words = " ".join(compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name)).lower()
    if compiled(_SURE).search(words) or words in ("pwd", "pass") or name.endswith("_PASS"):
        return Hint.VAGUE if compiled(_ABOUT_A_SECRET).search(words) else Hint.SURE
    return Hint.VAGUE if compiled(_VAGUE).search(words) else Hint.NONE


def _values(text: str, start: int) -> Iterator[Span]:
    """The credentials given to the name that holds the trigger at `start`."""
    before = text[max(0, start - 40) : start]
    own = compiled(r"[\w-]{1,60}").match(text, start)
    name = before[len(before.rstrip(_NAME_LETTERS)) :] + (own[0] if own else "")
    if not (hint := _hint(name)):
        return
    if hint is Hint.SURE or name.lower().endswith("token"):
        yield from nearby.find(text, start)
    if login := compiled(syntax.LOGIN).match(text, start):
        value = compiled(syntax.VALUE).match(text, login.end())
        if value and value["quote"] and _is_secret(name, value["quoted"], Hint.SURE):
            yield value.span("quoted")
    if (attribute := text.rfind("value=", max(0, start - 260), start)) >= 0:
        first = compiled(syntax.VALUE_BEFORE_NAME).match(text, attribute, start)
        if first and _is_secret(name, first[1], hint):
            yield first.span(1)
    link = compiled(syntax.LINK).match(text, start)
    joint, is_on_own_line = link, bool(link and "\n" in link[0])
    while link and joint and (value := compiled(syntax.VALUE).match(text, joint.end())):
        if not _is_credential(name, hint, link, value):
            break
        # A longer value than the pattern reads is masked to its end.
        rest = compiled(r"[\w+/=.-]*").match(text, value.end()) or value
        yield value.start("quoted" if value["quote"] else "bare"), rest.end()
        joint = compiled(syntax.NEXT_LINE).match(text, rest.end()) if is_on_own_line else None


def _is_credential(name: str, hint: Hint, link: re.Match[str], found: re.Match[str]) -> bool:
    if not _is_secret(name, found["quoted"] or found["bare"], hint):
        return False
    before = found.string[max(0, found.start() - 300) : found.start()].rpartition("\n")[2]
    after = found.string[found.end() : found.end() + 3]
    if not (quote := found["quote"]):
        return _is_bare_literal(name, hint, link, before, found["bare"], after)
    value = found["quoted"]
    # In `"password=" + value + "&"`, this quote ends a string, and code follows it.
    if (before.count(quote) % 2 and value[0] in "+.,&|%<~);") or after.startswith(f"{quote}:"):
        return False
    if loose := link["loose"]:
        if loose == "(" and compiled(r"(?i)(?:set_?|with_?)?password").fullmatch(name):
            return " " not in value
        is_definition = name.isupper() and loose.isspace() and " " not in value
        return is_definition or (_is_mixed(value) and len(value) >= 6)
    return True


def _is_bare_literal(
    name: str, hint: Hint, link: re.Match[str], before: str, value: str, after: str
) -> bool:
    """Without quotes, a value may as well be a variable, a call or a word of a sentence."""
    loose, is_element = link["loose"] or "", after.startswith("</")
    is_call = after.startswith(("(", "[", "{", "<", ">")) and not is_element
    if is_call or value.endswith(":") or loose.startswith((",", "(")):
        return False
    ends_line = not after.lstrip(" ")[:1].strip("\r\n#")
    is_shell = name.isupper() and compiled(r"[\w-]+(?:=|:-)").fullmatch(link[0])
    if hint is Hint.SURE and link["pair"]:
        return ends_line or is_element or _is_mixed(value)
    if hint is Hint.SURE and is_shell and not after[:1].strip(" \r\n}\"'"):
        return True
    if hint is Hint.SURE and compiled(r"(?i)\w=[^\s;&]*[;&](?:password|pwd)=$").search(before):
        return "." not in value  # In a query or a connection string.
    if compiled(_CODE).match(value):
        return False
    if _is_mixed(value) or hint is Hint.VAGUE or (is_element and loose.startswith(">")):
        return True
    # Letters alone are a password only in a line of YAML, INI or properties.
    is_setting = ends_line and compiled(_SETTING).fullmatch(before)
    return bool(is_setting) and not compiled(_VARIABLE).search(value)


def _is_secret(name: str, value: str, hint: Hint) -> bool:
    if not hint or len(value) < 4 or (hint is Hint.VAGUE and (len(value) < 12 or " " in value)):
        return False
    is_long_token = compiled(r"(?a)(?!\w+://)[\w+/=.:~-]{20,}").fullmatch(value)
    if is_long_token and _is_mixed(value) and not is_wordy(value, 0.5):
        return True
    if compiled(_NOT_A_SECRET).match(value) or _plain(value) in _plain(name):
        return False
    if hint is Hint.VAGUE:
        if compiled(_LIKELY).search(name) and (_is_mixed(value) or is_random(value)):
            return True
        return bool(compiled(r"(?a)[\w+/=-]{16,}").fullmatch(value)) and not is_wordy(value, 0.3)
    if " " in value or not value.isascii():  # Most often a label, in some language.
        return _is_mixed(value) or "phrase" in name.lower() or not compiled(_PROSE).search(value)
    return True


def _is_mixed(value: str) -> bool:
    return " " not in value and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
