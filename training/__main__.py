"""Retrain the embedded model, and write its weights into the package."""

import json
from pathlib import Path

import click

from commit_miner.engines.embedded.card import CATEGORIES_FILE, WEIGHTS
from commit_miner.engines.embedded.model import Model
from training import changes, security, weaknesses
from training.corpus import Corpus
from training.dataset import Dataset
from training.matrices import save

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=_FOLDER)
@click.option("--only", type=click.Choice(["security", "changes"]), help="Keep the other heads.")
def main(clones: Path, cache: Path, only: str | None) -> None:
    corpus = Corpus(clones, cache)
    if only != "changes":
        train_security(Dataset.read(corpus), WEIGHTS)
    if only != "security":
        arrays, report = changes.fit(corpus)
        save(WEIGHTS / "changes.npz", arrays)
        click.echo(report)
    CATEGORIES_FILE.write_text(json.dumps(list(Model.load().cutoffs), indent=1) + "\n")


def train_security(data: Dataset, weights: Path) -> None:
    click.echo(data.describe())
    for name, fit in (("security", security.fit), ("weaknesses", weaknesses.fit)):
        arrays, report = fit(data)
        save(weights / f"{name}.npz", arrays)
        click.echo(report)


if __name__ == "__main__":
    main()
