"""Measure the security heads on the dev repositories, and print the model card's tables."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from matplotlib import pyplot

from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.engines.interface import Job
from commit_miner.evaluation import metrics
from commit_miner.review.labels import SECURITY_FIX, SECURITY_TYPES
from training.corpus import Corpus
from training.sampling import known_fixes

_EDGES = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(dir_okay=False, path_type=Path)


class Outcome(NamedTuple):
    repo: str
    sha: str
    language: str
    is_fix: bool
    is_silent: bool
    score: float
    type: str
    rank: int
    """Where the first right CWE stands in the ranking: 0 for a fix that has none, 9 for nowhere."""


Figure = Callable[[np.recarray], float | None]


def _precision(rows: np.recarray) -> float | None:
    return metrics.average_precision(rows.is_fix, rows.score) if rows.is_fix.any() else None


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None


_SAMPLE: dict[str, Figure] = {
    "Average precision": _precision,
    "Silent fixes only": lambda rows: _precision(rows[rows.is_silent]),
    "CWE top-1": lambda rows: _mean(rows.rank[rows.rank > 0] <= 1),
    "CWE top-3": lambda rows: _mean(rows.rank[rows.rank > 0] <= 3),
}
_HISTORY: dict[str, Figure] = {
    "Flagged": lambda rows: _mean(np.isin(rows.type, SECURITY_TYPES)),
    "Known fixes flagged": lambda rows: _mean(np.isin(rows.type[rows.is_fix], SECURITY_TYPES)),
    SECURITY_FIX: lambda rows: _mean(rows.type == SECURITY_FIX),
    f"Known fixes in {SECURITY_FIX}": lambda rows: _mean(rows.type[rows.is_fix] == SECURITY_FIX),
}


@click.command(help=__doc__)
@click.argument("labels", type=_FOLDER)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--plot", type=_FILE, help="Draw the calibration on whole histories here.")
@click.option("--sure", type=_FILE, help=f"List 100 random `{SECURITY_FIX}` rows here, to read.")
def main(labels: Path, clones: Path, cache: Path, plot: Path | None, sure: Path | None) -> None:
    corpus = Corpus(labels, clones, cache)
    dev = [row for row in corpus.table("security-repos.csv") if row["split"] == "dev"]
    dev = [row for row in dev if row["repo"].lower() in corpus.folders]
    if not dev:
        raise click.ClickException(f"{clones} holds no dev repository of security-repos.csv.")
    if (labels / "security-dev.csv").exists():
        _print_table(_SAMPLE, _sample(corpus, dev))
    history = _histories(corpus, dev)
    _print_table(_HISTORY, history)
    bins = metrics.calibration(history.is_fix, history.score, _EDGES)
    click.echo("\n".join(map(str, bins)))
    if plot:
        _draw(bins, plot)
    if sure:
        rows = np.random.default_rng(0).permutation(history[history.type == SECURITY_FIX])[:100]
        with sure.open("w", newline="") as file:
            csv.writer(file).writerows([("repo", "sha"), *sorted(rows[["repo", "sha"]].tolist())])


def _sample(corpus: Corpus, dev: Sequence[dict[str, str]]) -> np.recarray:
    table = groupby(corpus.table("security-dev.csv"), lambda row: row["repo"])
    sampled = {repo: list(rows) for repo, rows in table}
    outcomes = []
    for entry in dev:
        rows = sampled[entry["repo"]]
        fixes = {r["sha"]: re.findall(r"CWE-\d+", r["cwe"]) for r in rows if r["label"] == "1"}
        silent = {row["sha"] for row in rows if row["silent"] == "1"}
        found = _scan(corpus, entry, [row["sha"] for row in rows], fixes)
        outcomes += [outcome._replace(is_silent=outcome.sha in silent) for outcome in found]
    return np.rec.fromrecords(outcomes, names=Outcome._fields)


def _histories(corpus: Corpus, dev: Sequence[dict[str, str]]) -> np.recarray:
    known, outcomes = known_fixes(corpus), []
    for entry in dev:
        repository, labelled = corpus.open(entry["repo"]), known[entry["repo"].lower()]
        shas = repository.look_up("rev-list", entry.get("head_sha") or "HEAD").split()
        fixes = dict(zip(repository.find_commits(list(labelled)), labelled.values(), strict=True))
        outcomes += _scan(corpus, entry, shas, fixes)
    return np.rec.fromrecords(outcomes, names=Outcome._fields)


def _scan(
    corpus: Corpus, entry: dict[str, str], shas: list[str], fixes: dict[str, Iterable[str]]
) -> list[Outcome]:
    """Through the engine with its defaults, as `scan` does."""
    outcomes, repo, language = [], entry["repo"], entry.get("language", "")
    with closing(EmbeddedEngine().review(Job(corpus.open(repo), shas))) as batches:
        for review in (review for batch in batches for review in batch):
            cwes = fixes.get(review.sha, ())
            places = (at for at, cwe in enumerate(review.cwe_ranking, 1) if cwe in cwes)
            score = review.probabilities.get("security_fix", 0.0)
            facts = (review.sha in fixes, False, score, review.type, next(places, 9 * bool(cwes)))
            outcomes.append(Outcome(repo, review.sha, language, *facts))
    return outcomes


def _print_table(figures: dict[str, Figure], rows: np.recarray) -> None:
    click.echo(f"\n| | Commits | Known fixes | {' | '.join(figures)} |")
    click.echo("|---" * (len(figures) + 3) + "|")
    parts = {"All": rows} | {name: rows[rows.language == name] for name in np.unique(rows.language)}
    for name, part in parts.items():
        cells = " | ".join(_cell(figure, part) for figure in figures.values())
        click.echo(f"| {name} | {len(part):,} | {part.is_fix.sum():,} | {cells} |")


def _cell(figure: Figure, rows: np.recarray) -> str:
    if (value := figure(rows)) is None:
        return ""
    margin = metrics.interval(lambda drawn: figure(rows[drawn]), rows.repo)
    return f"{value:.3f}" + (" ({:.3f} to {:.3f})".format(*margin) if margin else "")


def _draw(bins: Sequence[metrics.Bin], path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(5.5, 4.5), layout="constrained")
    axes.plot([1e-4, 1], [1e-4, 1], ":", color="gray", label="Perfect calibration")
    scores, shares = [each.mean_score for each in bins], [each.share_true for each in bins]
    axes.loglog(scores, shares, "o-", label="Whole dev histories (commits in each bin)")
    for each, point in zip(bins, zip(scores, shares, strict=True), strict=True):
        axes.annotate(f"{each.commits:,}", point, (8, -8), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Mean security_fix score", ylabel="Share that an advisory names")
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main()
