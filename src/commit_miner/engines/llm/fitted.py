"""What was fitted on the dev commits, by `python -m benchmarks.llm.scan fit`."""

from commit_miner.engines.cascade import Share
from commit_miner.engines.combining import Blend

BLEND = Blend(first=0.45, second=2.25, bias=0.47)
CUTOFF = 0.5
CWE_ACCURACY = 0.6
"""How often the CWE that the model names for a fix is the advisory's."""
SHARE = Share(0.2, ruled_out=0.03)
"""The default. Its floor was chosen by hand, for the tokens saved and the fixes kept."""
