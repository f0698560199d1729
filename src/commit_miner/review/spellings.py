"""Yes, no and CWEs, as people type them and spreadsheets save them."""

import re
from unicodedata import normalize

from commit_miner.errors import MinerError

_YES = ("1", "true", "yes", "y", "x", "confirm", "confirmed", "security", "security fix")
_NO = ("0", "false", "no", "n", "reject", "rejected", "not security")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_NO_CWE = re.compile(
    r"nvd-cwe-\w+|\b(?:n/?a|nan|none|null|unknown|unresolved)\b|^-$|\([^)]*\)", re.IGNORECASE
)


def plain_label(label: str) -> str:
    """Without the case, spacing and number formats that spreadsheets add."""
    label = re.sub(r"(?<=\d)([.,]0+)?(e\+0+)?$", "", normalize("NFKC", label).casefold())
    return re.sub(r"[\s_-]+", " ", label).strip()


def parse_yes_no(label: str) -> bool | None:
    """Whether a label says "a security fix", or None if it says neither that nor the opposite."""
    return _ANSWERS.get(plain_label(label))


def parse_cwe(text: str) -> str:
    """`79`, `cwe_79` and the like, as `CWE-79`."""
    if match := re.fullmatch(r"(?:cwe[-_ ]?)?0*([1-9][0-9]{0,4})", text.strip(), re.I):
        return f"CWE-{match[1]}"
    raise MinerError(f"{text!r} is not a CWE", "Write it like 79 or CWE-79.")


def parse_cwes(cell: str) -> list[str]:
    """Any number of CWEs. Words that stand for none, such as `NVD-CWE-noinfo`, give none."""
    cell = re.sub(r"(?i)cwe[-_ ]?|(?<=\d)\.0+\b", "", _NO_CWE.sub("", normalize("NFKC", cell)))
    return list(dict.fromkeys(map(parse_cwe, re.findall(r"[^\s,;|/\[\]'\"]+", cell))))
