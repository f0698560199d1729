"""Training the heads that tell bug fixes, their kinds and the types of change apart."""

from commit_miner.engines.embedded.changes import PATH
from training.changes import heads
from training.changes.dataset import Dataset
from training.changes.decisions import Judge
from training.changes.examples import MODEL_LABELS, training_examples
from training.corpus import Corpus
from training.matrices import save


def train(corpus: Corpus) -> None:
    """Write the weights and the list of repositories, and print cross-validated figures."""
    data = Dataset.of(corpus, training_examples(corpus))
    views = heads.fit_views(data)
    network, purposes = heads.fit_purposes(data, views)
    kinds, kind_scores = heads.fit_kinds(data)
    judge = Judge(data, purposes, kind_scores)
    choice = judge.choose()
    save(PATH, heads.pack(data, views, kinds) | network | judge.pack(choice))
    repos = sorted({example.repo for example in data.examples})
    MODEL_LABELS.with_name("change-repositories.txt").write_text("\n".join(repos) + "\n")
    print(*judge.report(choice), sep="\n")
