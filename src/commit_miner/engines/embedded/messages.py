"""A commit's message as the model reads it, without the accidents of how it was written."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from commit_miner.history import Commit

DENIAL = "harmless"
"""Stands for a phrase such as "not a vulnerability", whose words alone say the opposite."""

# How a commit travelled says nothing of what it does.
_BOOKKEEPING = re.compile(
    r"""\n[ \t(\[]*
    ( (signed-off|co-authored|reviewed|acked|tested|approved)-(by|on): | change-id: | git-svn-id:
    | cherry[ -]picked\ from | back-?port(ed)?\ (of|from) | upstream[ -](status|commit)
    | commit\ [0-9a-f]+\ upstream | cc:\ *<?stable@ | \#?\ *conflicts: )[^\n]*""",
    re.IGNORECASE | re.VERBOSE,
)
_BRANCH = re.compile(r"(\[(v?\d[\w.]*|(backport|release|stable)[^\]\n]*)\] *)+", re.IGNORECASE)
_DENIED = re.compile(
    r"""\b(not|no|non|isn't|without)[ -]
    ((an?|any|known|real|really|actual|actually|considered|believed|to|be|itself|directly)\s+){0,4}
    ( security[\s-]+(vulnerabilit|issue|bug|problem|fix|flaw|risk|impact|implication|concern
                    |relevan|consequence|hole|related)\w*
    | vulnerability | exploitable )
    | \b(cannot|can't|could\ not)\ be\ exploited""",
    re.IGNORECASE | re.VERBOSE,
)
# Words are cut at capitals, so each spelling would have to be learned apart.
_REDOS = re.compile(r"\bredos\b|reg(exp?|ular.expression).denial.of.service", re.IGNORECASE)
_FOREIGN = re.compile("[\u00c0-\u04ff\u3040-\ud7af\uff1a]")
_STEMS = re.compile(r"\b[a-z]{5,7}")
_LONGEST_TRANSLATED = 2000


def normalized(commit: Commit) -> Commit:
    """Trailers and a branch's tag are dropped, and foreign security terms put into English."""
    message = _plain(commit.message)
    return commit if message == commit.message else replace(commit, message=message)


def _plain(message: str) -> str:
    if branch := _BRANCH.match(message):
        message = message[branch.end() :]
    if "\n" in message:
        message = _BOOKKEEPING.sub("", message).rstrip()
    lower = message.lower()
    if "secur" in lower or "vulner" in lower or "exploit" in lower:
        message = _DENIED.sub(DENIAL, message)
    if "redos" in lower or "denial" in lower:
        message = _REDOS.sub("ReDoS", message)
    is_foreign = not message.isascii() and _FOREIGN.search(message, 0, _LONGEST_TRANSLATED)
    if not is_foreign and _latin_stems().isdisjoint(_STEMS.findall(lower, 0, 100)):
        return message
    return _translated(message[:_LONGEST_TRANSLATED]) + message[_LONGEST_TRANSLATED:]


def _translated(text: str) -> str:
    glossary = _glossary()
    english, count = _terms().subn(lambda found: f" {glossary[found[1]]} ", text.lower())
    return (english if count else text).replace("\uff1a", ": ")


@cache
def _glossary() -> dict[str, str]:
    table = tomllib.loads(Path(__file__).with_name("glossary.toml").read_text(encoding="utf-8"))
    return {term: english for english, terms in table.items() for term in terms.split(", ")}


@cache
def _latin_stems() -> frozenset[str]:
    """A quick test for the few ASCII messages that need translating."""
    return frozenset(term.split()[0][:7] for term in _glossary() if term.isascii())


@cache
def _terms() -> re.Pattern[str]:
    """In Latin and Cyrillic letters, a term takes any ending."""
    terms = "|".join(map(re.escape, sorted(_glossary(), key=len, reverse=True)))
    return re.compile(rf"({terms})(?:(?<=[a-z\u0430-\u044f])[a-z\u0430-\u0451]*)?")
