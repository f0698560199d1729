"""Fit the weights of `origin`.

    python -m training.trace.origin MIRRORS

It learns from `origins.csv`: security fixes that advisories name, each with the commit that a
language model chose as its origin from the lines' histories. It also learns, with less weight,
from fixes whose own messages name the faulty commit, read without those lines.
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from commit_miner.history import Repository
from commit_miner.trace.origin.evidence import gather_evidence
from commit_miner.trace.origin.search import search
from commit_miner.trace.ranking import WEIGHTS
from training.trace.advisories import open_mirror
from training.trace.fitting import Choice, fit
from training.trace.pairs import Pair, declared, labelled, long_lived, read_blind

MODEL_LABELLED = Path(__file__).with_name("origins.csv")
DECLARING = {
    "openvswitch/ovs": 70,
    "haproxy/haproxy": 50,
    "flatpak/flatpak": 30,
    "yt-dlp/yt-dlp": 25,
    "OISF/suricata": 25,
}
DECLARED_WEIGHT = 0.25
# Clear cases are rare among the pairs, so these start from what they plainly mean.
PRIOR = {"restored": 8.0, "off_by_one": 4.0, "sole_edit": 4.5, "spot_edit": 3.0}
PENALTY = 2.0
# The labels are all among the candidates, which makes the fit too sure of itself. These two were
# chosen so that scores match how often they are right in projects that were not fitted on.
SOFTENING = 0.75
MORE_DOUBT = 1.5


def choices(repository: Repository, pairs: Iterable[Pair], weight: float) -> Iterator[Choice]:
    for pair in pairs:
        evidence = gather_evidence(search(repository, read_blind(repository, pair.fix)))
        right = [at for at, sha in enumerate(evidence) if sha in pair.causes]
        yield Choice(list(evidence.values()), right, weight)


def fit_weights(found: Sequence[Choice]) -> dict[str, float]:
    weights = {name: value * SOFTENING for name, value in fit(found, PENALTY, PRIOR).items()}
    weights["none"] += MORE_DOUBT
    return {name: round(value, 3) for name, value in weights.items()}


def main(mirrors: Path) -> None:
    found: list[Choice] = []
    for name, pairs in labelled(MODEL_LABELLED).items():
        found += choices(open_mirror(mirrors, name), pairs, 1)
    for name, size in DECLARING.items():
        repository = open_mirror(mirrors, name)
        pairs = long_lived(repository, declared(repository), size)
        found += choices(repository, pairs, DECLARED_WEIGHT)
    (WEIGHTS / "origin.json").write_text(json.dumps(fit_weights(found), indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    main(**vars(parser.parse_args()))
