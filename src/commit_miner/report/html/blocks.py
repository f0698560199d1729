"""Data for the page: deflated, then base64, so that no text from a repository is ever markup."""

import zlib
from base64 import b64encode
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TextIO

_LEVEL = 4
_IN_FLIGHT = 12


def block(kind: str, data: bytes, commits: Iterable[int] = ()) -> str:
    """`commits` are the positions by which the page looks the block up."""
    packed = b64encode(zlib.compress(data, _LEVEL)).decode()
    attributes = f'data-kind="{kind}" data-commits="{" ".join(map(str, commits))}"'
    return f'<script type="text/plain" {attributes}>{packed}</script>\n'


class Blocks:
    """Writes blocks in order, compressing on a second core while the caller reads on."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._pool = ThreadPoolExecutor(1)
        self._waiting = deque[Future[str]]()
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def add(self, kind: str, data: bytes) -> None:
        self._waiting.append(self._pool.submit(block, kind, data))
        self.flush(leave=_IN_FLIGHT)

    def flush(self, leave: int = 0) -> int:
        """Write what is waiting, and return the size of all that was written."""
        while len(self._waiting) > leave:
            text = self._waiting.popleft().result()
            self._out.write(text)
            self._size += len(text)
        return self._size
