"""`verdict`."""

from typing import Any, cast

import click

from commit_miner.cli import console
from commit_miner.cli.options import parsed
from commit_miner.cli.output import Output
from commit_miner.report.csv import write_verdicts
from commit_miner.report.text import count, describe_verdict
from commit_miner.review.records import Verdict
from commit_miner.review.spellings import parse_cwe
from commit_miner.scanning import verdicts


@click.command()
@click.argument("sha", required=False)
@click.argument(
    "decision",
    required=False,
    type=click.Choice(["confirm", "reject", "undo"], case_sensitive=False),
)
@click.option("--cwe", callback=parsed(parse_cwe), help="The weakness that it fixes.")
@click.option("--note", default="", help="Why.")
@click.option("--by", metavar="NAME", help="Who decided; by default your login name.")
@click.option("--source", help="The repository, for a commit that no saved scan holds.")
@click.option("--import", "import_", metavar="FILE", help="Add the verdicts in a CSV file.")
@click.option("--export", metavar="FILE", help="Write all verdicts as CSV; - is standard output.")
def verdict(
    sha: str | None, decision: str | None, import_: str | None, export: str | None, **call: Any
) -> None:
    """Record whether commit SHA is a security fix. With no arguments, list the verdicts.

    A verdict stands beside the model's answer in every scan that holds the commit, or a
    twin of it that has no verdict of its own.
    """
    data_dir = console.data_dir()
    if sum(map(bool, (sha, import_, export))) > 1 or bool(sha) != bool(decision):
        raise click.UsageError("Give SHA with confirm, reject or undo; or --import; or --export.")
    if sha and decision == "undo":
        earlier = verdicts.undo_verdict(sha, source=call["source"], data_dir=data_dir)
        console.show([f"Undone. Now {_line(earlier)}" if earlier else "Undone."])
    elif sha:
        choice = cast("verdicts.Decision", decision)
        console.show([_line(verdicts.record_verdict(sha, choice, data_dir=data_dir, **call))])
    elif import_:
        undone = list[Verdict]()
        added = verdicts.import_verdicts(import_, data_dir=data_dir, on_undone=undone.append)
        console.show([f"Imported {count(added, 'new verdict')}."])
        for one in undone:
            again = f"{console.program()} verdict {one.sha[:10]} {one.decision}"
            console.notice(f"Left out a verdict that was undone. `{again}` gives it again.")
    elif export:
        with Output.choose("csv", export).open() as out:
            write_verdicts(verdicts.list_verdicts(data_dir=data_dir), out)
    elif standing := verdicts.list_verdicts(data_dir=data_dir):
        console.show(map(_line, standing))
    else:
        console.notice("No verdicts yet. `commit-miner verdict SHA confirm` records one.")


def _line(verdict: Verdict) -> str:
    return f"{verdict.sha[:10]} {describe_verdict(verdict)}"
