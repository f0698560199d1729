"""Starting a scan, and taking up a saved one."""

import os
from dataclasses import asdict, replace
from typing import Any

from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine
from commit_miner.history import Source
from commit_miner.scanning.choosing import choose, earlier_work
from commit_miner.scanning.fleet.run import Fleet
from commit_miner.scanning.loop import Scan, reuse_key
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import DataDir, SavedScan
from commit_miner.store import Answers, Database, Entries, Members, Scans


def scan(source: str | os.PathLike[str] = ".", *, data_dir: DataDir = None, **options: Any) -> Scan:
    """Select commits and save them as pending. Iterate over the result to have them reviewed.

    `options` are the fields of `Options`, such as `limit=100` or `range="v1.0..v1.1"`.
    """
    origin, chosen = Source.parse(source), Options(**options).resolved()
    database = Database(data_dir)
    return start(database, origin, chosen, create_engine(chosen, Answers(database)))


def start(database: Database, source: Source, options: Options, engine: Engine) -> Scan:
    earlier = earlier_work(database, source, options)
    repository, shas = choose(source, database.clones, options, earlier)
    scans = Scans(database)
    with database.transaction():
        source_key = scans.source_key(source.name, source.web_url(repository))
        key, id_ = scans.create(source_key, asdict(options), engine.categories)
        Entries(database, key).add_pending(source_key, shas, reuse_key(options, engine))
    return Scan(database, id_, engine)


def resume(
    id: str = "latest",
    *,
    data_dir: DataDir = None,
    max_cost: float | None = None,
    workers: int | None = None,
) -> Scan:
    """Take up a saved scan's failed, partial and pending commits.

    Its cost cap still holds, over all its runs together, unless `max_cost` sets another.
    """
    database = Database(data_dir)
    saved = SavedScan(database, id)
    options = replace(
        saved.options,
        workers=workers or saved.options.workers,
        max_cost=saved.options.max_cost if max_cost is None else max_cost,
    )
    Scans(database).save_options(saved.info.id, asdict(options))
    engine = create_engine(options.after_spending(saved.info.usage), Answers(database))
    if Members(database, saved.info.key).all():
        return Fleet(database, saved.info.id, engine)
    return Scan(database, saved.info.id, engine)
