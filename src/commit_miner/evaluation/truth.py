"""What a label says about a commit, and which answers agree with it."""

from dataclasses import dataclass, fields
from typing import Any

from commit_miner.errors import MinerError
from commit_miner.review import labels, prefixes
from commit_miner.review.spellings import parse_cwes, parse_yes_no, plain_label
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


def _change(change_class: str | None) -> Truth:
    return Truth(is_bug_fix=change_class == "fix", change_class=change_class)


_LABELS = {
    **{
        plain_label(name): _change(CLASS_OF_TYPE.get(change.label))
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
    if (is_fix := parse_yes_no(label)) is not None:
        if silent and parse_yes_no(silent) is None:
            raise MinerError(f"{silent!r} under silent is neither 1 nor 0")
        named = frozenset(parse_cwes(cwes) if is_fix else ())
        return Truth(is_fix, is_silent=parse_yes_no(silent), cwes=named)
    name = prefixes.standard(plain_label(label))
    truth = _change("fix") if name.startswith("kind:") else _LABELS.get(name)
    if truth is None:
        raise MinerError(
            f"{label!r} is not a label" if label else "it has no label",
            "Use 1 or 0 for a security fix or not, or a change type such as fix, feat or docs.",
        )
    return truth
