"""Serving on standard input and output."""

import asyncio
import json
import os
import stat
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from commit_miner.mcp.tool import LARGEST_MESSAGE

_TOO_LARGE = {
    "jsonrpc": "2.0",
    "id": None,
    "error": {
        "code": -32600,
        "message": f"The message is over the limit of {LARGEST_MESSAGE >> 20} MB. Send less.",
    },
}


def serve_stdio(server: Server[None]) -> None:
    async def serve() -> None:
        wire: Any = await _Pipes.claim() if _has_own_pipes() else None
        async with stdio_server(wire, wire) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(serve)


class _Pipes:
    """The two streams on the event loop. The SDK's own pass each call through three threads."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def claim(cls) -> "_Pipes":
        """Take both, so that no library or child process can read or write the wire."""
        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=LARGEST_MESSAGE)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
        )
        transport.set_write_buffer_limits(0)
        return cls(reader, asyncio.StreamWriter(transport, protocol, None, loop))

    def __aiter__(self) -> "_Pipes":
        return self

    async def __anext__(self) -> str:
        is_too_large = False
        while True:
            try:
                line = await self._reader.readuntil()
            except asyncio.IncompleteReadError as end:
                if is_too_large or not (line := end.partial):
                    raise StopAsyncIteration from None
            except asyncio.LimitOverrunError as overrun:
                await self._reader.readexactly(overrun.consumed)
                is_too_large = True
                continue
            if not is_too_large:
                return line.decode(errors="replace")
            await self.write(f"{json.dumps(_TOO_LARGE)}\n")
            is_too_large = False

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        try:
            await self._writer.drain()
        except ConnectionError:  # The client is gone.
            self._reader.feed_eof()


def _has_own_pipes() -> bool:
    """The loop can watch no file, and must not make a shared stream non-blocking."""
    streams = [os.fstat(descriptor) for descriptor in range(3)]
    are_pipes = all(stat.S_ISFIFO(s.st_mode) or stat.S_ISSOCK(s.st_mode) for s in streams[:2])
    return os.name == "posix" and are_pipes and len({(s.st_dev, s.st_ino) for s in streams}) == 3
