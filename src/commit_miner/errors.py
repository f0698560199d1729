"""The error that every expected failure derives from."""


class MinerError(Exception):
    """Something the user can act on: `str(error)` is the cause and `hint` the next step."""

    kind: str = "invalid_arguments"
    """What is at fault, for a program that must decide what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class MachineError(MinerError):
    """A program is missing, or a process was killed."""

    kind = "system"


def require(condition: bool, rule: str) -> None:
    """Refuse an option that breaks `rule`."""
    if not condition:
        raise MinerError(f"Bad option: {rule}", "Correct it and try again.")
