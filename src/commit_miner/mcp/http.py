"""Streamable HTTP on loopback, for callers that hold the bearer token."""

import hmac
import os
import socket
from collections.abc import Callable

import uvicorn
from mcp.server import Server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from commit_miner.errors import MinerError
from commit_miner.mcp.tool import LARGEST_MESSAGE

_HOST = "127.0.0.1"
_SHORTEST_TOKEN = 16


def serve_http(server: Server[None], port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the URL once it is listening. Port 0 takes any free one."""
    token = os.environ.get("JEV_MCP_TOKEN", "").strip()
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise MinerError(
            f"HTTP needs a bearer token of {_SHORTEST_TOKEN} or more ASCII characters",
            "Set JEV_MCP_TOKEN, for example to the output of `openssl rand -hex 24`.",
        )
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise MinerError(f"Cannot listen on port {port}: {cause}", "Choose another.") from None
    # Accepted connections inherit this; without it each reply waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # For a loopback host, the SDK refuses any other Host or Origin.
    app = server.streamable_http_app(host=_HOST, max_request_body_size=LARGEST_MESSAGE)
    config = uvicorn.Config(
        _guarded(app, token), log_level="warning", ws="none", timeout_graceful_shutdown=2
    )
    announce(f"http://{_HOST}:{listener.getsockname()[1]}/mcp")
    uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    refusal = JSONResponse(
        {"error": "Send the header `Authorization: Bearer` with the value of JEV_MCP_TOKEN."},
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.strip().encode(), token.encode())
            if scheme.lower() != "bearer" or not is_right:
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
