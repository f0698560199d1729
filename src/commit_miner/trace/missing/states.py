"""What a branch may have made of an upstream commit."""

from typing import Literal, get_args

State = Literal["missing", "reverted", "adapted", "present", "not_applicable"]
STATES: tuple[State, ...] = get_args(State)
