"""The error that every expected failure derives from."""


class MinerError(Exception):
    """Something the user can act on: `str(error)` is the cause and `hint` the next step."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def require(condition: bool, rule: str) -> None:
    """Refuse an option that breaks `rule`."""
    if not condition:
        raise MinerError(f"Bad option: {rule}", "Correct it and try again.")
