"""What a label says about a commit, and which answers agree with it."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any
from unicodedata import normalize

from commit_miner.errors import MinerError
from commit_miner.review import labels, prefixes
from commit_miner.review.filters import parse_cwe
from commit_miner.review.taxonomy import CHANGES

CLASS_OF_TYPE = {
    **dict.fromkeys((*labels.SECURITY_TYPES, labels.BUG_FIX), "fix"),
    **dict.fromkeys(("Feature", "API change", "UX"), "feat"),
    **dict.fromkeys(("Build", "Dependency"), "build"),
    "Refactor": "refactor",
    "Performance": "perf",
    "Documentation": "docs",
    "Tests": "test",
}
"""The seven classes that public labels share with the taxonomy."""

_YES = ("1", "true", "yes", "y", "x", "confirm", "confirmed", "security", "security fix")
_NO = ("0", "false", "no", "n", "reject", "rejected", "not security")
_NO_CWE = re.compile(r"nvd-cwe-\w+|\bn/?a\b|\bnone\b|\bnull\b|\bunknown\b|^-$|\([^)]*\)", re.I)


@dataclass(frozen=True)
class Truth:
    """None stands for what the label leaves open."""

    is_security_fix: bool | None = None
    is_silent: bool | None = None
    is_bug_fix: bool | None = None
    change_class: str | None = None
    cwes: frozenset[str] = frozenset()

    def joined(self, other: "Truth") -> "Truth | None":
        """What two rows say of one commit, or None if they disagree."""
        said: dict[str, Any] = {"cwes": self.cwes | other.cwes}
        for name in (field.name for field in fields(self) if field.name != "cwes"):
            values = {getattr(self, name), getattr(other, name)} - {None}
            if len(values) > 1:
                return None
            said[name] = next(iter(values), None)
        return Truth(**said)


def _plain(label: str) -> str:
    """Without the case, spacing and number formats that spreadsheets add."""
    label = re.sub(r"(?<=\d)([.,]0+)?(e\+0+)?$", "", normalize("NFKC", label).casefold())
    return re.sub(r"[\s_-]+", " ", label).strip()


def _change(change_class: str | None) -> Truth:
    return Truth(is_bug_fix=change_class == "fix", change_class=change_class)


_LABELS = {
    **dict.fromkeys(_YES, Truth(is_security_fix=True)),
    **dict.fromkeys(_NO, Truth(is_security_fix=False)),
    **{
        _plain(name): _change(CLASS_OF_TYPE.get(change.label))
        for change in CHANGES
        for name in (change.id, change.label)
    },
    **{name: _change(name) for name in CLASS_OF_TYPE.values()},
    "ci": _change("build"),
    "bug fix": _change("fix"),
    **dict.fromkeys(("bug", "corrective"), Truth(is_bug_fix=True)),
    **dict.fromkeys(
        ("not bug", "adaptive", "perfective", "other", "style", "chore"), _change(None)
    ),
}


def parse_truth(label: str, cwes: str = "", silent: str = "") -> Truth:
    name = prefixes.standard(_plain(label))
    truth = _change("fix") if name.startswith("kind:") else _LABELS.get(name)
    if truth is None:
        raise MinerError(
            f"{label!r} is not a label" if label else "it has no label",
            "Use 1 or 0 for a security fix or not, or a change type such as fix, feat or docs.",
        )
    if truth.is_security_fix is None:
        return truth
    if silent and _plain(silent) not in _YES + _NO:
        raise MinerError(f"{silent!r} under silent is neither 1 nor 0")
    return replace(
        truth,
        is_silent=_plain(silent) in _YES if silent else None,
        cwes=_cwes(cwes) if truth.is_security_fix else frozenset(),
    )


def _cwes(text: str) -> frozenset[str]:
    text = re.sub(r"(?i)cwe[-_ ]?|(?<=\d)\.0+\b", "", _NO_CWE.sub("", text))
    return frozenset(map(parse_cwe, re.findall(r"[^\s,;|/\[\]'\"]+", text)))
