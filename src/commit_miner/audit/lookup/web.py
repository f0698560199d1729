"""JSON over HTTP, within limits."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import orjson

from commit_miner import __version__
from commit_miner.errors import MinerError

if TYPE_CHECKING:
    import httpx2

_SECONDS = 30
_LARGEST = 64 << 20
_WAITS = (0.5, 2.0)


class LookupFailed(MinerError):
    """A host gave no usable answer, which is not the same as not knowing the package."""

    kind = "connection"


def host_of(url: str) -> str:
    with suppress(ValueError):
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    return ""


class Web:
    """Threads may share it. A host that cannot be reached is not tried again."""

    def __init__(self) -> None:
        self._client: httpx2.Client | None = None
        self._starting = threading.Lock()
        self._down: dict[str, str] = {}

    def close(self) -> None:
        if self._client:
            self._client.close()

    def json(
        self, url: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> object:
        """The answer to a GET, or to a POST of `body`. None if the host has no such thing."""
        if (content := self._content(url, body, headers)) is None:
            return None
        try:
            return orjson.loads(content)
        except orjson.JSONDecodeError:
            raise LookupFailed(f"{host_of(url)} did not answer in JSON") from None

    def has(self, url: str) -> bool:
        return self._content(url, None, None) is not None

    def _content(self, url: str, body: object, headers: Mapping[str, str] | None) -> bytes | None:
        import httpx2

        host = host_of(url)
        for wait in (*_WAITS, None):
            if cause := self._down.get(host):
                break
            try:
                status, content = self._ask(url, body, headers)
                if status == 200:
                    return content
                if status in (404, 410):
                    return None
                cause = f"HTTP {status}"
                if status != 429 and status < 500:
                    break
            except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
                cause = "its address is not valid"
                break
            except httpx2.HTTPError as error:
                cause = type(error).__name__
                if wait is None and isinstance(
                    error, httpx2.ConnectError | httpx2.TimeoutException
                ):
                    self._down[host] = cause
            time.sleep(wait or 0)
        raise LookupFailed(f"{host} could not be asked ({cause})", "Check the network.")

    def _ask(self, url: str, body: object, headers: Mapping[str, str] | None) -> tuple[int, bytes]:
        import httpx2

        with self._starting:
            self._client = self._client or httpx2.Client(
                timeout=_SECONDS,
                follow_redirects=True,
                headers={"User-Agent": f"commit-miner/{__version__}"},
            )
        deadline, content = time.monotonic() + 4 * _SECONDS, bytearray()
        with self._client.stream(
            "POST" if body else "GET", url, json=body, headers=headers
        ) as reply:
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > _LARGEST or time.monotonic() > deadline:
                    raise LookupFailed(f"The answer of {host_of(url)} is too large or too slow")
        return reply.status_code, bytes(content)
