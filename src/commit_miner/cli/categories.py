"""`categories`."""

import click

from commit_miner.cli import console
from commit_miner.engines.factory import create_engine
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.scanning.options import Options

_TITLES = {"security": "Security", "bug": "Bug kinds", "change": "Change types"}


@click.command()
def categories() -> None:
    """List the category ids that filters take, and say which of them need Jev."""
    style, local = console.style(), create_engine(Options(engine="local")).categories
    for group, title in _TITLES.items():
        rows = (
            f"  {category.id:<22}{category.cwe or '':<10}{category.label:<38}{category.meaning}"
            + ("" if category.id in local else style(" (Jev only)", "dim"))
            for category in CATEGORIES.values()
            if category.group == group
        )
        console.show([style(title, "bold"), *rows, ""])
    console.show(["Filters also take: security, bug, change, unclassified, context (Jev only)."])
