"""`scan --dry-run`: what a scan would send and cost."""

import sys
from typing import Any

from commit_miner.cli import console
from commit_miner.engines.factory import build_engine
from commit_miner.report.jsonl import line
from commit_miner.report.text import clean, cost, count
from commit_miner.scanning.dry_run import dry_run
from commit_miner.scanning.options import Options


def show_plan(source: str, options: dict[str, Any], *, show_requests: bool) -> None:
    """Unless an engine is named this plans for Jev, since a local scan has nothing to plan."""
    is_implied = options["engine"] in (None, "auto")
    if is_implied and not build_engine(Options.for_scan(**options)).sends_code:
        console.notice("As typed, a real scan would be local and free. With --engine jev:")
        options = options | {"engine": "jev"}
    with dry_run(source, data_dir=console.data_dir(), **options) as asked:
        about = clean(f"{count(asked.total, 'commit')} in {asked.source} ({asked.options})")
        if not asked.engine.sends_code:
            console.notice(f"{about}: the local engine sends nothing and costs nothing.")
            return
        console.notice(
            f"Dry run: nothing is sent or saved. It plans for {asked.engine.description}"
        )
        if show_requests:
            console.notice(
                "Requests that depend on an answer, such as second looks, are not shown."
            )
            sys.stdout.writelines(map(line, asked.requests()))
            return
        plan = asked.forecast()
    console.show(
        [
            about,
            f"  Requests  {plan.requests:,} ({plan.cache_hits:,} more are cached)",
            f"  Tokens    {plan.tokens:,}",
            f"  Cost      {cost(plan.usd)}",
            f"  Time      {plan.seconds:,.0f} s",
        ]
    )
