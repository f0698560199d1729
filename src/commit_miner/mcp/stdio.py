"""Serving on standard input and output."""

import asyncio
import os
import stat
import sys
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server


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
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
        )
        transport.set_write_buffer_limits(0)
        return cls(reader, asyncio.StreamWriter(transport, protocol, None, loop))

    def __aiter__(self) -> "_Pipes":
        return self

    async def __anext__(self) -> str:
        return (await anext(self._reader)).decode(errors="replace")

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
