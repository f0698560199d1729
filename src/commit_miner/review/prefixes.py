"""The Conventional Commits prefix that an author may have put on a message."""

import re

_SPELLINGS = {
    "feature": "feat",
    "bugfix": "fix",
    "hotfix": "fix",
    "doc": "docs",
    "tests": "test",
}
_UPKEEP = ("build", "dependency", "cleanup", "docs", "tests", "refactor")


def _changes(*names: str) -> frozenset[str]:
    return frozenset(f"change_{name}" for name in names)


CATEGORIES = {
    "fix": frozenset({"bug_fix"}),
    "feat": _changes("feature"),
    "refactor": _changes("refactor"),
    "perf": _changes("performance"),
    "docs": _changes("docs"),
    "test": _changes("tests"),
    "build": _changes("build", "dependency"),
    "ci": _changes("build"),
    "style": _changes("cleanup"),
    "chore": _changes(*_UPKEEP),
}
"""The categories that each type may mean."""
# `fix(deps)` and `chore(docs)` say more in the scope than in the type.
_SCOPES = {
    **{scope: CATEGORIES[scope] for scope in ("docs", "test", "ci")},
    **dict.fromkeys(("deps", "deps-dev"), _changes("dependency")),
}

_PREFIX = re.compile(
    rf"(?<![\w/.-])(?P<type>{'|'.join([*_SPELLINGS, *CATEGORIES])})"
    # Chinese and Japanese keyboards type full-width brackets and colons.
    r"[!\uff01]?(?: ?[(\uff08](?P<scope>[^()\uff09\n]{0,80})[)\uff09])?"
    r"[!\uff01]? ?[:\uff1a](?!:)[ \t]*",
    re.IGNORECASE,
)
# An emoji, a ticket or a branch's name may come first.
_LEAD_IN = re.compile(r"(?::\w+:|\[[^\]\n]*\]|[A-Z]+-\d+|[^\w\n\"']){0,12}")


def standard(type_: str) -> str:
    return _SPELLINGS.get(type_.lower(), type_.lower())


def stated_type(message: str) -> str | None:
    """The type that the subject opens with, in its standard spelling."""
    return standard(prefix["type"]) if (prefix := _opening(message)) else None


def stated_categories(message: str) -> frozenset[str]:
    """The categories that the author's prefix points to; none without one."""
    if not (prefix := _opening(message)):
        return frozenset()
    return _SCOPES.get(standard(prefix["scope"] or "")) or CATEGORIES[standard(prefix["type"])]


def without_prefixes(message: str) -> str:
    """A message that does not state its type. Squashed commits repeat theirs in the body."""
    subject, *body = message.split("\n")
    return "\n".join([_PREFIX.sub("", subject), *(ln for ln in body if not _PREFIX.search(ln))])


def _opening(message: str) -> re.Match[str] | None:
    lead_in = _LEAD_IN.match(message, 0, 200)
    return _PREFIX.match(message, lead_in.end() if lead_in else 0)
