"""Fit the weights of `origin`.

    python -m training.trace.origin MIRRORS BISECTED.csv

It learns from OSS-Fuzz's bisections in the CSV, and from fixes whose own messages name the faulty
commit, read without those lines.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from commit_miner.history import Repository
from commit_miner.trace.origin.evidence import gather_evidence
from commit_miner.trace.origin.search import search
from commit_miner.trace.ranking import WEIGHTS
from training.trace.advisories import open_mirror
from training.trace.fitting import Choice, fit
from training.trace.pairs import Pair, declared, labelled, long_lived, read_blind

DECLARING = {
    "openvswitch/ovs": 70,
    "haproxy/haproxy": 50,
    "flatpak/flatpak": 30,
    "yt-dlp/yt-dlp": 25,
    "OISF/suricata": 25,
    "harfbuzz/harfbuzz": 20,
    "OpenSC/OpenSC": 20,
    "neomutt/neomutt": 15,
    "redis/redis": 15,
    "minio/minio": 10,
    "libgit2/libgit2": 10,
    "randombit/botan": 10,
    "sparklemotion/nokogiri": 10,
    "libsdl-org/libtiff": 9,
}
BISECTED = {
    "harfbuzz/harfbuzz": 25,
    "OpenSC/OpenSC": 25,
    "ntop/nDPI": 25,
    "Blosc/c-blosc2": 15,
    "hunspell/hunspell": 10,
    "mm2/Little-CMS": 10,
    "lpereira/lwan": 10,
    "file/file": 10,
    "libgit2/libgit2": 8,
    "Exiv2/exiv2": 6,
}
# Clear cases are rare among the pairs, so these start from what they plainly mean.
PRIOR = {"restored": 8.0, "sole_edit": 4.5}
PENALTY = 2.0


def choices(repository: Repository, pairs: Iterable[Pair], weight: float) -> Iterator[Choice]:
    for pair in pairs:
        evidence = gather_evidence(search(repository, read_blind(repository, pair.fix)))
        right = [at for at, sha in enumerate(evidence) if sha in pair.causes]
        yield Choice(list(evidence.values()), right, weight)


def main(mirrors: Path, bisected: Path) -> None:
    found: list[Choice] = []
    for name, size in DECLARING.items():
        repository = open_mirror(mirrors, name)
        found += choices(repository, long_lived(repository, declared(repository), size), 1)
    for name, size in BISECTED.items():
        repository = open_mirror(mirrors, name)
        found += choices(repository, long_lived(repository, labelled(bisected)[name], size), 1)
    weights = fit(found, PENALTY, PRIOR)
    (WEIGHTS / "origin.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("bisected", type=Path)
    main(**vars(parser.parse_args()))
