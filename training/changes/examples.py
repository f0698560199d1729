"""Choosing the commits that the change heads learn from."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from commit_miner.review.prefixes import stated_type, without_prefixes
from training.changes.keywords import keyword_label
from training.corpus import Corpus, read_table
from training.labelling.table import read_labels

_MOST = {"prefix": 300, "keyword": 12, "chore": 50, "docs": 120, "change_performance": 40}
"""How many commits of one label a repository gives, by label or else by source."""


class Example(NamedTuple):
    repo: str
    sha: str
    source: str
    """`prefix`, `keyword`, a sample of the labels, or `detailed` for a row of `changes.csv`."""
    label: str


def training_examples(corpus: Corpus) -> list[Example]:
    """Everything known about the purposes of the training repositories' commits."""
    repos = corpus.repos("train")
    examples = [
        Example(row["repo"].lower(), row["sha"], "detailed", row["label"])
        for row in read_table(corpus.labels / "changes.csv")
    ]
    labels = read_labels("stretches", "chosen", "advisories", folder=corpus.labels)
    examples += (Example(label.repo, label.sha, label.sample, label.type) for label in labels)
    for repo in repos:
        key = f"changes {corpus.projects[repo].head} {_MOST}"
        rows = corpus.remember(key, partial(_sample, corpus, repo))
        examples += (Example(repo, *row) for row in rows)
    # A commit keeps its most trusted label.
    first: dict[str, Example] = {}
    for example in examples:
        if example.repo in repos:
            first.setdefault(example.sha, example)
    return sorted(first.values(), key=lambda example: example.repo)


def _sample(corpus: Corpus, repo: str) -> list[tuple[str, str, str]]:
    """Some commits of each prefix and keyword, leaving out repeated subjects."""
    history = corpus.history(repo)
    shas = [commit.sha for commit in history]
    groups: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for commit in history:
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
