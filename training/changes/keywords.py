"""Weak labels from words in a subject, for classes that prefixes lack. They are never scored."""

import re

_FIX = re.compile(r"\b(fix|bug|prevent|avoid|correct|wrong|broken)")
_KINDS = {
    "concurrency": r"\b(data )?races?\b|deadlock|thread.?safe|concurrent ?modif",
    "resource": r"\b(mem\w*|resource|goroutine|connection) ?leak\w*|double.free|after.free",
    "boundary": r"off.by.one|out.of.(range|bounds?)\w*|(integer|buffer) overflow|rounding|by zero",
    "performance": r"\bslow\w*|quadratic|perf\w* (regression|issue|bug|problem)|high cpu",
    "error_handling": r"error handling|\bnpe\b|null ?(pointer|deref)\w*|unhandled|uncaught|panic",
    "compatibility": r"\b(on|in|for|with) (windows|macos|safari|firefox|(ie|python|php) ?\d)",
    "data_integrity": r"corrupt\w*|data loss|\b(en|de)coding|serializ\w+|\bescaping|\bparsing",
    "ui_behavior": r"\b(button|layout|scroll\w*|dialog|modal|css|tooltip|dropdown|icon)s?\b",
}
_CHANGES = {
    "performance": r"speed.?up|\bfaster|\boptimi[sz]e\b|improve\w* .*performance"
    r"|(reduce|less|fewer) .*alloc\w*",
    "hardening": r"\bharden\w*|more secure|defen[cs]e.in.depth",
    "resilience": r"\badd\w* .*retr(y|ies)|more (robust|resilient)|gracefully",
    "observability": r"\b(add|improve|more|better|reduce)\w* (\w+ )?(logging|logs|metrics|tracing)",
    "compatibility": r"support (for )?(windows|macos|freebsd|(python|php|jdk|java|ruby|node) ?\d)",
    "api": r"^deprecate\b",
    "refactor": r"^refactor\w*",
    "build": r"\bprepare .*release|^release v?\d|bump\w* (the )?version|version bump",
    "dependency": r"^(bump|up(date|grade))d? (?=\S+ (from \S+ )?to v?\d|dep(s\b|endenc))",
    "cleanup": r"\b(remove|drop)d? (unused|dead)|\breformat\w*|checkstyle|whitespace|code style",
    "ux": r"translations?\b|\b(improve|better|clearer)d? (the )?(error messages?|ui|ux)\b",
}
_FIXES = {f"kind:{name}": re.compile(words, re.I) for name, words in _KINDS.items()}
_OTHERS = {f"change_{name}": re.compile(words, re.I) for name, words in _CHANGES.items()}


def keyword_label(subject: str) -> str | None:
    subject = subject[:200].lower()
    if "test" in subject or "doc" in subject:
        return None
    patterns = _FIXES if _FIX.search(subject) else _OTHERS
    return next((label for label, words in patterns.items() if words.search(subject)), None)


def without_keyword(message: str, label: str) -> str:
    """With the giveaway gone, a head has to learn the class from everything else."""
    return (_FIXES | _OTHERS)[label].sub("", message)
