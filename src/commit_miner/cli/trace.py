"""What the `find`, `missing` and `origin` commands share."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import (
    Decorator,
)


def format_option(*more: str) -> Decorator:
    choices = click.Choice(["text", "jsonl", *more], case_sensitive=False)
    return click.option("-f", "--format", type=choices, default="text", help="Output format.")


def announce(engine: str) -> None:
    console.notice(f"Judging with {engine}")


def notices(lines: Iterable[str]) -> None:
    for line in lines:
        console.notice(line)


def write_records(records: Iterable[Mapping[str, Any]]) -> None:
    from commit_miner.report.jsonl import line

    sys.stdout.writelines(map(line, records))
    sys.stdout.flush()
