"""Choosing the commits that the change heads learn from."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import read_headers
from commit_miner.review.prefixes import stated_type, without_prefixes
from training.changes.keywords import keyword_label
from training.corpus import Corpus
from training.sampling import trainable

MODEL_LABELS = Path(__file__).parents[1] / "labels" / "changes.csv"
_MOST = {"prefix": 900, "keyword": 12, "chore": 150, "docs": 400, "change_performance": 40}
"""How many commits of one label a repository gives, by label or else by source."""
_LONGEST_HISTORY = 20_000


class Example(NamedTuple):
    """`source` is `prefix`, `keyword`, `model` or the name of a people-labelled set."""

    repo: str
    sha: str
    source: str
    label: str = ""
    sample: str = ""
    """How a model-labelled commit was drawn: `measure`, `random` or `enriched`."""


def training_examples(corpus: Corpus) -> list[Example]:
    """Everything known about the commits of repositories that a label table names."""
    tables = ("change-repos.csv", "change-types.csv", "security-fixes.csv", "security-repos.csv")
    named = {row["repo"].lower() for table in tables for row in corpus.table(table)}
    repos = named.intersection(trainable(corpus))
    with MODEL_LABELS.open(newline="", encoding="utf-8") as file:
        examples = [
            Example(row["repo"].lower(), row["sha"], "model", row["label"], row["sample"])
            for row in csv.DictReader(file)
        ]
    examples += _people_examples(corpus, repos)
    for repo in sorted(repos):
        rows = corpus.remember(f"change sample {repo}", partial(_sample, corpus, repo))
        examples += (Example(repo, *row) for row in rows)
    # A commit keeps its most trusted label, so none is both learned and measured.
    first: dict[str, Example] = {}
    for example in examples:
        if example.repo in repos:
            first.setdefault(example.sha, example)
    return sorted(first.values(), key=lambda example: example.repo)


def _people_examples(corpus: Corpus, repos: set[str]) -> Iterator[Example]:
    by_repo = defaultdict(list)
    for row in corpus.table("change-types.csv"):
        # The licence of `levin` is unconfirmed, and two of `amit`'s labels leave the bug open.
        if row["source"] != "levin" and (row["source"] != "amit" or "bug" in row["label"]):
            by_repo[row["repo"].lower()].append(row)
    for repo in sorted(repos & set(by_repo)):
        shas = corpus.open(repo).find_commits([row["sha"] for row in by_repo[repo]])
        for sha, row in zip(shas, by_repo[repo], strict=True):
            if sha:
                yield Example(repo, sha, row["source"], row["label"])


def _sample(corpus: Corpus, repo: str) -> list[tuple[str, str, str]]:
    """Some commits of each prefix and keyword, leaving out repeated subjects."""
    repository = corpus.open(repo)
    shas = repository.look_up("rev-list", "--no-merges", f"-{_LONGEST_HISTORY}", "HEAD").split()
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for commit in read_headers(repository, shas):
        subject, type_ = without_prefixes(commit.subject), stated_type(commit.message)
        label = keyword_label(subject) if type_ in (None, "build", "chore") else None
        # No prefix tells dependencies from the build, and most such commits come from bots.
        if label == "change_dependency":
            groups["keyword", label][subject] = commit.sha
        elif (type_ or label) and not commit.author.lower().endswith(("bot", "[bot]")):
            groups[("prefix", type_) if type_ else ("keyword", label)][subject] = commit.sha
    # Where prefixes are rare, `docs:` or `build:` names a part of the project and not an intent.
    has_convention = len(groups["prefix", "feat"]) + len(groups["prefix", "fix"]) > len(shas) / 20
    chosen = {}
    for (source, label), commits in sorted(groups.items()):
        if has_convention or source == "keyword":
            lowest = sorted(commits.values())[: _MOST.get(label, _MOST[source])]
            chosen |= dict.fromkeys(lowest, (source, label))
    # Git reads neighbours much faster than commits in random order.
    return [(sha, *chosen[sha]) for sha in shas if sha in chosen]
