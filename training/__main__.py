"""Retrain the embedded model, and write its weights into the package."""

import json
from pathlib import Path

import click
import numpy as np

from commit_miner.engines.embedded.card import CATEGORIES_FILE, WEIGHTS
from commit_miner.engines.embedded.model import Model
from training import changes, cues, security, weaknesses
from training.corpus import Corpus
from training.dataset import FOLDS, Dataset, fold_of
from training.matrices import matrix, save
from training.sampling import training_rows

_FEWEST_REPOSITORIES = 10
_LEARNED_FROM = Path(__file__).with_name("security-repositories.txt")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("labels", type=_FOLDER)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["security", "changes"]), help="Keep the other heads.")
def main(labels: Path, clones: Path, cache: Path, only: str | None) -> None:
    corpus = Corpus(labels, clones, cache)
    if only != "changes":
        rows = list(training_rows(corpus))
        if len({fold_of(row.repo) for row in rows if row.cwes}) < FOLDS:
            raise click.ClickException(
                f"Too few repositories in {clones} have fixes with a CWE. "
                "Clone more of those in security-fixes.csv, each as OWNER+NAME."
            )
        train_security(Dataset.read(corpus, rows), WEIGHTS)
        _LEARNED_FROM.write_text("".join(sorted({f"{row.repo}\n" for row in rows})))
    if only != "security":
        changes.train(corpus)
    CATEGORIES_FILE.write_text(json.dumps(list(Model.load().cutoffs), indent=1) + "\n")


def train_security(data: Dataset, weights: Path) -> None:
    least = min(_FEWEST_REPOSITORIES, len(set(data.repos)) // 4 + 1)
    vocabulary = np.union1d(data.examples.vocabulary(data.repos, least), cues.everywhere())
    bag = data.examples.bag(vocabulary)
    rows = matrix(bag, len(vocabulary))
    finder = security.fit(data, vocabulary, bag, rows)
    namer = weaknesses.fit(data, vocabulary, rows, finder.chances)
    save(weights / "security.npz", finder.arrays)
    save(weights / "weaknesses.npz", namer.arrays)
    click.echo(data.describe(finder.chances, namer.rankings))


if __name__ == "__main__":
    main()
