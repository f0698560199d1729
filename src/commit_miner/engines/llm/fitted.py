"""What was fitted on the dev commits, by `python -m benchmarks.llm.scan fit`."""

from commit_miner.engines.cascade import Share
from commit_miner.engines.combining import Blend

BLEND = Blend(first=0.47, second=2.37, bias=0.26)
CUTOFF = 0.4
CWE_ACCURACY = 0.62
"""How often the category that the model gives a fix is the advisory's CWE."""
SHARE = Share(0.2, ruled_out=0.03)
"""The default. Its floor was chosen by hand, for the tokens saved and the fixes kept."""
