"""Measure the embedded model on the dev repositories, and print the model card's figures."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from matplotlib import pyplot

from commit_miner.evaluation import Evaluation, evaluate, metrics
from commit_miner.evaluation.scores import Answer
from commit_miner.review.labels import SECURITY_FIX, SECURITY_TYPES
from training.corpus import Corpus, read_table
from training.labelling.advisories import named_commits
from training.labelling.agreement import agreement
from training.labelling.table import Label, read_labels
from training.silence import is_silent

_CURL, _CURL_SINCE = "curl/curl", 1_755_820_800  # 2025-08-22
_FOLDER = click.Path(file_okay=False, path_type=Path)

Figure = Callable[[np.recarray], float | None]
_FIGURES: dict[str, Figure] = {
    "F1 of the flags": lambda r: metrics.hits(r.is_fix, r.is_flagged).f1,
    "Flags that are fixes": lambda r: metrics.hits(r.is_fix, r.is_flagged).precision,
    "Fixes flagged": lambda r: metrics.hits(r.is_fix, r.is_flagged).recall,
    f"{SECURITY_FIX} rows that are fixes": lambda r: metrics.hits(r.is_fix, r.is_sure).precision,
    f"Fixes in {SECURITY_FIX}": lambda r: metrics.hits(r.is_fix, r.is_sure).recall,
    "AP": lambda r: metrics.average_precision(r.is_fix, r.score),
    "Silent AP": lambda r: metrics.average_precision(r.is_fix[r.is_silent], r.score[r.is_silent]),
    "Brier skill score": lambda r: metrics.brier_skill(r.is_fix, r.score),
    "CWE first": lambda r: np.mean(r.place[r.place > 0] == 1),
    "CWE in the first three": lambda r: np.mean(r.place[r.place > 0] <= 3),
}


@click.command(help=__doc__)
@click.argument("clones", type=_FOLDER)
@click.argument("cache", type=_FOLDER)
@click.option("--public", type=_FOLDER, help="Also measure on the people's labels in this folder.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the calibration here.")
def main(clones: Path, cache: Path, public: Path | None, plot: Path | None) -> None:
    corpus, labels = Corpus(clones, cache), read_labels("dev")
    click.echo("\n".join(agreement()))
    rows = _outcomes(_evaluate(corpus, _security_rows(corpus, labels)).answers)
    _print("Complete labels", rows)
    click.echo(f"  The scores add up to {rows.score.sum():.0f}")
    if plot:
        _draw(metrics.calibration(rows.is_fix, rows.score), plot)
    types = [{"repo": label.repo, "sha": label.sha, "label": label.type} for label in labels]
    _print_types("Complete labels", _evaluate(corpus, types))
    _print_types("Complete labels, prefixes in view", _evaluate(corpus, types, keep_prefixes=True))
    if public:
        _measure_public(corpus, public)


def _measure_public(corpus: Corpus, folder: Path) -> None:
    sample = _evaluate(corpus, read_table(folder / "security-dev.csv"))
    _print("Advisories", _outcomes(sample.answers))
    _print_types("Authors' prefixes", _evaluate(corpus, read_table(folder / "change-dev.csv")))
    dev = {row["repo"] for row in read_table(folder / "change-repos.csv") if row["split"] == "dev"}
    people = [row for row in read_table(folder / "change-types.csv") if row["repo"] in dev]
    click.echo(f"People's bug labels: {_evaluate(corpus, people).bug_fix}")

    named = named_commits(corpus, [folder / "security-fixes.csv"])
    year = (commit.sha for commit in corpus.history(_CURL) if commit.timestamp >= _CURL_SINCE)
    table = [{"repo": _CURL, "sha": sha, "label": int(sha in named)} for sha in year]
    scores = _evaluate(corpus, table).security
    click.echo(f"curl's CVE fixes, among {scores.commits:,} recent commits: {scores.flagged}")


def _security_rows(corpus: Corpus, labels: Sequence[Label]) -> Iterator[dict[str, object]]:
    commits = corpus.read((label.repo, label.sha) for label in labels)
    for label, commit in zip(labels, commits, strict=True):
        truth = {"label": int(label.is_fix), "cwe": label.cwe or label.advisory_cwes}
        silent = int(is_silent(commit.message))
        yield {"repo": label.repo, "sha": label.sha, **truth, "silent": silent}


def _evaluate(corpus: Corpus, table: Iterable[dict], *, keep_prefixes: bool = False) -> Evaluation:
    """As `commit-miner eval` does."""
    rows = list(table)
    paths = {repo: corpus.open(repo).common_dir for repo in {row["repo"] for row in rows}}
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "labels.csv")).open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | {"repo": paths[row["repo"]]} for row in rows)
        return evaluate(path, data_dir=folder, keep_prefixes=keep_prefixes, engine="local")


def _outcomes(answers: Sequence[Answer]) -> np.recarray:
    """`place` is the first right CWE's in the ranking: 0 with none to find, 9 if it is absent."""
    rows = []
    for answer in answers:
        truth = answer.case.truth
        places = (at for at, cwe in enumerate(answer.cwe_ranking, 1) if cwe in truth.cwes)
        flags = (answer.type in SECURITY_TYPES, answer.type == SECURITY_FIX)
        facts = (answer.case.repo, truth.is_security_fix, truth.is_silent)
        rows.append((*facts, answer.security_fix, *flags, next(places, 9 * bool(truth.cwes))))
    return np.rec.fromrecords(rows, names="repo,is_fix,is_silent,score,is_flagged,is_sure,place")


def _print(title: str, rows: np.recarray) -> None:
    click.echo(f"{title}: {len(rows):,} commits, {rows.is_fix.sum():,} fixes")
    for name, figure in _FIGURES.items():
        low, high = metrics.interval(lambda drawn, f=figure: f(rows[drawn]), rows.repo)
        click.echo(f"  {name}: {figure(rows):.3f} ({low:.2f} to {high:.2f})")


def _print_types(title: str, evaluation: Evaluation) -> None:
    scores = evaluation.change
    click.echo(f"{title}: macro-F1 {scores.macro_f1:.3f} {scores.range} on {scores.commits:,}")
    for name, hits in scores.classes.items():
        click.echo(f"  {name}: precision {hits.precision or 0:.2f}, recall {hits.recall:.2f}")


def _draw(bins: Sequence[metrics.Bin], path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(5.5, 4.5), layout="constrained")
    axes.plot([0, 1], [0, 1], ":", color="gray", label="Perfect calibration")
    scores, shares = [each.mean_score for each in bins], [each.share_true for each in bins]
    axes.plot(scores, shares, "o-", label="Dev stretches (commits in each bin)")
    for each, point in zip(bins, zip(scores, shares, strict=True), strict=True):
        axes.annotate(f"{each.commits:,}", point, (8, -8), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Mean security_fix score", ylabel="Share labelled as security fixes")
    axes.legend(loc="upper left")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main()
