"""`scan --dry-run`: what a scan would send and cost."""

import sys

from commit_miner.cli import console
from commit_miner.engines.factory import create_paid_engine
from commit_miner.history import Source
from commit_miner.report.jsonl import line
from commit_miner.report.text import clean, cost, count
from commit_miner.scanning.choosing import choose, earlier_work
from commit_miner.scanning.options import Options
from commit_miner.store import Answers, Database


def forecast(database: Database, source: Source, options: Options, *, show_requests: bool) -> None:
    """With `auto` and no key this forecasts Jev, since a local scan costs nothing."""
    repository, shas = choose(
        source, database.clones, options, earlier_work(database, source, options)
    )
    about = f"{count(len(shas), 'commit')} in {clean(source.name)} ({clean(str(options))})"
    if options.engine == "local":
        console.notice(f"{about}: the local engine sends nothing and costs nothing.")
        return
    engine, job = create_paid_engine(options, Answers(database)), options.job(repository, shas)
    console.notice(f"Dry run: nothing is sent or saved. It plans for {engine.description}")
    if options.resolved().engine == "local":
        console.notice("TYPESAFE_API_KEY is not set, so a real scan would be local and free.")
    if show_requests:
        console.notice("Final reviews and second looks depend on Jev's answers, and are not shown.")
        sys.stdout.writelines(map(line, engine.requests(job)))
        return
    plan = engine.forecast(job)
    console.show(
        [
            about,
            f"  Requests  {plan.requests:,} ({plan.cache_hits:,} more are cached)",
            f"  Tokens    {plan.tokens:,}",
            f"  Cost      {cost(plan.usd)}",
            f"  Time      {plan.seconds:,.0f} s",
        ]
    )
