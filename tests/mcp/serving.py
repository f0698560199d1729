"""The real server process, driven by the SDK's client."""

import json
import os
import sys
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-P", "-m", "commit_miner", "mcp"]


@asynccontextmanager
async def serve(*args, env=None, cwd=None, mode="auto"):
    """The SDK's own client. `env` is added to this process's environment."""
    launch = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], *args], env=os.environ | (env or {}), cwd=cwd
    )
    async with Client(launch, mode=mode) as client:
        yield client


@contextmanager
def served(*args, **keywords):
    """The same, for tests that are not async."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serve(*args, **keywords)) as client,
    ):
        yield Served(portal, client)


def isolated(folder):
    """An environment without the user's key or settings, for a server that tests share."""
    blanks = {name: "" for name in os.environ if name.startswith(("JEV_", "TYPESAFE_", "OPENAI_"))}
    blanks.pop("JEV_LOCAL_MODELS", None)
    return blanks | {"JEV_KEY_FILE": str(folder / "key"), "JEV_DATA_DIR": str(folder / "data")}


class Served:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.progress = []

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def start(self, tool, /, **arguments):
        """A future of the raw result; cancelling it cancels the call."""

        async def note(*report):
            self.progress.append(report)

        self.progress.clear()
        call = partial(self._client.call_tool, tool, arguments, progress_callback=note)
        return self._portal.start_task_soon(call)

    def call(self, tool, /, *, is_error=False, **arguments):
        result = self.start(tool, **arguments).result()
        [block] = result.content
        assert result.is_error == is_error, block.text
        assert json.loads(block.text) == result.structured_content
        return result.structured_content

    def error(self, tool, /, **arguments):
        result = self.start(tool, **arguments).result()
        assert result.is_error and result.structured_content is None
        return json.loads(result.content[0].text)["error"]
