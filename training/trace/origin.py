"""Fit the weights of `origin`.

    python -m training.trace.origin MIRRORS PAIRS.csv

It learns from the curl project's pairs in the CSV, and from fixes whose own messages name the
faulty commit, read without those lines. It also prints a cross-validated figure for curl.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from commit_miner.history import Repository, read_commits
from commit_miner.trace.origin.suspects import investigate
from commit_miner.trace.ranking import WEIGHTS, shares
from training.trace.advisories import open_mirror
from training.trace.fitting import Choice, fit
from training.trace.pairs import Pair, declared, labelled, without_ids

LABELLED = "curl/curl"
DECLARING = {
    "openvswitch/ovs": 30,
    "GNOME/libxml2": 25,
    "rclone/rclone": 25,
    "libsdl-org/libtiff": 15,
}
# Clear cases are rare among the pairs, so these start from what they plainly mean.
PRIOR = {"restored": 8.0, "sole_edit": 4.5}
PENALTY = 2.0
FOLDS = 10


def choices(repository: Repository, pairs: Iterable[Pair], weight: float) -> list[Choice]:
    found = []
    for pair in pairs:
        (fix,) = read_commits(repository, [pair.fix], first_parent=True, context=0)
        leads = investigate(repository, replace(fix, message=without_ids(fix.message))).leads
        right = [at for at, lead in enumerate(leads) if lead.commit.sha in pair.causes]
        found.append(Choice([lead.evidence for lead in leads], right, weight))
    return found


def is_first(choice: Choice, weights: dict[str, float]) -> bool:
    scores = shares(choice.candidates, weights)
    return bool(scores) and scores.index(max(scores)) in choice.right


def main(mirrors: Path, pairs: Path) -> None:
    main_set = choices(open_mirror(mirrors, LABELLED), labelled(pairs)[LABELLED], 1)
    extra: list[Choice] = []
    for name, size in DECLARING.items():
        repository = open_mirror(mirrors, name)
        extra += choices(repository, declared(repository, size), 0.4)
    hits = 0
    for fold in range(FOLDS):
        rest = [choice for at, choice in enumerate(main_set) if at % FOLDS != fold]
        weights = fit(rest + extra, PENALTY, PRIOR)
        hits += sum(is_first(choice, weights) for choice in main_set[fold::FOLDS])
    print(f"{LABELLED}, cross-validated, by blame alone: first for {hits} of {len(main_set)}")
    weights = fit(main_set + extra, PENALTY, PRIOR)
    (WEIGHTS / "origin.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("pairs", type=Path)
    main(**vars(parser.parse_args()))
