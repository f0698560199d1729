"""The embedded model: every head, over one reading of each commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from commit_miner.engines.embedded.bags import Lexicon, load_arrays
from commit_miner.engines.embedded.card import WEIGHTS, model_name
from commit_miner.engines.embedded.changes import ChangeHeads
from commit_miner.engines.embedded.composition import compositions, measures
from commit_miner.engines.embedded.features import Floats, shapes
from commit_miner.engines.embedded.messages import normalized
from commit_miner.engines.embedded.reasons import Explanation, explain
from commit_miner.engines.embedded.security import SecurityHead
from commit_miner.engines.embedded.weaknesses import WeaknessHead
from commit_miner.history import Commit
from commit_miner.review.taxonomy import CWES, OTHER_SECURITY

_RANKED = 5


@dataclass(frozen=True, slots=True)
class Prediction:
    probabilities: dict[str, float]
    cwe_ranking: tuple[str, ...]
    """The likeliest CWEs, of any id, supposing that the commit is a security fix."""
    lines_read: int


class Model:
    def __init__(
        self, name: str, security: SecurityHead, weaknesses: WeaknessHead, changes: ChangeHeads
    ) -> None:
        self.name, self.sure = name, security.sure
        self._security, self._weaknesses, self._changes = security, weaknesses, changes
        self._lexicon = Lexicon(
            security.vocabulary,
            weaknesses.vocabulary,
            changes.vocabulary,
            weaknesses.cue_vocabulary,
        )
        listed = {cwe.id: cwe.cwe for cwe in CWES if cwe.cwe in weaknesses.reported_as}
        self._listed = np.array(
            [[name == cwe for cwe in listed.values()] for name in weaknesses.reported_as],
            np.float32,
        )
        self.cutoffs: Mapping[str, float] = {
            "security_fix": security.cutoff,
            **dict.fromkeys([*listed, OTHER_SECURITY.id], security.cwe_cutoff),
            **changes.cutoffs,
        }

    @classmethod
    @cache
    def load(cls) -> "Model":
        return cls(
            model_name(),
            SecurityHead(load_arrays(WEIGHTS / "security.npz")),
            WeaknessHead(load_arrays(WEIGHTS / "weaknesses.npz")),
            ChangeHeads(load_arrays(WEIGHTS / "changes.npz")),
        )

    def predict(self, commits: Sequence[Commit]) -> list[Prediction]:
        """Read every line of every patch. A commit's scores do not depend on its batch."""
        if not commits:
            return []
        commits = list(map(normalized, commits))
        for_security, for_weaknesses, for_changes, cues = self._lexicon.read(commits)
        sizes = np.hstack([shapes(commits), compositions(commits)])
        security = self._security.predict(for_security, measures(for_security, sizes))[:, None]
        shares = self._weaknesses.predict(for_weaknesses, cues, [c.timestamp for c in commits])
        changes = self._changes.predict(commits, for_changes, measures(for_changes, sizes))
        table = np.hstack([security, security * self._named(shares), changes])
        bug_fix = list(self.cutoffs).index("bug_fix")
        table[:, bug_fix] = np.maximum(table[:, bug_fix], table[:, 0])
        rankings = np.argsort(-shares, axis=1, kind="stable")[:, :_RANKED]
        return [
            Prediction(
                dict(zip(self.cutoffs, row, strict=True)),
                tuple(self._weaknesses.cwes[index] for index in ranking),
                sum(file.added + file.removed for file in commit.files if file.patch),
            )
            for commit, row, ranking in zip(commits, table.tolist(), rankings.tolist(), strict=True)
        ]

    def explain(self, commits: Sequence[Commit]) -> list[Explanation]:
        return explain(self._security, self._lexicon, list(map(normalized, commits)))

    def _named(self, shares: Floats) -> Floats:
        """The share of each listed CWE, then that of the likeliest unlisted one."""
        listed = np.einsum("cw,wl->cl", shares, self._listed)
        unlisted = shares[:, ~self._listed.any(axis=1)].max(axis=1, initial=0)
        return np.column_stack([listed, unlisted])
