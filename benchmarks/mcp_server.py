"""The MCP server beside a bare SDK server and peers, all pointed at the simulator.

python -m benchmarks.mcp_server [--typesafe-mcp CMD] [--jev-mcp-server CMD] [--jev-judge-mcp CMD]

Servers take turns within each measurement, so that a busy moment falls on all alike.
"""

import argparse
import itertools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

from tests.simulator.process import SimulatorProcess

STARTS, CALLS, LATENCY = 9, 300, 0.2
QUESTION = "What kind of report is this?"
OPTIONS = {"bug": "Something is broken", "idea": "A wish", "question": "A request for help"}
BARE = """
from mcp.server import MCPServer
server = MCPServer("bare")
@server.tool()
async def constant(state: str) -> str:
    return "bug"
server.run()
"""
OURS = [sys.executable, "-m", "commit_miner", "mcp"]
CLASSIFY = {
    "bare": lambda state: ("constant", {"state": state}),
    "commit-miner": lambda state: (
        "jev_classify",
        {"state": state, "question": QUESTION, "options": OPTIONS},
    ),
    "typesafe-mcp": lambda state: (
        "classify",
        {"state": state, "instructions": QUESTION, "labels": OPTIONS},
    ),
    "jev-mcp-server": lambda state: (
        "choice",
        {"context": state, "question": QUESTION, "options": OPTIONS},
    ),
    "jev-judge-mcp": lambda state: (
        "jev_classify",
        {
            "items": [{"id": "one", "text": state}],
            "classes": [{"id": name, "description": text} for name, text in OPTIONS.items()],
        },
    ),
}
PEERS = list(CLASSIFY)[2:]
_serial = itertools.count(1)


def fresh_state():
    """About 1 KB that no cache has seen."""
    return f"Report {next(_serial)}. " + "The export button does nothing on large files. " * 21


class Session:
    """Raw JSON-RPC, so that no client library is timed."""

    def __init__(self, command, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(command, env=env, cwd=env["HOME"], **pipes)
        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", [hello])
        self._send({"method": "notifications/initialized"})
        [self.listing] = self.request("tools/list", [{}])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def request(self, method, params):
        for one in params:
            self._send({"id": next(_serial), "method": method, "params": one})
        replies = [self._process.stdout.readline() for _ in params]
        for reply in replies:
            if json.loads(reply or "{}").get("result", {"isError": True}).get("isError"):
                raise SystemExit(f"{self._process.args[0]} failed: {reply[:300]}")
        return replies

    def seconds(self, *calls):
        start = time.perf_counter()
        self.request("tools/call", [{"name": name, "arguments": given} for name, given in calls])
        return time.perf_counter() - start

    def _send(self, message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()


def environment(simulator, home):
    peers = {"JEVMCP_BASE_URL": f"{simulator.url}/v1/systemone", "JEV_PROVIDER": "typesafe"}
    return {"PATH": os.environ["PATH"], "HOME": home, **simulator.env, **peers}


def medians(names, rounds, measure):
    samples = [[measure(name) for name in names] for _ in range(rounds)]
    return dict(zip(names, map(statistics.median, zip(*samples, strict=True)), strict=True))


def start_seconds(command, env):
    start = time.perf_counter()
    with Session(command, env):
        return time.perf_counter() - start


def call_seconds(commands, env, rounds, *widths):
    """For each width, the median time of that many calls at once."""
    with ExitStack() as stack:
        live = {name: stack.enter_context(Session(cmd, env)) for name, cmd in commands.items()}

        def measure(width):
            return lambda name: live[name].seconds(
                *(CLASSIFY[name](fresh_state()) for _ in range(width))
            )

        medians(commands, 1, measure(1))
        return [medians(commands, rounds, measure(width)) for width in widths]


def triage_seconds(env):
    with Session(OURS, env) as session:
        items = [{"id": str(n), "text": fresh_state()} for n in range(50)]
        call = ("jev_triage", {"items": items, "query": "exports"})
        return statistics.median(session.seconds(call) for _ in range(3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for peer in PEERS:
        parser.add_argument(f"--{peer}", dest=peer, type=shlex.split, metavar="CMD")
    peers = {name: command for name, command in vars(parser.parse_args()).items() if command}
    commands = {"bare": [sys.executable, "-c", BARE], "commit-miner": OURS, **peers}

    with tempfile.TemporaryDirectory() as home:
        with SimulatorProcess() as simulator:
            env = environment(simulator, home)
            start = medians(commands, STARTS, lambda name: start_seconds(commands[name], env))
            [call] = call_seconds(commands, env, CALLS, 1)
            with Session([*OURS, "--tools", "jev"], env) as session:
                listing = len(session.listing)
        with SimulatorProcess(latency=LATENCY) as simulator:
            env = environment(simulator, home)
            one, eight = call_seconds(commands, env, 3, 1, 8)
            triage, by_four = triage_seconds(env), triage_seconds(env | {"JEV_CONCURRENCY": "4"})

    print(f"server          start ms  x bare  call ms  at {LATENCY} s: one  eight")
    for name in commands:
        print(
            f"{name:15} {start[name] * 1000:8.0f} {start[name] / start['bare']:7.2f}"
            f" {call[name] * 1000:8.2f} {one[name]:14.2f} {eight[name]:6.2f}"
        )
    print(f"the six judgment tools' listing: {listing:,} bytes")
    print(f"50-item triage: {triage:.2f} s; four at once {by_four:.2f} s ({by_four / triage:.1f}x)")


if __name__ == "__main__":
    main()
