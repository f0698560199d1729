"""Fit the weights of `find`.

    python -m training.trace.find MIRRORS LABELS DATABASE...

LABELS is a folder with `security-repos.csv` and tables of fixes named `*-fixes.csv`. Each DATABASE
is a folder of advisories. Every repository in MIRRORS is used but the dev and held-out ones.
"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from commit_miner.trace.find.diffs import Diffs
from commit_miner.trace.find.finder import Finder
from commit_miner.trace.find.scoring import tabulate, with_relative
from commit_miner.trace.ranking import WEIGHTS
from commit_miner.trace.words import likeness, stems
from training.trace.advisories import Case, Sample, samples
from training.trace.network import Example, Settings, fit

_SAME_LINES = 0.7
_COMMON_WORD = 0.0105


class Listed(NamedTuple):
    names: list[str]
    table: np.ndarray
    linked: np.ndarray
    same: np.ndarray


def lists(sample: Sample) -> Iterator[Listed]:
    """Each advisory's shortlist. Some link only a release or a test, which would teach those."""
    finder, diffs = Finder(sample.repository, sample.name), Diffs(sample.repository)
    for case in sample.cases:
        fixes = [diff.lines for diff in diffs.read(sorted(case.fixes))]
        if not any(fixes):
            continue
        keep_tickets = zlib.crc32(case.path.name.encode()) % 4 == 0
        leads = finder.search(case.advisory(keep_tickets)).leads()
        linked = np.array([lead.sha in case.fixes for lead in leads])
        alike = np.array([max(likeness(lead.diff.lines, fix) for fix in fixes) for lead in leads])
        changes = np.array([lead.change for lead in leads])
        same = np.isin(changes, changes[linked | (alike >= _SAME_LINES)])
        names = sorted({name for lead in leads for name in lead.evidence} - {"linked"})
        yield Listed(names, tabulate([lead.evidence for lead in leads], names), linked, same)


def common_words(cases: Sequence[Case]) -> dict[str, float]:
    """The share of advisories that has each common stem."""
    counts = Counter(root for case in cases for root in stems(case.advisory().text))
    shares = {root: count / len(cases) for root, count in sorted(counts.items())}
    return {root: round(share, 3) for root, share in shares.items() if share > _COMMON_WORD}


def example(listed: Listed, names: list[str]) -> Example:
    table = np.zeros((len(listed.table), len(names)))
    table[:, [names.index(name) for name in listed.names]] = listed.table
    return Example(with_relative(table, names), listed.linked, listed.same)


def main(mirrors: Path, labels: Path, databases: list[Path]) -> None:
    chosen = list(samples(mirrors, labels, databases, "train"))
    words = common_words([case for sample in chosen for case in sample.cases])
    (WEIGHTS / "advisory-words.json").write_text(json.dumps(words, separators=(",", ":")) + "\n")
    found = [listed for sample in chosen for listed in lists(sample)]
    names = sorted({name for listed in found for name in listed.names})
    network = fit([example(listed, names) for listed in found], names, Settings())
    saved = {
        part: value if part == "names" else np.round(value, 3).tolist()
        for part, value in network._asdict().items()
    }
    (WEIGHTS / "find.json").write_text(json.dumps(saved, separators=(",", ":")) + "\n")
    print(f"Fitted on {len(found):,} advisories of {len(chosen)} repositories")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("databases", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
