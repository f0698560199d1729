"""Our 8-bit graph against the checkpoint as its authors run it.

The log-odds are from transformers 5.27.1 on PyTorch 2.13.0, in full precision, a pair at a time:
the logit of `entailment` less that of `not_entailment`.
"""

import pytest

from commit_miner.judge.offline import files

pytestmark = pytest.mark.models

# Over 128 tokens, so that distances fall in the logarithmic buckets too.
LONG = "The garden had roses, and the gardener watered them every morning. " * 20
REFERENCE = {
    "My parcel never arrived.": {
        "This text is about delivery.": -3.416,
        "This text is about football.": -10.179,
        "The customer would like to be sent the same goods again.": -9.733,
    },
    '{"status": "failed", "branch": "main"}': {
        "The job failed.": -0.576,
        "The job ran on a release branch.": -8.957,
    },
    "Café prices rose 12% in Zürich.": {"Coffee costs more.": 3.572, "Prices fell.": -9.304},
    f"{LONG}Then a storm broke the fence.": {
        "The fence was damaged.": 3.484,
        "The gardener is old.": -7.697,
    },
}


def test_the_graph_gives_the_reference_models_logits():
    from commit_miner.judge.offline.encoders import Entailer

    files.obtain(lambda held, total: None)
    entailer = Entailer()
    errors = [
        abs(error)
        for text, expected in REFERENCE.items()
        for error in entailer.support(text, list(expected)) - list(expected.values())
    ]
    # Rounding to 8 bits costs 0.08 on average, and 0.38 at worst.
    assert sum(errors) / len(errors) < 0.2 and max(errors) < 0.6
