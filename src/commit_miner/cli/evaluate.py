"""`eval`."""

from typing import Any

import click

from commit_miner.cli import console
from commit_miner.cli.options import Number, engine_options, judging_options
from commit_miner.cli.progress import progress
from commit_miner.errors import MinerError


@click.command("eval")
@click.argument("labels", metavar="LABELS.csv")
@click.option("--source", help="The repository of rows that name none (default: this one).")
@click.option("--repos", metavar="FOLDER", help="A folder of clones, for rows that say OWNER/NAME.")
@click.option(
    "--budget",
    type=Number(0, 1, min_open=True),
    default=0.05,
    metavar="P",
    help="The share of commits that you would review (default 0.05).",
)
@click.option("--keep-prefixes", is_flag=True, help="Let the engine see fix:, feat: and the like.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="json also has the answer for each commit.",
)
@engine_options()
@judging_options
def evaluate(labels: str, format: str, **settings: Any) -> None:
    """Measure an engine on commits that you have labelled.

    LABELS.csv has the columns sha and label, and optionally repo and cwe. A label is 1 or 0 for a
    security fix or not, or a change type such as fix, feat or docs.
    """
    from commit_miner import evaluation
    from commit_miner.report.evaluation import as_json, as_text
    from commit_miner.report.text import cost, count

    with progress() as update:
        result = evaluation.evaluate(
            labels,
            data_dir=console.data_dir(),
            on_start=lambda engine: console.notice(f"Evaluating {engine.description}"),
            on_progress=lambda done, total, usage: update(
                done, total, cost(usage.usd) if usage.requests else ""
            ),
            **settings,
        )
    console.show([as_json(result)] if format == "json" else as_text(result, console.style()))
    if result.unfinished:
        gap = f"The figures leave out {count(result.unfinished, 'commit')}"
        again = "Run it again to finish: answers already paid for are reused."
        if result.stopped:
            raise MinerError(f"{result.stopped}. {gap}", f"{result.stopped.hint} {again}".strip())
        raise MinerError(f"{gap} whose review failed", again)
