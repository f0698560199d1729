"""Making the engine that options ask for. Each is imported only when it is wanted."""

from typing import Any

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
    options = options.resolved()
    if options.engine == "local":
        return EmbeddedEngine(options.workers)

    from commit_miner.engines.cascade import CascadeEngine, Share
    from commit_miner.engines.combining import Blend

    asked = options.cascade_share
    limits: dict[str, Any] = {
        "workers": options.workers and min(options.workers, MAX_WORKERS),
        "cache": cache if options.cache else None,
        "max_cost": options.max_cost,
    }
    if options.llm:
        from commit_miner.engines.llm.engine import LlmEngine
        from commit_miner.engines.llm.fitted import BLEND, SHARE

        share = Share(asked) if asked else SHARE
        return CascadeEngine(EmbeddedEngine(), LlmEngine(options.llm, **limits), share, BLEND)

    from commit_miner.engines.jev.engine import JevEngine

    if options.engine == "jev":
        return JevEngine(**limits)
    # Nothing was fitted on Jev's answers, so its score is not blended.
    return CascadeEngine(EmbeddedEngine(), JevEngine(**limits), Share(asked or 0.1), Blend())
