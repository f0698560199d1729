"""What a branch made of an upstream commit."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    from commit_miner.history.presence import Presence

State = Literal[
    "missing", "partly_fixed", "unsure", "reverted", "adapted", "present", "not_applicable"
]
STATES: tuple[State, ...] = get_args(State)

How = Literal[
    "ancestry",
    "trailer",
    "patch",
    "authorship",
    "reference",
    "subject",
    "similarity",
    "squash",
    "content",
]
Applies = Literal["clean", "after", "conflicts", "unknown"]


@dataclass(frozen=True)
class Finding:
    sha: str
    state: State
    match: str | None = None
    """The branch's commit that history takes for its backport."""
    how: How | None = None
    applies: Applies | None = None
    """Set only for what the branch lacks."""
    after: tuple[str, ...] = ()
    """Upstream commits to pick first, in order."""
    note: str = ""
    follow_ups: tuple[str, ...] = ()
    """Later upstream commits that repair it, and that the branch has not taken."""
    presence: "Presence | None" = None
    """What the branch's files show, hunk by hunk. None if nothing hinted that they have it."""

    @property
    def is_lacking(self) -> bool:
        """Upstream has it, and the branch may need it. Partly fixed and unsure count."""
        return self.applies is not None
