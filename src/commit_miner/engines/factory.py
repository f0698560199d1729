"""Making the engine that options ask for. Each is imported only when it is wanted."""

from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.engines.interface import AnswerCache, Engine
from commit_miner.engines.options import EngineOptions
from commit_miner.tuning import MAX_WORKERS


def create_engine(options: EngineOptions, cache: AnswerCache | None = None) -> Engine:
    """An engine ready to review: a missing key is refused here, before any work.

    `cache` is usually `store.Answers(database)`; `options.cache` may turn it off.
    """
    engine = build_engine(options, cache)
    engine.check()
    return engine


def build_engine(options: EngineOptions, cache: AnswerCache | None = None) -> Engine:
    """An engine that can describe itself and forecast, key or not."""
    name = options.resolved().engine
    if name == "local":
        return EmbeddedEngine(options.workers)

    from commit_miner.engines.cascade import CascadeEngine
    from commit_miner.engines.jev.engine import JevEngine

    jev = JevEngine(
        workers=options.workers and min(options.workers, MAX_WORKERS),
        cache=cache if options.cache else None,
        max_cost=options.max_cost,
    )
    return CascadeEngine(EmbeddedEngine(), jev, options.cascade_share) if name == "cascade" else jev
