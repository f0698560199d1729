"""Making the engine that options ask for. Each is imported only when it is wanted."""

from collections.abc import Sequence

from commit_miner.history import Repository
from commit_miner.options import MAX_WORKERS, Options
from commit_miner.review.engine import AnswerCache, Engine, Job

DEFAULT_WORKERS = 8


def create_engine(options: Options, cache: AnswerCache | None = None) -> Engine:
    """`cache` is usually `store.Answers(database)`; `options.cache` may turn it off."""
    name = options.resolved().engine
    if name == "local":
        return _local(options.workers)

    from commit_miner.review.jev.engine import JevEngine

    jev = JevEngine(
        workers=min(options.workers or DEFAULT_WORKERS, MAX_WORKERS),
        cache=cache if options.cache else None,
        max_cost=options.max_cost,
    )
    if name == "jev":
        return jev

    from commit_miner.review.cascade import CascadeEngine

    return CascadeEngine(_local(None), jev, options.cascade_share)


def job_for(repository: Repository, shas: Sequence[str], options: Options) -> Job:
    return Job(repository, shas, options.whole_merges, options.rules, options.threshold)


def _local(processes: int | None) -> Engine:
    from commit_miner.review.local.engine import LocalEngine

    return LocalEngine(processes)
