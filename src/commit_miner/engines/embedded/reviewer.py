"""From commits and the embedded model's predictions to reviews."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from commit_miner.engines.embedded.model import Model, Prediction
from commit_miner.engines.interface import coverage_of, summarize
from commit_miner.history import Commit, PathRules
from commit_miner.review.evidence import sections_of
from commit_miner.review.labels import SECURITY_TYPES
from commit_miner.review.records import Review, Scorer

_BYTES_PER_PREDICTION = 1 << 20
_NO_RULES = PathRules()


def review_commits(
    commits: Iterable[Commit],
    rules: PathRules = _NO_RULES,
    threshold: float | None = None,
    *,
    explain: bool = True,
) -> Iterator[Review]:
    """Judge commits that were read already. With `explain`, flagged ones carry their evidence."""
    model = Model.load()
    scorer = Scorer("local", model.name, dict(model.cutoffs), model.sure).at(threshold)
    for group in _groups(commits):
        readable = [_readable(commit, rules) for commit in group]
        pairs = zip(readable, model.predict(readable), strict=True)
        reviews = [_assemble(commit, prediction, scorer, rules) for commit, prediction in pairs]
        flagged = [at for at, each in enumerate(reviews) if explain and each.type in SECURITY_TYPES]
        for at, why in zip(flagged, model.explain([readable[at] for at in flagged]), strict=True):
            review, evidence = reviews[at], tuple(sections_of(readable[at], why.hunks))
            words = tuple(word for word in why.words if word in review.message)  # Not masked.
            reviews[at] = replace(review, reasons=words, evidence=evidence)
        yield from reviews


def _groups(commits: Iterable[Commit]) -> Iterator[list[Commit]]:
    """Many commits at once suit numpy, but a run of huge ones must not fill memory."""
    group, size = list[Commit](), 0
    for commit in commits:
        group.append(commit)
        size += len(commit.message) + sum(len(file.patch) for file in commit.files)
        if size >= _BYTES_PER_PREDICTION:
            yield group
            group, size = [], 0
    if group:
        yield group


def _readable(commit: Commit, rules: PathRules) -> Commit:
    if not rules.exclude:
        return commit
    files = (f if rules.allows(f) else replace(f, patch=b"") for f in commit.files)
    return replace(commit, files=tuple(files))


def _assemble(commit: Commit, prediction: Prediction, scorer: Scorer, rules: PathRules) -> Review:
    if commit.is_missing:
        return Review.of(commit)
    changed = sum(file.added + file.removed for file in commit.files)
    read = prediction.lines_read
    return Review.of(
        commit,
        scorer=scorer,
        probabilities=prediction.probabilities,
        cwe_ranking=prediction.cwe_ranking,
        coverage=coverage_of(commit, changed, read, read),
        files=tuple(summarize(f, is_read=rules.allows(f)) for f in commit.files),
    )
