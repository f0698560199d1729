"""The command line: arguments in, words out."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from commit_miner import __version__
from commit_miner.errors import MinerError
from commit_miner.tuning import collect_seldom

# name: (module and attribute, summary). A command's module loads only when it is run.
COMMANDS = {
    "scan": ("scan:scan", "Classify a repository's commits and save the result."),
    "audit": ("audit:audit", "List the security fixes that your dependencies lack."),
    "resume": ("scan:resume", "Finish a scan's failed and pending commits."),
    "list": ("saved:list_", "List saved scans."),
    "show": ("saved:show", "Show a saved scan, or one commit with its diff."),
    "export": ("saved:export", "Write a saved scan as HTML, CSV, JSON Lines or Markdown."),
    "forget": ("saved:forget", "Delete a saved scan."),
    "verdict": ("verdict:verdict", "Confirm or reject a commit as a security fix."),
    "find": ("find:find", "Rank the commits that may have fixed an advisory."),
    "missing": ("missing:missing", "List the upstream fixes that a branch or fork lacks."),
    "origin": ("origin:origin", "Find where a fix's flaw came in, and the releases that have it."),
    "fleet": ("fleet:fleet", "Scan many repositories into one ranked list."),
    "eval": ("evaluate:evaluate", "Measure an engine on commits that you have labelled."),
    "categories": ("categories:categories", "List the category ids."),
    "classify": ("judgments:classify", "Pick one of your options for the text on standard input."),
    "score": ("judgments:score", "Rate the text on standard input on your scale."),
    "check": ("judgments:check", "Answer a yes-or-no question about standard input."),
    "download-models": ("models:download_models", "Get the offline judge's models ahead of use."),
    "mcp": ("mcp:mcp", "Serve judgments and Git history to coding agents."),
    "install-skill": ("skill:install_skill", "Install the usage guide for coding agents."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name][0].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), attribute)
        # Global options work after the command's name too.
        taken = {param.name for param in command.params}
        command.params += [param for param in _GLOBAL if param.name not in taken]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Word every expected failure once, with its exit code."""
        try:
            return super().invoke(ctx)
        except MinerError as error:
            _complain(str(error), error.hint)
        except BrokenPipeError:
            ctx.exit(0)  # The reader has all that it wants.
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            _complain(f"{error.strerror or error}{where}", "Check free disk space and permissions.")
        except KeyboardInterrupt:
            ctx.exit(130)
        raise click.exceptions.Exit(1)


def _complain(cause: str, hint: str) -> None:
    from commit_miner.report.text import clean

    click.echo(f"Error: {clean(cause)}\n{clean(hint)}".rstrip(), err=True)


def _remember(ctx: click.Context, param: click.Parameter, value: object) -> None:
    if value:
        ctx.meta[str(param.name)] = value


def _global(*names: str, **attributes: Any) -> click.Option:
    return click.Option(names, expose_value=False, callback=_remember, **attributes)


_GLOBAL: list[click.Parameter] = [
    _global("--data-dir", metavar="PATH", help="Where scans are kept (or JEV_DATA_DIR)."),
    _global("--color", type=click.Choice(["auto", "always", "never"]), help="When to use colour."),
    _global("--plain", is_flag=True, help="No colour and no animation."),
]


@click.group(
    cls=_Commands,
    params=list(_GLOBAL),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "-V", "--version", message="commit-miner %(version)s")
def cli() -> None:
    """Read Git history and say what each commit really is: a security fix, a bug fix or another
    change. Start with `commit-miner scan` in a repository; it needs no key."""


def main() -> None:
    collect_seldom()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting them would outlast any use.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            encoding="utf-8", errors="backslashreplace", newline="", write_through=False
        )
    try:
        cli(prog_name="commit-miner", windows_expand_args=False)
    finally:
        # Output that a closed pipe or full disk refused would make Python complain as it exits.
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except (OSError, ValueError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1 if stream is sys.stdout else 2)
