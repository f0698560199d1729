"""Write batches of commits for a model to label, and collect its answers into the tables."""

import random
from collections.abc import Iterator
from pathlib import Path

import click

from commit_miner.history import Commit
from training.corpus import Corpus
from training.labelling import batches, choosing
from training.labelling.advisories import named_commits
from training.labelling.table import SAMPLES, Label, Sample, read_labels, write_labels

_FOLDER = click.Path(file_okay=False, path_type=Path)
_TABLES = click.argument("tables", nargs=-1, type=click.Path(exists=True, path_type=Path))
_NAME = click.argument("name")
_MOST_NAMED = 60


class Round:
    """A folder of batches, and the commits that it or the tables have already."""

    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self.corpus, self.folder = corpus, folder
        self.labels = read_labels(*SAMPLES, folder=corpus.labels)
        self.taken = batches.asked(folder) | {label.sha for label in self.labels}

    def write(self, name: str, sample: Sample, commits: Iterator[tuple[str, Commit]]) -> None:
        count = batches.write_batches(self.folder, name, sample, commits)
        click.echo(f"{count:,} commits to read are in {self.folder / 'todo'}")


@click.group(help=__doc__)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=_FOLDER)
@click.argument("folder", type=_FOLDER)
@click.pass_context
def main(context: click.Context, clones: Path, cache: Path, folder: Path) -> None:
    context.obj = Round(Corpus(clones, cache), folder)


@main.command()
@_NAME
@click.argument("count", type=int)
@click.argument("repos", nargs=-1, required=True)
@click.option("--dev", is_flag=True, help="To measure on, not to learn from.")
@click.pass_obj
def stretches(round_: Round, name: str, count: int, repos: tuple[str, ...], dev: bool) -> None:
    """The newest COUNT non-merge commits of each repository."""
    corpus = round_.corpus
    newest = ((repo, commit.sha) for repo in repos for commit in corpus.history(repo)[:count])
    keys = [(repo, sha) for repo, sha in newest if sha not in round_.taken]
    round_.write(name, "dev" if dev else "stretches", _with_repos(corpus, keys))


@main.command()
@_NAME
@click.argument("by", type=click.Choice(["words", "score", "rule"]))
@click.argument("repos", nargs=-1)
@click.pass_obj
def chosen(round_: Round, name: str, by: str, repos: tuple[str, ...]) -> None:
    """Commits on topics where the model is blind, that it suspects, or that might fool it."""
    choose = getattr(choosing, f"by_{by}")
    corpus, names = round_.corpus, repos or round_.corpus.repos("train")
    found = ((repo, commit) for repo in names for commit in choose(corpus, repo, round_.taken))
    round_.write(name, "chosen", found)


@main.command()
@_NAME
@_TABLES
@click.pass_obj
def advisories(round_: Round, name: str, tables: tuple[Path, ...]) -> None:
    """Commits of training repositories that the advisories in TABLES name."""
    corpus = round_.corpus
    named = named_commits(corpus, tables)
    keys = []
    for repo in corpus.repos("train"):
        shas = [sha for sha in sorted(named.keys() - round_.taken) if named[sha].repo == repo]
        # Backports repeat a subject.
        distinct = {commit.subject: commit.sha for commit in corpus.commits(repo, shas)}
        keys += [(repo, sha) for sha in list(distinct.values())[:_MOST_NAMED]]
    round_.write(name, "advisories", _with_repos(corpus, keys))


@main.command()
@_NAME
@click.argument("count", type=int)
@click.pass_obj
def again(round_: Round, name: str, count: int) -> None:
    """A second reading of COUNT random dev commits."""
    read = [each for each in round_.labels if each.sample == "dev" and each.p is not None]
    keys = sorted((label.repo, label.sha) for label in random.Random(name).sample(read, count))
    round_.write(name, "again", _with_repos(round_.corpus, keys))


@main.command()
@_TABLES
@click.pass_obj
def collect(round_: Round, tables: tuple[Path, ...]) -> None:
    """Add the answers to the tables of labels, marking those that advisories in TABLES name."""
    named = named_commits(round_.corpus, tables)

    def marked(label: Label) -> Label:
        if found := named.get(label.sha):
            return label._replace(advisory=found.advisory, advisory_cwes=found.cwes)
        return label

    known = {label[:3] for label in round_.labels}
    new = [label for label in batches.read_answers(round_.folder) if label[:3] not in known]
    write_labels(map(marked, [*round_.labels, *new]), round_.corpus.labels)
    click.echo(f"Added {len(new):,} labels")


def _with_repos(corpus: Corpus, keys: list[tuple[str, str]]) -> Iterator[tuple[str, Commit]]:
    return zip((repo for repo, _ in keys), corpus.read(keys), strict=True)


if __name__ == "__main__":
    main()
