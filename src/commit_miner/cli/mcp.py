"""`commit-miner mcp`. It does without `console` and `options`, which would slow its start."""

import gc
import os
from pathlib import Path

import click

from commit_miner.tuning import NO_PROMPT


@click.command()
@click.option(
    "--tools",
    type=click.Choice(["all", "jev", "history"], case_sensitive=False),
    default="all",
    show_default=True,
    help="Judgment tools (jev), Git history tools, or both.",
)
@click.option(
    "--http",
    "port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve HTTP on 127.0.0.1 instead; callers need the token in JEV_MCP_TOKEN.",
)
@click.option(
    "--max-cost",
    type=click.FloatRange(min=0),
    metavar="USD",
    help="Most that all judgments together, or any one scan, may spend (or JEV_MAX_COST).",
)
@click.option(
    "--llm", metavar="MODEL", help="Have this language model, at OPENAI_BASE_URL, do the judging."
)
def mcp(tools: str, port: int | None, max_cost: float | None, llm: str | None) -> None:
    """Serve judgments and Git history to coding agents, over standard input and output."""
    os.environ.update(NO_PROMPT)  # Nobody is there to answer, so Git would wait for ever.
    # Start-up is nearly all imports, which leave the collector nothing to find.
    gc.disable()
    try:
        from commit_miner.mcp.server import build, tools_of

        folder = click.get_current_context().meta.get("data_dir")
        server = build(
            tools_of(tools), data_dir=Path(folder) if folder else None, max_cost=max_cost, llm=llm
        )
    finally:
        gc.freeze()
        gc.enable()
    if port is None:
        from commit_miner.mcp.stdio import serve_stdio

        serve_stdio(server)
    else:
        from commit_miner.mcp.http import serve_http

        serve_http(server, port, lambda url: click.echo(f"Serving MCP at {url}", err=True))
