"""Taking up a saved scan, of whatever kind."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from commit_miner.review.filters import Filters
from commit_miner.scanning.fleet.run import Fleet
from commit_miner.scanning.loop import Scan
from commit_miner.scanning.saved import DataDir, SavedScan
from commit_miner.scanning.start import checked_engine
from commit_miner.store import Database, Members, Scans


def resume(
    id: str = "latest",
    *,
    filters: Sequence[Filters] = (),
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
    engine = checked_engine(database, options.after_spending(saved.info.usage), filters)
    if saved.packages:
        from commit_miner.audit.run import Audit

        return Audit(database, saved.info.id, engine)
    kind = Fleet if Members(database, saved.info.key).all() else Scan
    return kind(database, saved.info.id, engine)
