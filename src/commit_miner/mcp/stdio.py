"""Serving on standard input and output, with a cap on the size of a message."""

import sys
from collections.abc import AsyncIterator
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from commit_miner.mcp.tool import LARGEST_MESSAGE


def serve_stdio(server: Server[None]) -> None:
    anyio.run(_serve, server)


async def _serve(server: Server[None]) -> None:
    async def lines() -> AsyncIterator[str]:
        while (line := await anyio.to_thread.run_sync(_read_line)) != "":
            if line is None:
                await writer.send(_refusal())
            else:
                yield line

    stdin: Any = lines()
    async with stdio_server(stdin) as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _read_line() -> str | None:
    """The next message, or None for one that was too large and has been skipped."""
    line = sys.stdin.buffer.readline(LARGEST_MESSAGE + 1)
    if len(line) <= LARGEST_MESSAGE:
        return line.decode(errors="replace")
    while line and not line.endswith(b"\n"):
        line = sys.stdin.buffer.readline(1 << 20)
    return None


def _refusal() -> SessionMessage:
    text = f"The message is over the limit of {LARGEST_MESSAGE >> 20} MB. Send less."
    error = types.ErrorData(code=types.INVALID_REQUEST, message=text)
    return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=None, error=error))
