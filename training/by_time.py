"""Measure a split by time: learn from commits before a day, and score later dev commits."""

from datetime import UTC, datetime
from pathlib import Path

import click
import numpy as np

from commit_miner.engines.embedded.bags import Lexicon, load_arrays
from commit_miner.engines.embedded.card import WEIGHTS
from commit_miner.engines.embedded.composition import compositions, measures
from commit_miner.engines.embedded.features import shapes
from commit_miner.engines.embedded.messages import normalized
from commit_miner.engines.embedded.security import SecurityHead
from commit_miner.evaluation import metrics
from training import security
from training.corpus import Corpus
from training.dataset import Dataset
from training.labelling.table import read_labels

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=_FOLDER)
@click.argument("day", type=click.DateTime(["%Y-%m-%d"]))
def main(clones: Path, cache: Path, day: datetime) -> None:
    corpus, labels = Corpus(clones, cache), read_labels("dev")
    start = day.replace(tzinfo=UTC).timestamp()
    pairs = zip(labels, corpus.read((label.repo, label.sha) for label in labels), strict=True)
    later = [(label.is_fix, normalized(c)) for label, c in pairs if c.timestamp >= start]
    truth, commits = np.array([is_fix for is_fix, _ in later]), [commit for _, commit in later]
    sizes = np.hstack([shapes(commits), compositions(commits)])

    earlier = Dataset.read(corpus, before=start)
    click.echo(f"{earlier.describe()}\nLater dev commits: {len(truth):,} ({truth.sum()} fixes)")
    models = {"earlier": security.fit(earlier)[0], "shipped": load_arrays(WEIGHTS / "security.npz")}
    for name, arrays in models.items():
        head = SecurityHead(arrays)
        (bag,) = Lexicon(head.vocabulary).read(commits)
        scores = head.predict(bag, measures(bag, sizes))
        click.echo(
            f"The {name} model: AP {metrics.average_precision(truth, scores):.3f}, "
            f"F1 {metrics.hits(truth, scores >= head.cutoff).f1:.3f}, "
            f"Brier skill {metrics.brier_skill(truth, scores):.3f}"
        )


if __name__ == "__main__":
    main()
