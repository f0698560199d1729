"""The two streams: data on standard output, notices on standard error."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

import click

from commit_miner.report.style import Style
from commit_miner.report.text import clean


def data_dir() -> str | None:
    """The global `--data-dir`, if it was given."""
    return _setting("data_dir")


def program() -> str:
    """How to call the program so that it finds the same store."""
    folder = data_dir()
    return "commit-miner" + (f" --data-dir {clean(shlex.quote(folder))}" if folder else "")


def is_animated() -> bool:
    return not _setting("plain") and _is_terminal(sys.stderr)


def style(stream: TextIO | None = None) -> Style:
    stream = stream or sys.stdout
    by_default = _is_terminal(stream) and not os.environ.get("NO_COLOR")
    colour = {"always": True, "never": False}.get(_setting("color") or "", by_default)
    width = shutil.get_terminal_size().columns if stream.isatty() else None
    return Style(colour and not _setting("plain"), width)


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    stream.writelines(f"{line}\n" for line in lines)
    stream.flush()


def notice(text: str) -> None:
    with suppress(BrokenPipeError):
        show([clean(text)], sys.stderr)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM", "" if os.name == "nt" else "dumb") != "dumb"


def _setting(name: str) -> str | None:
    value: str | None = click.get_current_context().meta.get(name)
    return value
