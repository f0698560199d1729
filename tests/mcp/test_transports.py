import json
import os
import shutil
import subprocess
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from commit_miner import __version__
from tests.mcp.serving import COMMAND

TOKEN = "0123456789abcdef"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}
CHECK = {"name": "jev_check", "arguments": {"state": "STATE", "question": "q"}}


def request(id_, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": id_, "method": method, "params": params})


def test_stdout_is_only_json_rpc_whatever_comes_in(simulator, spawn):
    env = os.environ | {"JEV_MAX_ITEMS": "many", "TYPESAFE_LOG_LEVEL": "debug"}
    server = spawn("mcp", stdin=subprocess.PIPE, env=env)

    def exchange(line):
        print(line, file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    def check(id_, state):
        return exchange(request(id_, "tools/call", CHECK).replace('"STATE"', state))

    assert exchange(request(1, "initialize", HELLO))["result"]["serverInfo"]
    print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=server.stdin)
    assert "error" in check(2, "[" * 5000 + "]" * 5000)
    assert check(3, '{"a": 1e999}')["result"]["isError"]
    assert "32 MB" in check(9, f'"{"x" * (33 << 20)}"')["error"]["message"]
    assert check(4, '"fine"')["result"]["structuredContent"]["verdict"]
    out, log = server.communicate("")
    assert (out, server.returncode) == ("", 0)
    assert "JEV_MAX_ITEMS" in log and simulator.key not in log


def test_http_needs_a_token(run):
    assert "JEV_MCP_TOKEN" in run("mcp", "--http", 0, code=1).stderr


def test_http_checks_token_origin_and_host(simulator, spawn):
    server = spawn("mcp", "--http", "0", env=os.environ | {"JEV_MCP_TOKEN": TOKEN})
    url = server.stderr.readline().split()[-1]
    assert url.startswith("http://127.0.0.1:")
    right = {"Authorization": f"Bearer {TOKEN}"}

    def status(headers):
        usual = {"Accept": "application/json, text/event-stream"}
        body = json.loads(request(1, "initialize", HELLO))
        return httpx2.post(url, json=body, headers=usual | headers, trust_env=False).status_code

    assert status({}) == status({"Authorization": f"Bearer {TOKEN}x"}) == 401
    assert status(right | {"Origin": "https://example.com"}) == 403
    assert status(right | {"Host": "example.com"}) == 421

    async def call(mode):
        async with (
            httpx2.AsyncClient(headers=right, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return await client.call_tool(*CHECK.values())

    for mode in ("auto", "legacy"):
        assert anyio.run(call, mode).structured_content["model"] == "jev-1.14.0"


def test_the_inspector_can_call_a_tool(simulator, tmp_path):
    if not shutil.which("npx") and os.environ.get("CI") != "true":
        pytest.skip("The MCP Inspector needs Node.js")
    fetched = ["npx", "--yes", "--ignore-scripts", "@modelcontextprotocol/inspector@2.19.0"]
    inspector = ["mcp-inspector"] if shutil.which("mcp-inspector") else fetched
    launch = {"command": COMMAND[0], "args": COMMAND[1:], "env": simulator.env}
    (config := tmp_path / "servers.json").write_text(json.dumps({"mcpServers": {"it": launch}}))
    arguments = ["state=A crash", "question=Which?", 'options={"bug":null}', "act_above=0.9"]
    command = [*inspector, "--cli", "--config", config, "--server", "it", "--method", "tools/call"]
    command += ["--tool-name", "jev_classify", "--tool-arg", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)["structuredContent"]
    assert (list(result["probabilities"]), result["thresholds"]["act_above"]) == (
        ["bug", "none"],
        0.9,
    )
    assert simulator.bodies[0]["state"] == "A crash"


def test_the_registry_entry_names_this_release():
    entry = json.loads((Path(__file__).parents[2] / "server.json").read_text())
    assert entry["version"] == entry["packages"][0]["version"] == __version__
    assert len(entry["description"]) <= 100
