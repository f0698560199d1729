"""Making text from repositories inert, and the wording that formats share."""

import os
import re

from commit_miner.history.patches import decode_path
from commit_miner.report.invisible import reveal
from commit_miner.review.ranking import is_flagged
from commit_miner.review.records import Review, Verdict

# Controls, line separators, marks that reorder text, and stand-ins for undecodable bytes.
UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def clean(text: str) -> str:
    """One line of prose for a reader, with zero-width characters spelled out."""
    return reveal(one_line(text))


def one_line(text: str) -> str:
    """Breaks and tabs become spaces, and other unsafe characters go."""
    return text if text.isprintable() else UNSAFE.sub(lambda m: " " * m[0].isspace(), text)


def visible(text: str) -> str:
    """One line of code or a path: unsafe characters are spelled out, since they may matter."""
    if not text.isprintable():
        text = UNSAFE.sub(lambda m: m[0] if m[0] == "\t" else ascii(m[0])[1:-1], text)
    return reveal(text)


def printable_path(path: str) -> str:
    """A path in a form that JSON takes: bytes that are not UTF-8 are spelled out."""
    return decode_path(os.fsencode(path))


def count(number: int, noun: str) -> str:
    plural = re.sub(r"(?<=r)y$", "ie", noun) + ("es" if noun.endswith("x") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def cost(usd: float | None) -> str:
    return "cost unavailable" if usd is None else f"est. ${usd:.6f}"


def fate(review: Review) -> str:
    """Whether the commit was reverted or landed again, or itself reverts another."""
    parts = {
        "reverts": review.reverts,
        "reverted by": review.reverted_by,
        "landed again as": review.relanded_by,
    }
    return ", ".join(f"{what} {sha[:10]}" for what, sha in parts.items() if sha)


def shipped(review: Review, *, has_advisories: bool = False) -> list[str]:
    """Where it shipped and who announced it. `has_advisories` says that records were consulted."""
    none = "no advisory known" if has_advisories and is_flagged(review) else ""
    copies = review.twins or tuple(filter(None, [review.twin_of]))
    parts = (
        f"released in {review.released_in}" if review.released_in else "",
        ", ".join(review.advisories) or none,
        f"same change as {', '.join(sha[:10] for sha in copies)}" if copies else "",
    )
    return [clean(part) for part in parts if part]


def describe_verdict(verdict: Verdict, sha: str | None = None) -> str:
    """`sha` is the commit that it is shown for, which may be a twin of its own."""
    twin = f" (given for {verdict.sha[:10]})" if sha not in (None, verdict.sha) else ""
    cwe = f" as {verdict.cwe}" if verdict.cwe else ""
    note = f": {verdict.note}" if verdict.note else ""
    return clean(f"{verdict.decision}ed{cwe} by {verdict.by} on {verdict.at[:10]}{twin}{note}")
