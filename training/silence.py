"""Which messages count as silent when measuring. The model never sees this list."""

import re

_IDS = r"\b(cve|cwe|ghsa|osv|pysec|rustsec|vu)[-_ #:]?\w*\d, \bghsa-, \bcves?\b"
_ACRONYMS = r"\b(d?dos|idor|lfi|oob|poc|rce|redos|sqli|ssti|uaf)\b, \b[am]san\b"
_WORDS = """
    access.control, advisor, arbitrary, attack, authori[sz], bounds?.check, bounty, bypass,
    code.exec, command.exec, corrupt, crafted, crash, cross.?site, csrf, denial.of, disclos,
    double.free, escap, exploit, file.inclusion, forgery, fuzz, hackerone, harden, hijack, huntr,
    infinite.loop, infinite.recurs, inject, leak, malicious, merge commit from fork,
    merge pull request from, null.?(deref|pointer|ptr), open.redirect, out.of.bound, overflow,
    over.?read, over.?run, permission, pollut, privilege, sandbox, saniti[sz], secur, segfault,
    segv, sensitive, smuggl, snyk, spoof, ssrf, timing, traversal, ubsan, unauthenti, unauthori,
    underflow, uninitiali[sz]ed, unsafe, untrusted, use.after, vuln, xsrf, xss, xxe"""
_TELLING = re.compile("|".join(re.split(r",\s+", f"{_IDS}, {_ACRONYMS},{_WORDS}")), re.IGNORECASE)


def is_silent(message: str) -> bool:
    """Whether it holds no security vocabulary."""
    return not _TELLING.search(message)
