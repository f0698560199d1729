"""How long-running work reports."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""Called with the number of commits done, their total, and a remark."""


def silent(*_: object) -> None:
    pass
