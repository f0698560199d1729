"""Training the heads that tell bug fixes, their kinds and the types of change apart."""

from commit_miner.engines.embedded.bags import Arrays
from training.changes import heads
from training.changes.dataset import Dataset
from training.changes.decisions import Decisions
from training.changes.examples import training_examples
from training.corpus import Corpus


def fit(corpus: Corpus) -> tuple[Arrays, str]:
    """The weights, and a report of the cross-validated figures."""
    data = Dataset.of(corpus, training_examples(corpus))
    views = heads.fit_views(data)
    network, logits = heads.fit_purposes(data, views)
    kinds, kind_logits = heads.fit_kinds(data)
    decisions = Decisions(data, logits, kind_logits)
    arrays = heads.pack(data, views, kinds) | network | decisions.pack()
    return arrays, "\n".join([data.describe(), *decisions.report()])
