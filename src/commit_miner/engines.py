"""Making the engine that options ask for. Each is imported only when it is wanted."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from commit_miner.history import Repository
from commit_miner.options import Options
from commit_miner.review.engine import AnswerCache, Engine, Job
from commit_miner.tuning import MAX_WORKERS

if TYPE_CHECKING:
    from commit_miner.review.cascade import CascadeEngine
    from commit_miner.review.jev.engine import JevEngine


def create_engine(options: Options, cache: AnswerCache | None = None) -> Engine:
    """An engine ready to review: a missing key is refused here, before any work.

    `cache` is usually `store.Answers(database)`; `options.cache` may turn it off.
    """
    if options.resolved().engine == "local":
        return _local(options.workers)

    from commit_miner.judge import require_key

    require_key()
    return create_paid_engine(options, cache)


def create_paid_engine(options: Options, cache: AnswerCache | None) -> "JevEngine | CascadeEngine":
    """Jev, behind the local engine for a cascade. A forecast needs no key."""
    from commit_miner.review.cascade import CascadeEngine
    from commit_miner.review.jev.engine import JevEngine

    jev = JevEngine(
        workers=options.workers and min(options.workers, MAX_WORKERS),
        cache=cache if options.cache else None,
        max_cost=options.max_cost,
    )
    if options.engine == "cascade":
        return CascadeEngine(_local(None), jev, options.cascade_share)
    return jev


def job_for(
    repository: Repository, shas: Sequence[str], options: Options, finished: Sequence[str] = ()
) -> Job:
    return Job(repository, shas, options.whole_merges, options.rules, options.threshold, finished)


def _local(processes: int | None) -> Engine:
    from commit_miner.review.local.engine import LocalEngine

    return LocalEngine(processes)
