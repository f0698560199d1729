"""Measuring an engine against labelled commits."""

from commit_miner.evaluation.running import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
