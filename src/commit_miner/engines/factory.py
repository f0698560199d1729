"""Making the engine that options ask for. Each is imported only when it is wanted."""

from typing import TYPE_CHECKING

from commit_miner.engines.interface import AnswerCache, Engine
from commit_miner.engines.options import EngineOptions
from commit_miner.tuning import MAX_WORKERS

if TYPE_CHECKING:
    from commit_miner.engines.cascade import CascadeEngine
    from commit_miner.engines.jev.engine import JevEngine


def create_engine(options: EngineOptions, cache: AnswerCache | None = None) -> Engine:
    """An engine ready to review: a missing key is refused here, before any work.

    `cache` is usually `store.Answers(database)`; `options.cache` may turn it off.
    """
    if options.resolved().engine == "local":
        return _local(options.workers)

    from commit_miner.judge import require_key

    require_key()
    return create_paid_engine(options, cache)


def create_paid_engine(
    options: EngineOptions, cache: AnswerCache | None
) -> "JevEngine | CascadeEngine":
    """Jev, behind the local engine for a cascade. A forecast needs no key."""
    from commit_miner.engines.cascade import CascadeEngine
    from commit_miner.engines.jev.engine import JevEngine

    jev = JevEngine(
        workers=options.workers and min(options.workers, MAX_WORKERS),
        cache=cache if options.cache else None,
        max_cost=options.max_cost,
    )
    if options.engine == "cascade":
        return CascadeEngine(_local(None), jev, options.cascade_share)
    return jev


def _local(processes: int | None) -> Engine:
    from commit_miner.engines.embedded.engine import EmbeddedEngine

    return EmbeddedEngine(processes)
