"""What was fitted on the dev commits, by `python -m benchmarks.llm fit`."""

from commit_miner.engines.combining import Blend

BLEND = Blend(first=0.3, second=0.8, bias=1.0)
CUTOFF = 0.5
CWE_ACCURACY = 0.7
"""How often the CWE that the model names for a fix is the advisory's."""
RULED_OUT = 0.001
"""By default, a commit with a lower first score is not sent."""
